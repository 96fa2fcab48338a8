"""Cell references, and how they change when formulas are copied and rows move."""

import re
from functools import cache
from typing import NamedTuple

CELL = r"\$?[A-Z]\$?[1-9][0-9]{0,3}"
AREA = rf"{CELL}(?::{CELL})?"
COLUMNS, ROWS = 26, 9999


class Corner(NamedTuple):
    row: int
    column: int
    row_lock: str
    column_lock: str

    def __str__(self):
        return f"{self.column_lock}{chr(64 + self.column)}{self.row_lock}{self.row}"


def corners(area):
    return [
        Corner(int(row), ord(letter) - 64, row_lock, column_lock)
        for column_lock, letter, row_lock, row in re.findall(r"(\$?)([A-Z])(\$?)(\d+)", area)
    ]


@cache
def bounds(area):
    """The ranges of rows and of columns in an area."""
    rows, columns = zip(*(corner[:2] for corner in corners(area)), strict=True)
    return range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1)


def grid(area):
    """The (row, column) addresses in an area, as a list of rows."""
    rows, columns = bounds(area)
    return [[(row, column) for column in columns] for row in rows]


def addresses(area):
    return [address for row in grid(area) for address in row]


def holds(area, address):
    rows, columns = bounds(area)
    return address[0] in rows and address[1] in columns


def filled(area, cells):
    """Those of the cells that lie in an area, in reading order."""
    rows, columns = bounds(area)
    if len(rows) * len(columns) <= len(cells):
        return [address for address in addresses(area) if address in cells]
    return sorted(address for address in cells if address[0] in rows and address[1] in columns)


def rewrite(formula, change, *arguments):
    """Pass the corners of each reference through `change`, which gives none if they are lost."""

    def replace(match):
        if match[0].startswith('"'):
            return match[0]
        return ":".join(map(str, change(corners(match[0]), *arguments))) or "#REF!"

    return re.sub(rf'"[^"]*"|{AREA}', replace, formula)


def shifted(ends, down, right):
    moved = [
        end._replace(
            row=end.row if end.row_lock else end.row + down,
            column=end.column if end.column_lock else end.column + right,
        )
        for end in ends
    ]
    return moved if all(1 <= e.row <= ROWS and 1 <= e.column <= COLUMNS for e in moved) else []


def after_insert(ends, row):
    return [end._replace(row=end.row + 1) if end.row >= row else end for end in ends]


def after_delete(ends, row):
    if all(end.row == row for end in ends):
        return []
    bottom = max(end.row for end in ends)
    return [
        end._replace(row=end.row - 1) if end.row > row or end.row == row == bottom else end
        for end in ends
    ]
