"""Reads JSON: objects one after another, in a list, or laid out as pandas and others save them."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from adas.domains.task_files.rows import BadRow, Row, has_any, repeated_columns
from adas.errors import InputError

BETWEEN_RECORDS = re.compile(r"[\s,\ufeff]*")
NEXT_RECORD = re.compile(r"\n(?=\{)|\Z")
MAX_BROKEN_RECORDS = 1000  # each one costs a pass over the text above it


def json_rows(path: Path, text: str, columns: Collection[str]) -> Iterator[Row | BadRow]:
    rows = _rows(path, text)
    first = list(islice(rows, 2))
    lone = first[0] if len(first) == 1 and isinstance(first[0], Row) else None
    if not (lone and (records := _records_inside(lone.values, columns))):
        yield from chain(first, rows)
        return
    for number, record in enumerate(records, 1):
        yield _row(f"{path}, record {number}", record, path)


def _rows(path: Path, text: str) -> Iterator[Row | BadRow]:
    """Decoding the objects singly gives each its line."""
    if text.lstrip().startswith("[") and text.rstrip().endswith("]"):
        text = text.replace("[", " ", 1).rstrip()[:-1]
    # Python writes a table's empty cell as NaN.
    decoder = json.JSONDecoder(parse_constant=lambda word: None if word == "NaN" else float(word))
    line, start, end, broken = 1, 0, 0, 0
    while (gap := BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        place = f"{path}, line {line}"
        try:
            record, end = decoder.raw_decode(text, start)
        except (RecursionError, ValueError) as error:
            problem = "a value is nested too deep or is too large."
            if isinstance(error, json.JSONDecodeError):
                problem = f"this record is cut off or not JSON ({error}). Mend or remove it."
            end, broken = next(NEXT_RECORD.finditer(text, start)).end(), broken + 1
            # In an indented file no line marks the next record, so all of the rest would be lost.
            if broken > MAX_BROKEN_RECORDS or (end == len(text) and "\n" in text[start:].strip()):
                raise InputError(f"{place}: {problem}") from error
            yield BadRow(f"{place}: {problem}")
        else:
            yield _row(place, record, path)


def _row(place: str, record: Any, path: Path) -> Row | BadRow:
    if not isinstance(record, dict):
        return BadRow(f'{place}: each record must be an object, such as {{"inputs": "..."}}.')
    return Row(place, record, path, repeated=repeated_columns(place, record))


def _records_inside(whole: dict[str, Any], columns: Collection[str]) -> list[Any]:
    """The records of a file that is one object, or none if that object is itself the record."""
    parts = list(whole.values())
    if has_any(whole, columns):
        return _from_columns(whole, columns)
    match whole:
        case {"columns": [*names], "data": [*rows]} if all(isinstance(r, list) for r in rows):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    if parts and all(_is_record(part, columns) for part in parts):
        return [{"id": name} | part for name, part in whole.items()]
    nested = [part for part in parts if isinstance(part, dict)]
    whole = {name: part for holder in [*nested, whole] for name, part in holder.items()}
    lists = {name: part for name, part in whole.items() if isinstance(part, list) and part}
    found = {name: part for name, part in lists.items() if _is_record(part[0], columns)}
    if len(found) > 1:  # such as {"train": [...], "test": [...]}, for --split_column split
        return [
            {"split": name} | record if isinstance(record, dict) else record
            for name, part in found.items()
            for record in part
        ]
    # Without the wanted column, the first record still makes the clearest message.
    return next((part for part in (found or lists).values() if isinstance(part[0], dict)), [])


def _from_columns(whole: dict[str, Any], columns: Collection[str]) -> list[Any]:
    """Each column as a list of values, or as an object from each row's label to its value."""
    parts = list(whole.values())
    wanted = next(part for name, part in whole.items() if has_any([name], columns))
    if any(type(part) is not type(wanted) for part in parts):
        return []
    if isinstance(wanted, dict) and all(part.keys() == wanted.keys() for part in parts):
        if len(parts) > 1 or all(map(str.isdigit, wanted)):
            return [{name: part[label] for name, part in whole.items()} for label in wanted]
    elif isinstance(wanted, list) and all(len(part) == len(wanted) for part in parts):
        are_texts = all(isinstance(value, str) for value in wanted)
        rows = zip(*parts, strict=True)
        return [dict(zip(whole, row, strict=True)) for row in rows] if are_texts else []
    return []


def _is_record(value: Any, columns: Collection[str]) -> bool:
    return isinstance(value, dict) and has_any(value, columns)
