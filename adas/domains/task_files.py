"""Reads task files as people save them: JSONL, JSON, CSV or TSV, gzipped or not, or a folder."""

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from adas.errors import InputError
from adas.records.tasks import Task
from adas.replies import storable
from adas.settings import Settings
from adas.store.files import explain

MAX_BYTES = 128 * 2**20  # after decompression
MAX_LINES = 1_000_000
MAX_CELLS = 10_000_000
MAX_RECORDS = 200_000
HEADER_WITHIN = 20  # rows
JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
SEPARATORS = {".csv": ",;\t|", ".tsv": "\t,;|"}  # the likeliest first
ID_COLUMNS = ("id", "task id")
OPENS_WITH_QUOTATION = re.compile(r'(?m)(?<![^\t\n])"[^"\t\n]+"(?!"| *\t| *$)[^\t\n]*')
BETWEEN_RECORDS = re.compile(r"[\s,\ufeff]*")


@dataclass(frozen=True)
class Row:
    """One record. Its columns are found whatever their letter case or padding."""

    path: Path
    line: int
    values: dict[str, Any]
    separator: str = ""  # of the table that it came from

    def error(self, problem: str) -> InputError:
        return _error(self.path, self.line, problem)

    def get(self, *columns: str) -> Any:
        """The value in the first of these columns that is not blank, or None."""
        for column in columns:
            value = self.values.get(_key(column))
            if value is not None and (not isinstance(value, str) or value.strip()):
                try:
                    return storable(value)
                except ValueError as error:
                    raise self.error(f"can't use `{column}`: {error}.") from error
        return None

    def need(self, *columns: str, cure: str = "Fill it in, or remove the record.") -> Any:
        if (value := self.get(*columns)) is None:
            filled = ", ".join(key for key, item in self.values.items() if item not in (None, ""))
            raise self.error(f"no {_either(columns)}; it has {filled[:200] or 'nothing'}. {cure}")
        return value

    def text(self, *columns: str) -> str:
        return as_text(self.need(*columns))

    def task(self, **fields: Any) -> Task:
        name = self.get(*ID_COLUMNS)
        try:
            return Task.model_validate({"id": "" if name is None else str(name), **fields})
        except ValidationError as error:
            raise self.error(f"{explain(error)}.") from error


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def data_path(settings: Settings, hint: str) -> Path:
    """The user's file or folder. `hint` says where to get one."""
    if not settings.data_filename:
        raise InputError(f"The {settings.domain} domain needs --data_filename. {hint}")
    if not (path := Path(settings.data_filename)).exists():
        raise InputError(f"{path} does not exist. {hint}")
    return path


def read_tasks(path: Path, input_column: Sequence[str] = "", target_column: str = "") -> list[Task]:
    input_column = "".join(input_column)
    rows = read_records(path, [input_column or "inputs"])
    return [as_task(row, input_column, target_column) for row in rows]


def as_task(row: Row, input_column: str = "", target_column: str = "") -> Task:
    inputs = row.need(input_column or "inputs", cure="Fill it in, or set --input_column.")
    targets = row.need(target_column) if target_column else row.get("targets")
    fields = {"inputs": as_text(inputs), "targets": targets, "size": as_text(row.get("size") or "")}
    for name in ("command", "files", "cases", "tests"):
        if (value := row.get(name)) is not None:
            fields[name] = value
            with suppress(TypeError, ValueError, RecursionError):  # a table holds these as JSON
                fields[name] = storable(json.loads(value))
    return row.task(**fields)


def read_records(path: Path, columns: Collection[str], headless: Sequence[str] = ()) -> list[Row]:
    """Every record of a file, or of a folder's task files.

    A table's header is its first row with one of `columns`. A table that has none is refused,
    unless `headless` names its columns. Ids are kept only if each record has its own.
    """
    found = (row for file in _files(path) for row in _rows(file, columns, headless))
    rows = list(islice(found, MAX_RECORDS + 1))
    if not rows:
        raise InputError(f"{path} has no tasks.")
    if len(rows) > MAX_RECORDS:
        raise InputError(f"{path} has more than {MAX_RECORDS:,} tasks. Use a sample of them.")
    if len({str(name) for row in rows if (name := row.get(*ID_COLUMNS)) is not None}) < len(rows):
        for row in rows:
            for column in ID_COLUMNS:
                row.values.pop(column, None)
    return rows


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = sorted(path.glob("[!.]*"))
    return [file for file in visible if _suffix(file) in (*JSON_SUFFIXES, *SEPARATORS)]


def _suffix(path: Path) -> str:
    return Path(path.name.lower().strip().removesuffix(".gz")).suffix


def _rows(path: Path, columns: Collection[str], headless: Sequence[str]) -> Iterator[Row]:
    if _suffix(path) in JSON_SUFFIXES:
        return _json_rows(path, _read(path))
    if _suffix(path) in SEPARATORS:
        return _table_rows(path, _read(path), columns, headless)
    raise InputError(f"{path} is not named as a task file. Use .jsonl, .json, .csv or .tsv.")


def _read(path: Path) -> str:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES or max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
            limit = f"{MAX_BYTES // 2**20} MB or {MAX_LINES:,} lines"
            raise InputError(f"{path} holds more than {limit}. Use a sample of it.")
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Can't read {path}: {getattr(error, 'strerror', 0) or error}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _error(path, line, "this is not UTF-8 text. Save the file as UTF-8.") from error


def _json_rows(path: Path, text: str) -> Iterator[Row]:
    """Objects one after another, or in one list. Decoding them singly gives each its line."""
    if text.lstrip().startswith("[") and text.rstrip().endswith("]"):
        text = text.replace("[", " ", 1).rstrip()[:-1]
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while (gap := BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            record, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            problem = f"this record is cut off or not JSON ({error}). Mend or remove it."
            raise _error(path, line, problem) from error
        except (RecursionError, ValueError) as error:
            raise _error(path, line, "a value is nested too deep or is too large.") from error
        if not isinstance(record, dict):
            raise _error(path, line, 'each record must be an object, such as {"inputs": "..."}.')
        yield Row(path, line, dict(zip(_names(path, line, record), record.values(), strict=True)))


def _table_rows(
    path: Path, text: str, columns: Collection[str], headless: Sequence[str]
) -> Iterator[Row]:
    if max(map(text.count, SEPARATORS[_suffix(path)])) > MAX_CELLS:
        raise InputError(f"{path} has more than {MAX_CELLS:,} cells. Use a sample of it.")
    separator, header_line, header = _layout(path, text, columns, headless)
    names = _names(path, header_line, header)
    last_line = text.rstrip(f" \n{separator}").count("\n") + 1
    for line, cells in _cells(path, text, separator):
        if line <= header_line or list(map(_key, cells)) == names:  # joined files repeat it
            continue
        if len(cells) > len(names):
            problem = f"{len(cells)} cells for {len(names)} columns."
            raise _error(path, line, f"{problem} Put a cell that holds {separator!r} in quotes.")
        if line == last_line and _key(cells[0]) in ("total", "total:", "grand total"):
            raise _error(path, line, "this looks like a row of totals, not a task. Remove it.")
        yield Row(path, line, dict(zip(names, cells, strict=False)), separator)


def _layout(
    path: Path, text: str, columns: Collection[str], headless: Sequence[str]
) -> tuple[str, int, Sequence[str]]:
    """A table's separator, the last line above its records and its columns."""
    tops: dict[str, list[tuple[int, list[str]]]] = {}
    for separator in SEPARATORS[_suffix(path)]:
        tops[separator] = list(islice(_cells(path, text, separator, strict=False), HEADER_WITHIN))
    wanted = set(map(_key, columns))
    headers = [
        (separator, line, cells)
        for separator, top in tops.items()
        for line, cells in top
        if wanted.intersection(map(_key, cells))
    ]
    if headers:  # a title may be a column's name too, but it stands alone
        return min(headers, key=lambda header: (len(header[2]) == 1, header[1]))
    if not headless and text.strip():
        cure = "Add one, or name the column with --input_column."
        raise _error(path, 1, f"found no header with {_either(columns)}. {cure}")
    fits = {key: sum(len(cells) == len(headless) for _, cells in top) for key, top in tops.items()}
    separator = max(fits, key=fits.__getitem__)
    return separator, _title_end(tops[separator]), headless


def _title_end(top: list[tuple[int, list[str]]]) -> int:
    """With no header to go by, a title is lone cells that end in a gap or a # comment."""
    for (line, cells), (next_line, next_cells) in pairwise(top):
        if len(cells) > 1:
            break
        if len(next_cells) > 1 and (next_line > line + 1 or cells[0].startswith("#")):
            return line
    return 0


def _cells(
    path: Path, text: str, separator: str, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line that it starts on."""
    csv.field_size_limit(MAX_BYTES)
    if separator == "\t":  # published TSV files quote nothing, so a cell may open with a quotation
        text = OPENS_WITH_QUOTATION.sub(_quoted, text)
    lines = (line[0] for line in re.finditer(r".*\n?", text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cure = 'Close the quote, and write a quote inside a cell as "".'
        raise _error(path, line, f"a quoted cell is broken ({error}). {cure}") from error


def _quoted(cell: re.Match[str]) -> str:
    return '"' + cell[0].replace('"', '""') + '"'


def _names(path: Path, line: int, header: Collection[str]) -> list[str]:
    names = list(map(_key, header))
    if len(set(names) - {""}) < len(names) - names.count(""):
        raise _error(path, line, "two columns have the same name. Rename one.")
    return names


def _key(column: str) -> str:
    return " ".join(column.replace("_", " ").strip("\ufeff").casefold().split())


def _either(columns: Collection[str]) -> str:
    return " or ".join(f"`{column}`" for column in columns)


def _error(path: Path, line: int, problem: str) -> InputError:
    return InputError(f"{path}, line {line}: {problem}")
