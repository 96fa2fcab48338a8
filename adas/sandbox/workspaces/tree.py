"""A project's files: a starting folder that is only read, and what has changed, in memory."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

from adas.sandbox.workspaces.edits import in_form_of
from adas.sandbox.workspaces.folders import (
    EXECUTABLE,
    LINK,
    REGULAR,
    Changes,
    File,
    as_change,
    as_file,
    is_inside,
    list_folder,
    parents,
    read_file,
)
from adas.sandbox.workspaces.ignoring import ignored_by

MAX_LINKS_FOLLOWED = 40


class Tree:
    def __init__(self, start: Path, changes: Changes | None = None):
        self.start = start
        self.changed: dict[str, File | None] = {}
        self.update(changes or {})

    @cached_property
    def starting_paths(self) -> frozenset[str]:
        return frozenset(filter(is_inside, list_folder(self.start)))

    def original(self, path: str) -> File | None:
        return read_file(self.start, path) if path in self.starting_paths else None

    def get(self, path: str) -> File | None:
        return self.changed[path] if path in self.changed else self.original(path)

    def paths(self) -> list[str]:
        """Of all files and links, ignored ones too."""
        paths = (self.starting_paths - self.changed.keys()) | {
            path for path, file in self.changed.items() if file
        }
        return sorted(path for path in paths if not path.endswith("/"))

    def update(self, changes: Changes) -> None:
        for path, change in changes.items():
            self.changed[path] = as_file(change)
            if change is not None:  # no empty folder is left on the way to it, or in its place
                for folder in [*parents(path.removesuffix("/")), path]:
                    self.changed.pop(f"{folder}/", None)

    def writing(self, files: Mapping[str, str]) -> Changes:
        """The changes that put these texts in place.

        A script stays executable, and a starting file keeps its line ends.
        """
        folders = {parent for path in files for parent in parents(path)}
        under = tuple(f"{path}/" for path in files)
        changes: Changes = {
            path: None for path in self.paths() if path in folders or path.startswith(under)
        }
        for path, text in files.items():
            old = self.get(path)
            mode = EXECUTABLE if old and old.mode == EXECUTABLE else REGULAR
            before = old.text if old and path in self.starting_paths else None
            data = in_form_of(before or "", text).encode(errors="replace")
            changes[path] = as_change(File(data, mode))
        return changes

    def ignoring(self) -> Callable[[str], bool]:
        """A test of whether a path is ignored now. As with git, a starting file never is."""
        is_ignored = ignored_by(self.get)
        return lambda path: path not in self.starting_paths and is_ignored(path)

    def all_changes(self) -> Changes:
        return {path: as_change(file) for path, file in self.changed.items()}

    def changes(self) -> Changes:
        """What is handed in: no empty folder, ignored file or link that leaves the project."""
        is_ignored = self.ignoring()
        changes = {}
        for path, file in sorted(self.changed.items()):
            if path.endswith("/") or is_ignored(path):
                continue
            kept = None if file and file.mode == LINK and leaves(path, self.get) else file
            if kept != self.original(path):
                changes[path] = as_change(kept)
        return changes


def leaves(link: str, read: Callable[[str], File | None]) -> bool:
    """Whether a link leads out of the project or into `.git`, also by way of other links."""
    reached: list[str] = []
    ahead = link.split("/")
    followed = 0
    while ahead:
        name = ahead.pop(0)
        if name.lower() == ".git" or (name == ".." and not reached):
            return True
        if name == "..":
            reached.pop()
        elif name not in ("", "."):
            file = read("/".join([*reached, name]))
            if file and file.mode == LINK:
                followed += 1
                if file.data.startswith(b"/") or followed > MAX_LINKS_FOLLOWED:
                    return True
                ahead = os.fsdecode(file.data).split("/") + ahead
            else:
                reached.append(name)
    return False


def with_files(start: Path, changes: Changes, files: Mapping[str, str]) -> Changes:
    """The changes since the start, once an answer's files are laid over them."""
    tree = Tree(start, changes)
    tree.update(tree.writing(files))
    return tree.changes()
