"""Reads Excel and Parquet files, through libraries that are loaded only for them."""

import datetime
import importlib
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import Any

from adas.domains.task_files import limits, tables
from adas.domains.task_files.rows import BadRow, Row, as_json
from adas.errors import InputError
from adas.records.tasks import as_text

SHEET_FILE = re.compile(r"worksheets/[^/]*\.xml\Z")
FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')


def excel_rows(path: Path, wanted: tables.Wanted) -> Iterator[Row | BadRow]:
    """The rows of every visible sheet that has the header, or else of the first sheet."""
    with _library("python_calamine", "excel", path) as calamine:
        _require_small_sheets(path)
        with calamine.CalamineWorkbook.from_path(path) as book:
            shown = (calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible)
            titles = [
                each.name for each in book.sheets_metadata if (each.typ, each.visible) == shown
            ]
            sheets = {title: list(_lines(path, book.get_sheet_by_name(title))) for title in titles}

    def header_of(title: str, wanted: tables.Wanted) -> tables.Header | None:
        return tables.find_header({"": sheets[title][: limits.HEADER_WITHIN]}, wanted)

    headers = {title: header_of(title, tables.Wanted(wanted.columns)) for title in sheets}
    if not any(headers.values()):
        headers = {title: header_of(title, wanted) for title in list(sheets)[:1]}
    if not any(headers.values()):
        raise tables.no_header(str(path), wanted)
    for title, header in headers.items():
        if header:
            yield from tables.table_rows(path, f"{path}, sheet {title}, row", sheets[title], header)


def parquet_rows(path: Path) -> Iterator[Row]:
    with _library("pyarrow.parquet", "parquet", path) as parquet, parquet.ParquetFile(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        _require_small(path, sum(group.total_byte_size for group in groups))
        if file.metadata.num_rows > limits.MAX_RECORDS:
            raise too_many_tasks(path)
        records = file.read().to_pylist()
    for number, record in enumerate(records, 1):
        yield Row(f"{path}, row {number}", as_json(record), path)


def too_many_tasks(path: Path) -> InputError:
    return InputError(f"{path} has more than {limits.MAX_RECORDS:,} tasks. Use a sample of them.")


@contextmanager
def _library(module: str, extra: str, path: Path) -> Iterator[Any]:
    try:
        library = importlib.import_module(module)
    except ImportError as error:
        cure = f"Run pip install 'adas-search[{extra}]', or save it as CSV."
        raise InputError(f"Reading {path} needs the {extra} extra. {cure}") from error
    try:
        yield library
    except InputError:
        raise
    except Exception as error:  # a damaged file raises errors of many types
        raise InputError(f"Can't read {path}: {error}. Save it again, or as CSV.") from error


def _require_small(path: Path, size: int) -> None:
    if size > limits.MAX_BYTES:
        limit = f"{limits.MAX_BYTES // 2**20} MB"
        raise InputError(f"{path} holds more than {limit} when unpacked. Use a sample of it.")


def _require_small_sheets(path: Path) -> None:
    """The library allocates a sheet's whole grid, which one stray cell can make enormous."""
    if not zipfile.is_zipfile(path):
        _require_small(path, path.stat().st_size)
        return
    with zipfile.ZipFile(path) as archive:
        _require_small(path, sum(member.file_size for member in archive.infolist()))
        for name in filter(SHEET_FILE.search, archive.namelist()):
            rows = columns = 0
            for cell in FILLED_CELL.finditer(archive.read(name)):
                column = reduce(lambda number, letter: 26 * number + letter - 64, cell[1], 0)
                rows, columns = max(rows, int(cell[2])), max(columns, column)
            if rows * columns > limits.MAX_CELLS:
                raise tables.too_many_cells(path)


def _lines(path: Path, sheet: Any) -> Iterator[tables.Line]:
    if sheet.height * sheet.width > limits.MAX_CELLS:
        raise tables.too_many_cells(path)
    first_row = sheet.start[0] + 1 if sheet.start else 1
    for number, row in enumerate(sheet.to_python(), first_row):
        if cells := tables.trimmed(map(_cell_text, row)):
            yield number, cells


def _cell_text(value: Any) -> str:
    """As the cell would read in a CSV file."""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, float):
        return f"{value:.15g}"  # Excel's own precision, which hides the error in 0.1 + 0.2
    return "" if value is None else as_text(as_json(value))
