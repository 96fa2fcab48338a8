"""Gathers a run's tasks from the domain, the user's files or Python, and splits them."""

import sys
from collections.abc import Container, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from adas.domains import Domain
from adas.domains.split import SETS, split, with_ids
from adas.domains.task_files import Row
from adas.errors import InputError
from adas.records.tasks import Task, Tasks
from adas.store.files import explain

TaskLike = Task | Mapping[str, Any]
SPLIT_SETTINGS = {"split_column", *(f"{name}_{what}" for name in SETS for what in ("file", "size"))}
SET_NAMES = {
    "training": "train",
    "testing": "test",
    "dev": "valid",
    "val": "valid",
    "validation": "valid",
}


def load_tasks(
    domain: Domain,
    given: Sequence[TaskLike] | None,
    recorded: Tasks | None = None,
    studied: Container[str] = (),
) -> Tasks:
    """`given` may also be a DataFrame. `recorded` holds the tasks of the run that is resumed."""
    settings = domain.settings
    files = {"train": settings.train_file, "valid": settings.valid_file, "test": settings.test_file}
    own = {name: _load(_reading(domain, file)) for name, file in files.items() if file}
    has_pool = given is not None or settings.data_filename or not own
    pool = _load(domain, given) if has_pool else []
    if settings.conditions < 2 and recorded:  # its tasks were stored without these
        pool = [task.model_copy(update={"meta": {}}) for task in pool]
    if settings.split_column:
        if own:
            raise InputError("Give --split_column or a file for each set, not both.")
        own, pool = _by_column(pool, settings.split_column), []
    return _prepared(domain, split(domain, pool, own, recorded, studied))


def load_for_scoring(domain: Domain, given: Sequence[TaskLike] | None) -> Tasks:
    """Every task, repeats included, unless the user asks for sizes or gives a split."""
    settings = domain.settings
    chosen = settings.model_dump(include=SPLIT_SETTINGS).values()
    if any(value not in (None, "") for value in chosen):
        domain.test_size, domain.train_size = sys.maxsize, 0
        return load_tasks(domain, given)
    pool = with_ids(_load(domain, given))
    return _prepared(domain, Tasks(valid=pool, test=[], answer_schema=domain.answer_schema(pool)))


def _prepared(domain: Domain, tasks: Tasks) -> Tasks:
    tasks = Tasks.model_validate_json(tasks.model_dump_json())  # as the journal will give them back
    domain.use_tasks(tasks)
    return tasks


def _reading(domain: Domain, file: str) -> Domain:
    return type(domain)(domain.settings.model_copy(update={"data_filename": file}), domain.services)


def _load(domain: Domain, given: Sequence[TaskLike] | None = None) -> list[Task]:
    try:
        if given is not None:
            return domain.task_reader.from_python(given, domain.read_task)
        return [Task.model_validate(task) for task in domain.load()]
    except ValidationError as error:
        raise InputError(f"A task is not valid. {explain(error)}.") from error
    except OSError as error:
        raise InputError(f"The domain can't load its tasks: {error}.") from error


def _by_column(tasks: list[Task], column: str) -> dict[str, list[Task]]:
    sets: dict[str, list[Task]] = {}
    for task in with_ids(tasks):
        value = str(Row("", task.meta).peek(column) or "").strip().lower()
        if (name := SET_NAMES.get(value, value)) not in SETS:
            raise InputError(
                f"Task {task.id} has {value[:40]!r} in `{column}`. Write train, valid or test."
            )
        sets.setdefault(name, []).append(task)
    return sets
