"""Turns a record's input columns or chat messages into the text that a design sees."""

import re
from collections.abc import Sequence
from typing import Any

from adas.domains.task_files.rows import BINARY, Row
from adas.records.tasks import as_text, under_headings

MEDIA_TYPE = re.compile(r"(input_)?(image|audio|video)(_url|_file)?")
# A whole value, or a long one inside a text. A specification may well quote a short one.
DATA_URL = re.compile(r"\Adata:(image|audio|video)/|;base64,[\w+/]{2000}")
MEDIA_KEYS = {"image_url", "inline_data", "inlineData", "input_audio"}


def column_names(given: Sequence[str], row: Row | None = None) -> list[str]:
    """`A,B` is two columns, unless the row has one with that very name."""
    parts = ([name] if row and row.has(name) else name.split(",") for name in given)
    return [name.strip() for names in parts for name in names if name.strip()]


def read_inputs(row: Row, columns: Sequence[str], as_json: bool = False) -> str:
    """Several columns are each shown under their name, and some of them may be blank.

    `as_json` keeps an object or a list as JSON text, as runs of the first release have it.
    """
    cure = "Fill it in, or set --input_column."
    value = row.need(*columns, cure=cure)
    if len(columns) > 1:
        for column in columns:
            if not row.has(column):
                row.need(column, cure=cure)
        values = {row.name(column).strip(): row.get(column) for column in columns}
        value = {name: "" if item is None else item for name, item in values.items()}
    return shown(row, value, as_json and len(columns) == 1)


def shown(row: Row, value: Any, as_json: bool = False) -> str:
    if as_json:
        return as_text(value)
    if _has_media(value):
        raise row.error("this task holds an image or other media. Images aren't supported.")
    return input_text(value)


def input_text(value: Any) -> str:
    if not is_chat(value):
        return as_text(under_headings(_joined(value)))
    if len(value) == 1:
        return content(value[0])
    return "\n\n".join(f"## {message['role']}\n{content(message)}" for message in value)


def is_chat(value: Any) -> bool:
    return _all_have(value, "role") and any(map(content, value))


def content(message: dict[str, Any]) -> str:
    return as_text(_joined(message.get("content") or message.get("tool_calls") or ""))


def _joined(value: Any) -> Any:
    """A message's text parts as one text."""
    is_parts = _all_have(value, "text") and all(part.keys() == {"type", "text"} for part in value)
    return "\n".join(as_text(part["text"]) for part in value) if is_parts else value


def _all_have(value: Any, key: str) -> bool:
    items = value if isinstance(value, list) else []
    return bool(items) and all(isinstance(item, dict) and key in item for item in items)


def _has_media(value: Any) -> bool:
    if isinstance(value, dict):
        has_source = not value.keys().isdisjoint(
            {*MEDIA_KEYS, "source", "data", "url", "image", "audio", "video", "file_id"}
        )
        is_part = has_source and MEDIA_TYPE.fullmatch(str(value.get("type")))
        is_inline = any(isinstance(value.get(key), dict) for key in MEDIA_KEYS)
        return bool(is_part or is_inline) or _has_media(list(value.values()))
    if isinstance(value, list):
        return any(map(_has_media, value))
    return isinstance(value, str) and (value == BINARY or bool(DATA_URL.search(value)))
