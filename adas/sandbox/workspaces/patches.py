"""Writes changes as a patch that `git apply` takes."""

import base64
import difflib
import hashlib
import re
import string
import zlib
from collections.abc import Iterator
from pathlib import Path

from adas.sandbox.workspaces.folders import LINK, Changes, File, as_file, read_file

MAX_TEXT_BYTES = 2**20  # comparing lines is slow past this, so the file is given whole
BINARY_LINE_BYTES = 52


def patch(start: Path, changes: Changes, prefix: str = "", binary: bool = True) -> str:
    """`prefix` is the start's place in its checkout. Without `binary`, such files are only named.

    A file that is not UTF-8 counts as binary, so the patch's UTF-8 bytes are always exact.
    """
    parts: list[str] = []
    for path, change in sorted(changes.items()):
        old, new = read_file(start, path), as_file(change)
        if old and new and (old.mode == LINK) != (new.mode == LINK):
            parts += _file_patch(prefix + path, old, None, binary)
            old = None
        if old != new:
            parts += _file_patch(prefix + path, old, new, binary)
    return "".join(parts)


def split_lines(text: str) -> list[str]:
    """With their ends. Only a newline ends a line, as in git and grep."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _file_patch(path: str, old: File | None, new: File | None, binary: bool) -> Iterator[str]:
    before, after = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield f"diff --git {before} {after}\n"
    if old and new and old.mode != new.mode:
        yield f"old mode {old.mode}\nnew mode {new.mode}\n"
    elif old and not new:
        yield f"deleted file mode {old.mode}\n"
    elif new and not old:
        yield f"new file mode {new.mode}\n"
    old_data, new_data = old.data if old else b"", new.data if new else b""
    if old_data == new_data:
        return
    old_text, new_text = File(old_data).text, File(new_data).text
    too_long = old and new and max(len(old_data), len(new_data)) > MAX_TEXT_BYTES
    if old_text is not None and new_text is not None and not too_long:
        end = "\t" if " " in path else ""  # tells the name from a date, for `patch`
        names = before + end if old else "/dev/null", after + end if new else "/dev/null"
        for line in difflib.unified_diff(split_lines(old_text), split_lines(new_text), *names):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
    elif binary:
        yield f"index {_blob_id(old)}..{_blob_id(new)}\nGIT binary patch\n"
        yield from _literal(new_data)
        yield from _literal(old_data)  # for `git apply --reverse`
    else:
        yield "Binary or very long files differ\n"


def _quoted(name: str) -> str:
    if name.isprintable() and not re.search(r'["\\]| $', name):
        return name
    letters = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in name.encode())
    return f'"{"".join(letters)}"'


def _blob_id(file: File | None) -> str:
    if file is None:
        return "0" * 40
    return hashlib.sha1(b"blob %d\0" % len(file.data) + file.data).hexdigest()


def _literal(data: bytes) -> Iterator[str]:
    yield f"literal {len(data)}\n"
    packed = zlib.compress(data)
    for at in range(0, len(packed), BINARY_LINE_BYTES):
        piece = packed[at : at + BINARY_LINE_BYTES]
        length = (string.ascii_uppercase + string.ascii_lowercase)[len(piece) - 1]
        yield f"{length}{base64.b85encode(piece, pad=True).decode()}\n"
    yield "\n"
