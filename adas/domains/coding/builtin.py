"""The built-in tasks, and how a default search divides them."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from adas.records.tasks import Task, Tasks

SUITE = Path(__file__).parent / "suite"
CACHES = {"__pycache__", ".ruff_cache", ".pytest_cache", ".mypy_cache"}
SIZES = ("small", "ordinary", "hard", "workspace")  # from the easiest to the hardest

SMOKE_TASK = ("weather",)
LOCAL_FIRST_TASKS = ("second_largest", "acronym")  # where a 1.7B model passes some cases

# A mix gives the size of each task in turn.
_O, _H, _W = SIZES[1:]
VALIDATION_MIX = (_O, _W, _W, _H, _W, _W, _H, _W)
HELD_OUT_MIX = (_W, _O, _H, _W, _O, _W, _O, _H, _W, _O, _W, _O)
TRAINING_MIX = (_W, _W, _H, _O)
FIRST_RELEASE_MIX = (_O, _H, _O, "small")


def suite() -> list[Task]:
    """Each NAME.toml is a task. A folder NAME beside it holds its starting files.

    Its `project` names a folder of more files, which several tasks share. Its `bugs` edit them.
    """
    return [_task(path) for path in sorted(SUITE.glob("*.toml"))]


def _task(path: Path) -> Task:
    fields, start = tomllib.loads(_text(path)), _files(path.with_suffix(""))
    if project := fields.pop("project", None):
        start |= _files(SUITE / project)
    for bug in fields.pop("bugs", []):
        start[bug["file"]] = start[bug["file"]].replace(bug["old"], bug["new"])
    return Task(id=path.stem, start=start, **fields)


def first_release_suite() -> list[Task]:
    """The tasks as they were before workspaces, for runs that began then."""
    return [task.model_copy(update={"start": {}}) for task in suite() if task.size != "workspace"]


def _files(folder: Path) -> dict[str, str]:
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {name.as_posix(): _text(folder / name) for name in names if not CACHES & {*name.parts}}


def _text(path: Path) -> str:
    return path.read_bytes().decode()  # keeps line endings, which may be part of a task


def default_order(shuffled: list[Task]) -> list[Task]:
    """The split takes validation and held-out tasks from the front, and training from the back."""
    rest = _with_first(SMOKE_TASK, shuffled)
    front, back = _take(rest, VALIDATION_MIX + HELD_OUT_MIX), _take(rest, TRAINING_MIX)
    return front + sorted(rest, key=lambda task: task.size == "small") + back[::-1]


def balanced_order(shuffled: list[Task], first: Sequence[str]) -> list[Task]:
    """Every four tasks in a row have the same sizes, for as long as each size lasts."""
    rest = _with_first(first, shuffled)
    return _take(rest, FIRST_RELEASE_MIX * len(rest)) + rest


def _with_first(ids: Sequence[str], tasks: list[Task]) -> list[Task]:
    return sorted(tasks, key=lambda task: ids.index(task.id) if task.id in ids else len(ids))


def _take(tasks: list[Task], mix: Sequence[str]) -> list[Task]:
    """Removes the first task of each size in turn, and gives those."""
    taken = []
    for size in mix:
        if (place := next((n for n, t in enumerate(tasks) if t.size == size), None)) is not None:
            taken.append(tasks.pop(place))
    return taken


def with_other_difficulty(tasks: Tasks, harder: bool) -> Tasks | None:
    """Swaps validation tasks for harder or easier ones, or gives None if there are none.

    The smoke task and the held-out tasks stay. A training task that is taken gives up its place
    to the task that it replaces.
    """

    def merit(task: Task) -> int:
        return SIZES.index(task.size) * (1 if harder else -1)

    in_use = {task.id for task in [*tasks.valid, *tasks.test]}
    spare = sorted((task for task in suite() if task.id not in in_use), key=merit, reverse=True)
    swaps: dict[str, Task] = {}
    for old, new in zip(sorted(tasks.valid[1:], key=merit), spare, strict=False):
        if merit(new) > merit(old):
            swaps |= {old.id: new, new.id: old}
    if not swaps:
        return None
    valid, train = ([swaps.get(t.id, t) for t in part] for part in (tasks.valid, tasks.train))
    ids = {name: task.id for name, task in swaps.items()}
    return tasks.model_copy(update={"valid": valid, "train": train, "swaps": ids})
