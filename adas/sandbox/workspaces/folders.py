"""Reads and changes the files in a folder without following a link or opening a pipe.

Standard library only: it runs in the sandbox and in exported scripts.
"""

# Making a Path for each file would double the time that a copy takes.
# ruff: noqa: PTH115, PTH208, PTH211

import base64
import os
import shutil
import stat
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

# By path: a file's new text, None if it is deleted, {"base64": ..., "executable": ...} or
# {"link": target}. A path that ends in a slash is an empty folder.
Changes = dict[str, str | dict[str, Any] | None]
REGULAR, EXECUTABLE, LINK = "100644", "100755", "120000"  # as git writes them
MAX_PATH_BYTES = 700  # leaves space for the folder's own path on every system


@dataclass(frozen=True)
class File:
    data: bytes  # of a link, its target
    mode: str = REGULAR

    @property
    def text(self) -> str | None:
        """None for a link, or for anything but UTF-8 text."""
        with suppress(UnicodeDecodeError):
            if self.mode != LINK and b"\0" not in self.data:
                return self.data.decode()
        return None


def as_change(file: File | None) -> str | dict[str, Any] | None:
    if file is None:
        return None
    if file.mode == LINK:
        return {"link": file.data.decode(errors="replace")}
    if file.mode == REGULAR and (text := file.text) is not None:
        return text
    return {"base64": base64.b64encode(file.data).decode(), "executable": file.mode == EXECUTABLE}


def as_file(change: str | dict[str, Any] | None) -> File | None:
    if change is None:
        return None
    if isinstance(change, str):
        return File(change.encode(errors="replace"))
    if "link" in change:
        return File(change["link"].encode(), LINK)
    mode = EXECUTABLE if change.get("executable") else REGULAR
    return File(base64.b64decode(change["base64"]), mode)


def parents(path: str) -> list[str]:
    """The folders that hold a path, outermost first."""
    return list(accumulate(path.split("/")[:-1], "{}/{}".format))


def is_inside(path: str) -> bool:
    """Whether this is a relative path in its simplest form, which any system can store."""
    try:
        data = path.removesuffix("/").encode()
    except UnicodeEncodeError:
        return False
    names = data.split(b"/")
    plain = {b"", b".", b".."}.isdisjoint(names) and max(map(len, names)) < 256
    return plain and len(data) <= MAX_PATH_BYTES and b"\0" not in data


def read_file(folder: Path, path: str) -> File | None:
    """None if there is no such file or link, or if the way to it leads through a link."""
    if is_behind_link(folder, path):
        return None
    try:
        return read_entry(f"{folder}/{path}", (folder / path).lstat().st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return None


def is_behind_link(folder: Path, path: str) -> bool:
    return any((folder / parent).is_symlink() for parent in parents(path))


def read_entry(location: str, mode: int) -> File | None:
    if stat.S_ISLNK(mode):
        return File(os.fsencode(os.readlink(location)), LINK)
    if not stat.S_ISREG(mode):
        return None
    descriptor = os.open(location, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        pieces = list(iter(lambda: os.read(descriptor, 2**16), b""))
    finally:
        os.close(descriptor)
    return File(b"".join(pieces), EXECUTABLE if mode & stat.S_IXUSR else REGULAR)


def list_folder(
    folder: Path, skip: Container[str] = (), unlock: bool = False
) -> dict[str, os.stat_result]:
    """Every file, link and empty folder, by path, but for those with a name in `skip`.

    `unlock` takes back the right to use each folder, which a command may have removed.
    """
    found = {}
    waiting = [("", folder.stat())]
    while waiting:
        prefix, status = waiting.pop()
        if unlock and ~status.st_mode & stat.S_IRWXU:
            (folder / prefix).chmod(status.st_mode | stat.S_IRWXU)
        # By descriptor, the system need not look up the whole path again for each entry.
        descriptor = os.open(f"{folder}/{prefix}", os.O_RDONLY | os.O_DIRECTORY)
        try:
            names = [name for name in os.listdir(descriptor) if name not in skip]
            for name in names:
                entry = os.lstat(name, dir_fd=descriptor)
                if not stat.S_ISDIR(entry.st_mode):
                    found[prefix + name] = entry
                elif len(os.fsencode(prefix)) < MAX_PATH_BYTES:
                    waiting.append((f"{prefix}{name}/", entry))
        finally:
            os.close(descriptor)
        if prefix and not names:
            found[prefix] = status
    return found


def copy_folder(source: Path, folder: Path) -> None:
    """Copy into an empty folder. Links stay links."""
    made: set[str] = set()
    for path, status in list_folder(source).items():
        _make_parents(folder, path, made)
        if file := read_entry(f"{source}/{path}", status.st_mode):
            _create(f"{folder}/{path}", file)


def lay_changes(changes: Changes, folder: Path) -> None:
    """Make the changes in the folder. Whatever is in their way is replaced, never followed."""
    lay_files({path: as_file(change) for path, change in changes.items()}, folder)


def lay_files(files: Mapping[str, File | None], folder: Path) -> None:
    if outside := [path for path in files if not is_inside(path)]:
        raise ValueError(f"{outside[0]!r} is not a path inside the project")
    for path, file in files.items():
        if file is None:
            _delete(folder, path)
    made: set[str] = set()
    # Links come last, so that none of them can become the parent of a later file.
    kept = [(path, file) for path, file in files.items() if file]
    for path, file in sorted(kept, key=lambda item: item[1].mode == LINK):
        _make_parents(folder, path, made)
        if path.endswith("/"):
            continue
        try:
            _create(f"{folder}/{path}", file)
        except FileExistsError:
            _replace(folder / path, file)
        if file.mode == LINK:
            made.clear()


def _create(location: str, file: File) -> None:
    if file.mode == LINK:
        os.symlink(file.data, location)
        return
    permissions = 0o777 if file.mode == EXECUTABLE else 0o666
    descriptor = os.open(location, os.O_WRONLY | os.O_CREAT | os.O_EXCL, permissions)
    try:
        rest = memoryview(file.data)
        while rest:
            rest = rest[os.write(descriptor, rest) :]
    finally:
        os.close(descriptor)


def _replace(location: Path, file: File) -> None:
    """A full disk leaves the old file whole, and a private file stays private."""
    old = location.lstat().st_mode
    draft = location.with_name(f".adas-{os.urandom(8).hex()}")
    try:
        _create(str(draft), file)
        if stat.S_ISDIR(old):
            shutil.rmtree(location)
        elif stat.S_ISREG(old) and file.mode != LINK:
            draft.chmod(old & 0o666 | ((old & 0o444) >> 2 if file.mode == EXECUTABLE else 0))
        draft.replace(location)
    finally:
        draft.unlink(missing_ok=True)


def _is_folder(location: Path) -> bool:
    return not location.is_symlink() and location.is_dir()


def _make_parents(folder: Path, path: str, made: set[str]) -> None:
    for parent in parents(path):
        if parent not in made and not _is_folder(location := folder / parent):
            location.unlink(missing_ok=True)
            location.mkdir()
        made.add(parent)


def _delete(folder: Path, path: str) -> None:
    """Folders that this leaves empty go too, as with git."""
    if is_behind_link(folder, path):
        return
    if not path.endswith("/") and not _is_folder(folder / path):
        with suppress(FileNotFoundError, NotADirectoryError):
            (folder / path).unlink()
    with suppress(OSError):  # the first that is not empty ends it
        for parent in reversed(parents(path)):
            (folder / parent).rmdir()
