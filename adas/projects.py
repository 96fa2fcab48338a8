"""Reads the files that an answer hands in.

Standard library only: exported scripts inline it.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from adas.markdown import code_blocks
from adas.markdown_files import BARE_NAMES, name_blocks

MAX_FILES = 500
NO_FILES = "The answer has no files. Hand in a mapping from each path to its text."
NAME_KEYS = ("path", "filename", "filepath", "file", "name")
TEXT_KEYS = ("content", "contents", "code", "text", "source", "body", "filecontent")


def read_project(answer: Any) -> dict[str, str]:
    """Path to text, from a mapping, a list of {path, content} or Markdown. The last copy wins.

    Raises ValueError, saying why, when there are no files or a path leaves the project.
    """
    try:
        files = {safe_path(path): text for path, text in _files(answer)}
    except RecursionError:
        raise ValueError("The answer is nested too deep to hold files.") from None
    if not files:
        raise ValueError(NO_FILES)
    if len(files) > MAX_FILES:
        raise ValueError(f"The answer has more than {MAX_FILES} files.")
    if clash := files.keys() & {str(p) for path in files for p in PurePosixPath(path).parents}:
        raise ValueError(f"The answer has both a file and a folder called {min(clash)}.")
    return files


def safe_path(name: str) -> str:
    path = PurePosixPath(name.strip().replace("\\", "/"))
    leaves = path.is_absolute() or ".." in path.parts or ":" in name
    # A hook or a setting under .git would run at the user's next git command.
    if leaves or not path.parts or not name.strip().isprintable() or _in_git(path):
        raise ValueError(f"The file name {name[:200]!r} is not a path inside the project.")
    if len(str(path).encode()) > 240:
        raise ValueError(f"The file name {name[:40]!r}... is too long.")
    return str(path)


def _in_git(path: PurePosixPath) -> bool:
    return ".git" in (part.lower() for part in path.parts)


def _files(value: Any, fences_left: int = 2) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        for item in value:
            yield from _files(item)
    elif isinstance(value, dict):
        yield from _from_mapping(value)
    elif isinstance(value, str):
        with suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(value, strict=False), dict | list):
                yield from _files(parsed)
                return
        for path, block in name_blocks(code_blocks(value)):
            if path:
                yield path, block.code
            elif fences_left and block.info in ("json", "markdown", "md"):  # round the whole answer
                yield from _files(block.code, fences_left - 1)


def _from_mapping(mapping: dict[str, Any]) -> Iterator[tuple[str, str]]:
    record = {key.replace("_", "").lower(): value for key, value in mapping.items()}
    name_key = next((key for key in NAME_KEYS if isinstance(record.get(key), str)), "")
    text_key = next((key for key in TEXT_KEYS if key in record), "")
    if name_key and text_key and (name_key != "name" or _is_path(record["name"], "")):
        yield record[name_key], _content(record[name_key], record[text_key])
        return
    for key, value in mapping.items():
        if _is_path(key, value):
            yield key, _content(key, value)
        elif key in ("files", "project", "answer", "result") or not isinstance(value, dict):
            yield from _files(value)
        else:  # a folder
            yield from ((f"{key}/{path}", text) for path, text in _files(value))


def _is_path(key: str, value: Any) -> bool:
    is_in_folder = "/" in key and (not isinstance(value, dict) or _wrapped_text(value) is not None)
    has_ending = re.search(rf"(\.\w+|{BARE_NAMES})\Z", key[-300:])
    return bool(is_in_folder or has_ending) and not key.endswith("/")


def _wrapped_text(value: Any) -> str | None:
    """The text of a file that is given as {"content": "..."}."""
    texts = [value.get(key) for key in TEXT_KEYS] if isinstance(value, dict) else []
    return next((text for text in texts if isinstance(text, str)), None)


def _content(path: str, value: Any) -> str:
    is_json = path.endswith((".json", ".ipynb"))
    text = _wrapped_text(value)
    # A JSON file may itself have a key called "content".
    if text is not None and (not is_json or text.lstrip().startswith(("{", "["))):
        value = text
    if isinstance(value, list) and not is_json and all(isinstance(line, str) for line in value):
        value = "".join(line.removesuffix("\n") + "\n" for line in value)
    if value is None:
        return ""
    if not isinstance(value, str):
        return json.dumps(value, indent=2, ensure_ascii=False)
    fenced = re.fullmatch(r"(?s)```\w*\n(.*\n)```", value.strip())
    return fenced[1] if fenced and not path.endswith(".md") else value
