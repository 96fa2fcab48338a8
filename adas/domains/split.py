"""Divides tasks into training, validation and held-out sets that share no question."""

import json
import logging
import math
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from itertools import accumulate

from adas.domains.base import Domain
from adas.errors import InputError
from adas.records.tasks import Task, Tasks
from adas.tools.examples import plain

log = logging.getLogger("adas")
SETS = ("test", "valid", "train")  # a question that is in two stays in the earlier one
FEWEST_FOR_TRAINING = 10  # a smaller file has no tasks to spare
MAX_TRAINING_CHARS = 5_000_000  # by default; the journal holds every training task


def split(
    domain: Domain,
    pool: Sequence[Task],
    own: Mapping[str, Sequence[Task]],
    recorded: Tasks | None = None,
    studied: Container[str] = (),
) -> Tasks:
    """`own` holds the sets that the user chose, and the others are drawn from `pool`.

    With a resumed run's `recorded` tasks, sizes that aren't given stay as they were, and its swaps
    are made again. The tasks whose ids are `studied` are never drawn to be held out.
    """
    settings = domain.settings
    sizes = {"valid": settings.valid_size, "test": settings.test_size, "train": settings.train_size}
    swaps = recorded.swaps if recorded else {}
    if recorded:
        sizes["valid"] = sizes["valid"] or len(recorded.valid)
    sets = _named({**own, "task": pool})
    schema = domain.answer_schema([task for tasks in sets.values() for task in tasks])
    if settings.conditions >= 2 or own:
        sets = _without_repeats(sets)
    elif sizes["train"] is None and not recorded:
        sizes["train"] = 0
    pool = sets.pop("task")
    if recorded and sizes["train"] is None and "train" not in own:  # held-out tasks come first
        drawn = sum(sizes[name] or 0 for name in ("valid", "test") if name not in own)
        sizes["train"] = max(min(len(recorded.train), len(pool) - drawn), 0)
    if not pool and "valid" not in sets and "train" in sets:
        log.info("No validation tasks are given, so some are taken from the training tasks.")
        sets |= _from_training(domain, sets.pop("train"), sizes, "test" in sets, studied)
    elif pool or not own:
        by_id = {task.id: task for task in pool}
        ordered = [by_id.get(swaps.get(task.id, task.id), task) for task in domain.order(pool)]
        sets |= _draw(domain, ordered, sizes | dict.fromkeys(sets, 0), [*sets], studied)
    chosen = {name: sets.get(name, []) for name in SETS}
    chosen |= {name: _sample(domain, name, chosen[name], sizes[name]) for name in own}
    return Tasks.model_validate({**chosen, "answer_schema": schema, "swaps": swaps})


def _from_training(
    domain: Domain,
    train: list[Task],
    sizes: dict[str, int | None],
    has_test: bool,
    studied: Container[str],
) -> dict[str, list[Task]]:
    count = sizes["valid"] or min(domain.valid_size, math.ceil(len(train) / 2))
    ordered = domain.order(train)
    sets = {"valid": ordered[:count]}
    if not has_test:
        sets["test"] = [t for t in ordered[count:] if t.id not in studied][: sizes["test"] or 0]
    taken = {task.id for tasks in sets.values() for task in tasks}
    return sets | {"train": [task for task in train if task.id not in taken]}


def _draw(
    domain: Domain,
    ordered: list[Task],
    sizes: dict[str, int | None],
    own: list[str],
    studied: Container[str],
) -> dict[str, list[Task]]:
    """Draw the sets. Training tasks come from the end, so a larger held-out set takes them last."""
    total, valid, test, train = len(ordered), sizes["valid"], sizes["test"], sizes["train"]
    least = {"valid": 1 if valid is None else valid, "test": test or 0, "train": train or 0}
    if (free := total - sum(least.values())) < 0:
        asked = " and ".join(f"--{name}_size {size}" for name, size in least.items() if size)
        raise InputError(
            f"There are {total} tasks, too few for {asked}. Lower those, or give more tasks."
        )
    spare = train or 0
    if train is None and total >= FEWEST_FOR_TRAINING:
        spare = min(total // 4, free // 3, domain.valid_size, domain.train_size)
    if valid is None:
        held_out = total // 3 if test is None else test
        valid = min(domain.valid_size, max(total - held_out - spare, 1))
    if test is None:
        test = min(domain.test_size, total - valid - spare)
    unseen = _outside_groups(domain, ordered[valid:], ordered[:valid])
    unstudied = _outside_groups(domain, unseen, [task for task in unseen if task.id in studied])
    held = [task for task in unstudied if task.id not in studied][:test]
    taken = {task.id for task in held}
    rest = _outside_groups(domain, [task for task in unseen if task.id not in taken], held)[::-1]
    if train is None:
        lengths = accumulate(len(task.model_dump_json()) for task in rest[: domain.train_size])
        train = max(spare, sum(length <= MAX_TRAINING_CHARS for length in lengths))
    sets = {"valid": ordered[:valid], "test": held, "train": rest[:train]}
    for name, tasks in sets.items():
        if len(tasks) < least[name]:
            reason = "as the others were studied, or are too like tasks in another set"
            log.warning("--%s_size gets only %d tasks, %s.", name, len(tasks), reason)
    return {name: tasks for name, tasks in sets.items() if name not in own}


def _outside_groups(domain: Domain, tasks: list[Task], taken: list[Task]) -> list[Task]:
    groups = set(map(domain.split_group, taken)) - {""}
    return [task for task in tasks if domain.split_group(task) not in groups]


def _sample(domain: Domain, name: str, tasks: list[Task], size: int | None) -> list[Task]:
    """A set is kept whole and in order, unless the user asks for fewer."""
    if size is None or size == len(tasks):
        return tasks
    if size > len(tasks):
        raise InputError(f"--{name}_size is {size}, but that set has {len(tasks)} tasks. Lower it.")
    kept = {task.id for task in domain.order(tasks)[:size]}
    return [task for task in tasks if task.id in kept]


def _named(sets: Mapping[str, Sequence[Task]]) -> dict[str, list[Task]]:
    """Gives each task an id of its own. Separate files often number theirs from the same start."""
    named = {name: with_ids(tasks, name) for name, tasks in sets.items()}
    ids = [task.id for tasks in named.values() for task in tasks]
    if len(set(ids)) == len(ids):
        return named
    return {
        name: [task.model_copy(update={"id": f"{name}-{task.id}"}) for task in tasks]
        for name, tasks in named.items()
    }


def with_ids(tasks: Sequence[Task], prefix: str = "task") -> list[Task]:
    named = [
        task if task.id else task.model_copy(update={"id": f"{prefix}-{number}"})
        for number, task in enumerate(tasks, 1)
    ]
    if repeated := [name for name, count in Counter(t.id for t in named).items() if count > 1]:
        raise InputError(f"Several tasks have the id {repeated[0]!r}. Give each its own.")
    return named


def _without_repeats(sets: dict[str, list[Task]]) -> dict[str, list[Task]]:
    """Drop repeated questions, except repeats within one of the user's own sets."""
    first: dict[str, tuple[str, Task]] = {}
    kept: dict[str, list[Task]] = {name: [] for name in sets}
    repeats = []
    for name in (*SETS, "task"):
        for task in sets.get(name, []):
            question = json.dumps([plain(task.inputs), task.start, task.repo, task.commit])
            home, original = first.setdefault(question, (name, task))
            if original is task or home == name != "task":
                kept[name].append(task)
            else:
                repeats.append(f"{task.id} repeats {original.id}")
    if repeats:
        log.warning(
            "Left out %d repeated question%s, so that none is in two sets: %s%s.",
            *(len(repeats), "s" * (len(repeats) > 1)),
            *(", ".join(repeats[:3]), " and more" * (len(repeats) > 3)),
        )
    return kept
