"""Finds task files, and hands each to the reader for its format."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from adas.domains.task_files import limits
from adas.domains.task_files.binary_files import excel_rows, parquet_rows, too_many_tasks
from adas.domains.task_files.json_files import json_rows
from adas.domains.task_files.rows import ID_COLUMNS, BadRow, Row
from adas.domains.task_files.tables import SEPARATORS, Wanted, text_rows
from adas.errors import InputError

JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
EXCEL_SUFFIXES = (".xlsx", ".xlsm", ".xls")
SUFFIXES = (*JSON_SUFFIXES, *SEPARATORS, *EXCEL_SUFFIXES, ".parquet")


def read_rows(path: Path, wanted: Wanted, encoding: str = "") -> list[Row | BadRow]:
    """Every record of a file or of a folder's files. Ids are kept only if each has its own."""
    found = (row for file in _files(path) for row in _rows(file, wanted, encoding))
    rows = list(islice(found, limits.MAX_RECORDS + 1))
    if not rows:
        raise InputError(f"{path} has no tasks.")
    if len(rows) > limits.MAX_RECORDS:
        raise too_many_tasks(path)
    whole = [row for row in rows if isinstance(row, Row)]
    if len({str(name) for row in whole if (name := row.peek(*ID_COLUMNS)) is not None}) < len(
        whole
    ):
        for row in whole:
            row.has_own_id = False
    return rows


def _files(path: Path) -> list[Path]:
    """A folder's task files. A .txt file may be a note, so counts only if there are no others."""
    if not path.is_dir():
        return [path]
    files = [file for file in sorted(path.glob("[!.~]*")) if _suffix(file) in SUFFIXES]
    return [file for file in files if _suffix(file) != ".txt"] or files


def _suffix(path: Path) -> str:
    return Path(path.name.lower().strip().removesuffix(".gz")).suffix


def _rows(path: Path, wanted: Wanted, encoding: str) -> Iterator[Row | BadRow]:
    suffix = _suffix(path)
    if suffix in JSON_SUFFIXES:
        return json_rows(path, _text(path, encoding), wanted.columns)
    if suffix in SEPARATORS:
        return text_rows(path, _text(path, encoding), SEPARATORS[suffix], wanted)
    if suffix in EXCEL_SUFFIXES:
        return excel_rows(path, wanted)
    if suffix == ".parquet":
        return parquet_rows(path)
    kinds = ".jsonl, .json, .csv, .tsv, .txt, .xlsx or .parquet"
    raise InputError(f"{path} is not named as a task file. Use {kinds}.")


def _text(path: Path, encoding: str) -> str:
    data = _bytes(path)
    if data.startswith(codecs.BOM_UTF8):
        encoding = "utf-8"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Excel's "Unicode text"
        encoding = encoding or "utf-16"
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding or "utf-8").read().lstrip("\ufeff")
    except LookupError as error:
        raise InputError(f"--encoding {encoding} is unknown. Try cp1252 or shift_jis.") from error
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cure = "Name its encoding, such as --encoding cp1252, or save it as UTF-8."
        problem = f"this is not {encoding or 'UTF-8'} text. {cure}"
        raise InputError(f"{path}, line {line}: {problem}") from error


def _bytes(path: Path) -> bytes:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(limits.MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Can't read {path}: {getattr(error, 'strerror', 0) or error}.") from error
    if len(data) > limits.MAX_BYTES or max(map(data.count, b"\n\r")) > limits.MAX_LINES:
        limit = f"{limits.MAX_BYTES // 2**20} MB or {limits.MAX_LINES:,} lines"
        raise InputError(f"{path} holds more than {limit}. Use a sample of it.")
    return data
