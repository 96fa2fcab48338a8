"""Divides a domain's tasks into those that score designs and those held out."""

import math
from collections import Counter
from collections.abc import Sequence

from adas.domains.base import Domain
from adas.errors import InputError
from adas.records.tasks import Task, Tasks

LARGEST_DEFAULT_VALID_SHARE = 2 / 3


def split(domain: Domain, tasks: Sequence[Task], recorded_valid_size: int | None = None) -> Tasks:
    named = [
        task if task.id else task.model_copy(update={"id": f"task-{number}"})
        for number, task in enumerate(tasks, 1)
    ]
    if repeated := [name for name, count in Counter(t.id for t in named).items() if count > 1]:
        raise InputError(f"Several tasks have the id {repeated[0]!r}. Give each its own.")
    total, test = len(named), domain.settings.test_size
    valid = domain.settings.valid_size or recorded_valid_size
    if (valid or 1) + (test or 0) > total:
        raise InputError(
            f"There are {total} tasks, too few for --valid_size {valid or 1} and "
            f"--test_size {test or 0}. Lower those, or give more tasks."
        )
    if valid is None:
        room = math.ceil(total * LARGEST_DEFAULT_VALID_SHARE) if test is None else total - test
        valid = min(domain.valid_size, room)
    ordered = domain.order(named)
    held_out = ordered[valid : valid + (domain.test_size if test is None else test)]
    return Tasks(valid=ordered[:valid], test=held_out)
