"""Loads a domain's tasks and splits them."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from adas.domains import Domain
from adas.domains.split import split
from adas.errors import InputError
from adas.records.tasks import Task, Tasks
from adas.store.files import explain

TaskLike = Task | Mapping[str, Any]


def load_tasks(
    domain: Domain, given: Sequence[TaskLike] | None, valid_size: int | None = None
) -> Tasks:
    try:
        tasks = [Task.model_validate(task) for task in (domain.load() if given is None else given)]
    except ValidationError as error:
        raise InputError(f"A task is not valid. {explain(error)}.") from error
    except OSError as error:
        raise InputError(f"The domain can't load its tasks: {error}.") from error
    # As the journal will give them back.
    return Tasks.model_validate_json(split(domain, tasks, valid_size).model_dump_json())
