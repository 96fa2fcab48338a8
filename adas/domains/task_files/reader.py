"""Makes tasks from records, by the columns that the user names."""

import json
import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from adas.domains.task_files.files import read_rows
from adas.domains.task_files.inputs import column_names, content, is_chat, read_inputs, shown
from adas.domains.task_files.rows import BadRow, Row, as_json, column_key
from adas.domains.task_files.tables import Wanted
from adas.errors import InputError
from adas.records.tasks import Task, as_text
from adas.replies import storable
from adas.settings import Settings

log = logging.getLogger("adas")
PROGRAM_FIELDS = ("command", "files", "cases", "tests", "start")
TEXT_FIELDS = {"size", "repo", "commit"}
Maker = Callable[[Row], Task]


class TaskReader:
    """Reads records with the user's columns, encoding and choice about bad rows."""

    def __init__(self, settings: Settings):
        self.settings = settings

    def from_file(
        self,
        path: Path,
        make: Maker,
        columns: Collection[str] = ("inputs", "messages"),
        headless: Sequence[Sequence[str]] = (),
    ) -> list[Task]:
        """`columns` are the usual names of the input. `headless` is for tables with no header."""
        given = self.settings.input_columns
        wanted = Wanted(list(dict.fromkeys([*column_names(given), *given])) or columns, headless)
        return self._made(read_rows(path.expanduser(), wanted, self.settings.encoding), make)

    def from_python(self, given: Any, make: Maker) -> list[Task]:
        """From Tasks, dicts, or a pandas or Polars DataFrame."""
        if hasattr(given, "columns") and hasattr(given, "to_dict"):
            given = given.to_dicts() if hasattr(given, "to_dicts") else given.to_dict("records")
        if isinstance(given, str | Path | Mapping) or not isinstance(given, Iterable):
            raise InputError("`tasks` must be a list or a DataFrame. Pass a file as data_filename.")
        whole: dict[str, Task] = {}

        def rows() -> Iterator[Row | BadRow]:
            for number, record in enumerate(given, 1):
                place = f"Task {number}"
                if isinstance(record, Task):
                    whole[place] = record
                    record = {"inputs": record.inputs, "targets": record.targets}
                if not isinstance(values := as_json(record), dict):
                    yield BadRow(f'{place}: it must be a Task or a dict, like {{"inputs": "..."}}.')
                else:
                    yield Row(place, values)

        def made(row: Row) -> Task:
            task = make(row)
            original = whole.get(row.place)
            return original.model_copy(update={"targets": task.targets}) if original else task

        return self._made(rows(), made)

    def inputs(self, row: Row, *usual: str) -> str:
        """What a design sees: the user's columns, or else the first of the `usual` ones."""
        columns = column_names(self.settings.input_columns, row)
        if not columns or self._is_in_our_form(row):
            columns = [next((column for column in usual if row.has(column)), usual[0])]
        return read_inputs(row, columns, as_json=self.settings.conditions < 2)

    def target(self, row: Row, *usual: str) -> Any:
        cure = "Fill it in, or set --target_column."
        return row.need(*self._target_columns(row, *usual), cure=cure)

    def task(self, row: Row, needs_target: bool = False, **fields: Any) -> Task:
        """From `inputs` and `targets`, or from chat `messages`, whose last reply is the target."""
        columns = self._target_columns(row, "targets")
        targets = row.get(*columns)
        if is_chat(row.peek("messages")) and not (row.has("inputs") or self.settings.input_column):
            messages = row.get("messages")
            if len(messages) > 1 and messages[-1]["role"] == "assistant":
                reply = content(messages.pop())
                targets = reply if targets is None else targets
            inputs = shown(row, messages)
        else:
            inputs = self.inputs(row, "inputs")
        if targets is None and (needs_target or columns != ("targets",)):
            targets = self.target(row, "targets")
        if targets is None and not row.path.name:
            targets = row.values.get("targets")  # in Python, blank text is a target too
        return row.task(inputs=inputs, targets=targets, **fields)

    def scored_task(self, row: Row) -> Task:
        """For the user's scorer. A column that only shares a field's name stays in `meta`."""
        fields = {}
        for name in (*PROGRAM_FIELDS, "size"):
            with suppress(ValidationError):
                if (value := row.peek(name)) is not None:
                    fields[name] = getattr(Task.model_validate({"inputs": "?", name: value}), name)
        return self.task(row, **fields)

    def coding_task(self, row: Row) -> Task:
        ignored = set(map(column_key, column_names(self.settings.input_columns, row)))
        if self.settings.conditions < 2:  # the first release gave these no meaning
            ignored |= {"start", "repo", "commit", "requirements"}
        fields = {name: as_text(row.get(name) or "") for name in TEXT_FIELDS - ignored}
        if fields.get("repo"):
            fields["repo"] = str((row.path.parent / Path(fields["repo"]).expanduser()).resolve())
        for name in (*PROGRAM_FIELDS, "requirements"):
            if name not in ignored and (value := row.get(name)) is not None:
                fields[name] = value
                with suppress(TypeError, ValueError, RecursionError):  # a table holds these as JSON
                    fields[name] = storable(json.loads(value))
        return self.task(row, False, **fields)

    def _target_columns(self, row: Row, *usual: str) -> tuple[str, ...]:
        column = self.settings.target_column
        is_usual = not column or (self._is_in_our_form(row) and not row.has(column))
        return usual if is_usual else (column,)

    def _is_in_our_form(self, row: Row) -> bool:
        """Tasks from Python may have `inputs`, though the run's own file had other columns."""
        columns = column_names(self.settings.input_columns, row)
        return not row.path.name and row.has("inputs") and not any(map(row.has, columns))

    def _made(self, rows: Iterable[Row | BadRow], make: Maker) -> list[Task]:
        tasks, faults = [], []
        for row in rows:
            try:
                if isinstance(row, BadRow):
                    raise row
                tasks.append(make(row))
            except BadRow as fault:
                faults.append(str(fault))
            if faults and tasks and not self.settings.skip_bad_rows:
                raise InputError(f"{faults[0]} To leave such rows out, pass --skip_bad_rows.")
        if faults and not tasks:  # skipping them all would be no help
            raise InputError(faults[0])
        if faults:
            rows_left_out = f"{len(faults)} bad row{'s' * (len(faults) > 1)}"
            log.warning("Left out %s. The first is %s", rows_left_out, faults[0])
        return tasks


def data_path(settings: Settings, hint: str) -> Path:
    """The user's file or folder. `hint` says where to get one."""
    if not settings.data_filename:
        raise InputError(f"The {settings.domain} domain needs --data_filename. {hint}")
    if not (path := Path(settings.data_filename).expanduser()).exists():
        raise InputError(f"{path} does not exist. {hint}")
    return path
