"""A task's `bug`: an edit to its repository, stored in place of the whole changed file."""

from pathlib import Path

from pydantic import ValidationError

from adas.domains.coding.commits import read_at
from adas.errors import InputError
from adas.records.base import Record
from adas.records.tasks import Task
from adas.store.files import explain


class Bug(Record):
    path: str
    offset: int  # in characters
    old: str
    new: str


def with_bug(task: Task) -> Task:
    """The task, with its bug made in a starting file."""
    if "bug" not in task.meta or not task.repo:
        return task
    try:
        bug = Bug.model_validate(task.meta["bug"])
    except ValidationError as error:
        raise InputError(f"The bug of task {task.id} is not valid. {explain(error)}.") from error
    data = read_at(Path(task.repo).expanduser(), task.commit or "HEAD", bug.path)
    text = data.decode(errors="replace")
    if not text.startswith(bug.old, bug.offset):
        raise InputError(f"The bug of task {task.id} doesn't fit {bug.path}.")
    broken = text[: bug.offset] + bug.new + text[bug.offset + len(bug.old) :]
    return task.model_copy(update={"start": task.start | {bug.path: broken}})
