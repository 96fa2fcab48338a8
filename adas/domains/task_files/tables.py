"""Reads tables: CSV and TSV text, and the cells of a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise, zip_longest
from pathlib import Path

from adas.domains.task_files import limits
from adas.domains.task_files.rows import BadRow, Row, column_key, either, has_any, repeated_columns
from adas.errors import InputError

SEPARATORS = {".csv": ",;\t|", ".tsv": "\t,;|", ".txt": "\t"}  # the likeliest first
OPENS_WITH_QUOTATION = re.compile(r'(?m)(?<![^\t\n])"[^"\t\n]+"(?!"| *\t| *$)[^\t\n]*')
Line = tuple[int, list[str]]  # its number and its cells


@dataclass(frozen=True)
class Wanted:
    """A table's header is its first row with one of `columns`.

    A table with no header is refused, unless `headless` offers lists of names for its columns.
    """

    columns: Collection[str]
    headless: Sequence[Sequence[str]] = ()


@dataclass(frozen=True)
class Header:
    separator: str
    line: int  # the last one above the records
    names: Sequence[str]


def text_rows(path: Path, text: str, separators: str, wanted: Wanted) -> Iterator[Row | BadRow]:
    if max(map(text.count, separators)) > limits.MAX_CELLS:
        raise too_many_cells(path)
    tops = {
        separator: list(islice(_lines(path, text, separator, strict=False), limits.HEADER_WITHIN))
        for separator in separators
    }
    if header := find_header(tops, wanted):
        yield from table_rows(path, f"{path}, line", _lines(path, text, header.separator), header)
    elif text.strip():
        raise no_header(f"{path}, line 1", wanted)


def table_rows(
    path: Path, where: str, lines: Iterable[Line], header: Header
) -> Iterator[Row | BadRow]:
    names, keys = _numbered(header.names), list(map(column_key, header.names))
    twice = repeated_columns(f"{where} {header.line}", header.names)
    below = (line for line in lines if line[0] > header.line)
    for (number, cells), (_, following) in pairwise(chain(below, [(0, [])])):
        place = f"{where} {number}"
        if column_key(cells[0][:200]) == keys[0] and list(map(column_key, cells)) == keys:
            continue  # files that were joined repeat the header
        if len(cells) > len(names) and header.separator:
            cure = f"Put a cell that holds {header.separator!r} in quotes."
            yield BadRow(f"{place}: {len(cells)} cells for {len(names)} columns. {cure}")
        elif not following and cells[0].lower() in ("total", "total:", "grand total"):
            yield BadRow(f"{place}: this looks like a row of totals, not a task. Remove it.")
        else:
            values = dict(zip_longest(names, cells[: len(names)], fillvalue=""))
            yield Row(place, values, path, header.separator, twice)


def find_header(tops: dict[str, list[Line]], wanted: Wanted) -> Header | None:
    """`tops` holds the first lines, as each possible separator would divide them."""
    headers = [
        Header(separator, line, cells)
        for separator, top in tops.items()
        for line, cells in top
        if has_any(cells, wanted.columns)
    ]
    if headers:  # a title may be a column's name too, but it stands alone
        return min(headers, key=lambda header: (len(header.names) == 1, header.line))
    guesses = [
        Header(separator, _title_end(top), names)
        for separator, top in tops.items()
        for names in wanted.headless
    ]

    def lines_that_fit(guess: Header) -> int:
        return sum(len(cells) == len(guess.names) for _, cells in tops[guess.separator])

    return max(guesses, key=lines_that_fit, default=None)


def trimmed(row: Iterable[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def no_header(place: str, wanted: Wanted) -> InputError:
    cure = "Add one, or name your columns with --input_column and --target_column."
    return InputError(f"{place}: found no header with {either(wanted.columns)}. {cure}")


def too_many_cells(path: Path) -> InputError:
    return InputError(f"{path} has more than {limits.MAX_CELLS:,} cells. Use a sample of it.")


def _numbered(names: Sequence[str]) -> list[str]:
    """A later column of the same name is `name.1`, as in pandas."""
    seen, numbered = Counter[str](), []
    for name in names:
        numbered.append(f"{name}.{seen[name]}" if name and seen[name] else name)
        seen[name] += 1
    return numbered


def _title_end(top: list[Line]) -> int:
    """With no header to go by, a title is lone cells that end in a gap or a # comment."""
    for (line, cells), (next_line, next_cells) in pairwise(top):
        if len(cells) > 1:
            break
        if len(next_cells) > 1 and (next_line > line + 1 or cells[0].startswith("#")):
            return line
    return 0


def _lines(path: Path, text: str, separator: str, strict: bool = True) -> Iterator[Line]:
    """Each row that is not empty, with the line that it starts on."""
    csv.field_size_limit(limits.MAX_BYTES)
    if separator == "\t":  # published TSV files quote nothing, so a cell may open with a quotation
        text = OPENS_WITH_QUOTATION.sub(lambda cell: '"' + cell[0].replace('"', '""') + '"', text)
    lines = (line[0] for line in re.finditer(r".*\n?", text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            if cells := trimmed(row):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:  # there is no telling where this row ends, so it can't be skipped
        cure = 'Close the quote, and write a quote inside a cell as "".'
        problem = f"a quoted cell is broken ({error}). {cure}"
        raise InputError(f"{path}, line {line}: {problem}") from error
