"""One record of a task file, whatever its format."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from adas.errors import InputError
from adas.records.tasks import Task, as_text
from adas.replies import MAX_NESTING, storable
from adas.store.files import explain

ID_COLUMNS = ("id", "task_id")
BINARY = "<binary data>"


class BadRow(InputError):
    """A fault in one record, which --skip_bad_rows leaves out."""


@dataclass
class Row:
    """Its columns are found whatever their letter case or padding."""

    place: str  # for messages, such as "tasks.csv, line 3"
    values: dict[str, Any]
    path: Path = Path()
    separator: str = ""  # of the table that it came from
    repeated: Mapping[str, str] = field(default_factory=dict)  # from `repeated_columns`
    has_own_id: bool = True
    _used: set[str] = field(default_factory=set)

    def error(self, problem: str) -> BadRow:
        return BadRow(f"{self.place}: {problem}")

    def has(self, column: str) -> bool:
        return column in self.values or column_key(column) in self._names

    def name(self, column: str) -> str:
        """The column as the file spells it."""
        return column if column in self.values else self._names.get(column_key(column), column)

    def peek(self, *columns: str) -> Any:
        """The value in the first of these columns that is not blank, or None."""
        values = (self.values.get(self.name(column)) for column in columns)
        return next((value for value in values if not is_blank(value)), None)

    def get(self, *columns: str) -> Any:
        """Like `peek`, but the value is checked, and its column stays out of `Task.meta`."""
        for column in columns:
            if (place := self.repeated.get(column_key(column))) and column not in ID_COLUMNS:
                raise InputError(
                    f"{place}: two columns have the same name, `{column}`. Rename one."
                )
            self._used.add(self.name(column))
            if (value := self.peek(column)) is not None:
                try:
                    return storable(value)
                except ValueError as error:
                    raise self.error(f"can't use `{column}`: {error}.") from error
        return None

    def need(self, *columns: str, cure: str = "Fill it in, or remove the record.") -> Any:
        if (value := self.get(*columns)) is None:
            filled = ", ".join(name for name, item in self.values.items() if not is_blank(item))
            if self.separator and not any(map(self.has, columns)):
                cure = "No column has that name: see --input_column and --target_column."
            raise self.error(f"no {either(columns)}; it has {filled[:200] or 'nothing'}. {cure}")
        return value

    def text(self, *columns: str) -> str:
        return as_text(self.need(*columns))

    def task(self, **fields: Any) -> Task:
        """The columns that nothing has read become its `meta`."""
        name = self.get(*ID_COLUMNS) if self.has_own_id else None
        meta = self.get("meta") if isinstance(self.peek("meta"), dict) else None
        others = {key.strip(): item for key, item in self.values.items() if key not in self._used}
        others.pop("", None)
        known = {"id": "" if name is None else str(name), "meta": as_json(others) | (meta or {})}
        try:
            return Task.model_validate(known | fields)
        except ValidationError as error:
            raise self.error(f"{explain(error)}.") from error

    @cached_property
    def _names(self) -> dict[str, str]:
        return {column_key(name): name for name in self.values}


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def as_json(value: Any, depth: int = MAX_NESTING) -> Any:
    """A value from Python, NumPy, pandas or Arrow as plain JSON. A missing value becomes None."""
    if depth < 0 or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", by_alias=True)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {storable(str(key)): as_json(item, depth - 1) for key, item in value.items()}
    if isinstance(value, set | frozenset):  # its own order differs from one process to the next
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [as_json(item, depth - 1) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return BINARY
    return storable(value) if isinstance(value, str) else to_jsonable_python(value, fallback=str)


@lru_cache(4096)
def column_key(column: str) -> str:
    return " ".join(column.replace("_", " ").strip("\ufeff").casefold().split())


def has_any(names: Iterable[str], columns: Collection[str]) -> bool:
    return not set(map(column_key, columns)).isdisjoint(map(column_key, names))


def repeated_columns(place: str, names: Iterable[str]) -> dict[str, str]:
    """Each key that several columns share, with their place. It matters only if one is read."""
    return {key: place for key, count in Counter(map(column_key, names)).items() if count > 1}


def either(columns: Collection[str]) -> str:
    return " or ".join(f"`{column}`" for column in columns)
