"""Shows a record as the search showed the rows of its data. `adas.load` uses this too."""

from collections.abc import Sequence
from typing import Any

from adas.domains.task_files.inputs import input_text
from adas.domains.task_files.rows import column_key
from adas.errors import InputError
from adas.runtime.flow import plain
from adas.views.export.carried.entry import task_text

MISSING = ("None", "nan", "<NA>", "NaT")  # as Python, NumPy and pandas print an empty cell


def record_text(columns: Sequence[str], task: Any) -> str:
    task = task.model_dump() if hasattr(task, "model_dump") else task
    task = _inputs(dict(task), columns) if hasattr(task, "keys") else task
    return task_text(task if task is None else input_text(plain(task)))


def _inputs(record: dict[Any, Any], columns: Sequence[str]) -> Any:
    """Columns are found as in a task file, and the record's other keys are not shown."""
    keys = {column_key(str(key)): key for key in record}
    parts = ([name] if column_key(name) in keys else name.split(",") for name in columns)
    wanted = [name.strip() for names in parts for name in names if name.strip()]
    if "inputs" in keys and keys.keys().isdisjoint(map(column_key, wanted)):
        wanted = ["inputs"]
    if not wanted:
        return record["messages"] if list(record) == ["messages"] else record
    if missing := [name for name in wanted if column_key(name) not in keys]:
        raise InputError(f"The task has no {missing[0]!r}. It needs {', '.join(wanted)}.")
    found = (name if name in record else keys[column_key(name)] for name in wanted)
    values = {str(key).strip(): _cell(record[key]) for key in found}
    return values if wanted[1:] else values.popitem()[1]


def _cell(value: Any) -> Any:
    return "" if not isinstance(value, str) and str(value) in MISSING else value
