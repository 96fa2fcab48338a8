"""Runs commands among a tree's files, and finds out what they changed."""

import os
import shutil
import stat
import time
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from typing import Protocol

from adas.sandbox.program import Result
from adas.sandbox.workspaces.folders import (
    Changes,
    File,
    as_change,
    copy_folder,
    is_inside,
    lay_files,
    list_folder,
    read_entry,
)
from adas.sandbox.workspaces.ignoring import CACHES, SAVED_OUTPUT, ignored_by
from adas.sandbox.workspaces.tree import Tree

# A command's changes are kept for a resume. Past these sizes its largest files are not.
MAX_CHANGED_BYTES = 32 * 2**20
MAX_IGNORED_BYTES = 8 * 2**20
BYTES_PER_ENTRY = 1024  # so that very many small files count too
# File times move in ticks, so a file this new could change again and keep its time.
CLOCK_TICK_NS = 20_000_000

Stamp = tuple[int, int, int, int]
_stamp = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino")


class FolderLost(Exception):
    """A command removed the folder that it ran in, or put something else in its place."""


class Shell(Protocol):
    @property
    def folder(self) -> Path: ...

    def run(self, line: str, stdin: str, timeout: float, restore: Callable[[], None]) -> Result:
        """`restore` puts the files back, for a line that has to be run again."""

    def close(self) -> None: ...


class WorkingCopy:
    """A tree's files in a shell's folder. Nothing else reads that folder, or writes in it."""

    def __init__(self, tree: Tree, shell: Shell):
        self._tree, self._shell, self._folder = tree, shell, shell.folder
        self._on_disk: dict[str, File | None] = {}  # the tree's changes that the folder has
        self._stamps: dict[str, Stamp | None] = {}
        self._copied = False

    def run(self, line: str, timeout: float) -> tuple[Result, Changes, list[str]]:
        """The result, the changes, and the files that were undone for their size."""
        self._catch_up()
        result = self._shell.run(line, "", timeout, self._start_again)
        before, listing = self._stamps, self._list()
        touched = {
            path: status
            for path, status in listing.items()
            if before.get(path) != _stamp(status) and is_inside(path)
        }
        gone = before.keys() - listing
        found: dict[str, File | None] = dict.fromkeys(filter(is_inside, gone))
        undone = self._read_changed(touched, found)
        changes = {
            path: as_change(file)
            for path, file in sorted(found.items())
            if file != self._tree.get(path)
        }
        self._on_disk |= found
        lay_files({path: self._tree.get(path) for path in undone}, self._folder)
        for path in gone:
            del self._stamps[path]
        self._remember(touched)
        self._stamps |= dict.fromkeys(undone)
        return result, changes, undone

    def close(self) -> None:
        self._shell.close()

    def _catch_up(self) -> None:
        """Bring the folder up to date with writes, edits and replayed steps."""
        if not self._copied:
            copy_folder(self._tree.start, self._folder)
            self._remember(self._list())
            self._copied = True
        behind = {
            path: file
            for path, file in self._tree.changed.items()
            if path not in self._on_disk
            or self._on_disk[path] != file
            or (file and path.endswith("/"))  # deleting a file may take its empty folder along
            if not path.startswith(f"{SAVED_OUTPUT}/")
        }
        lay_files(behind, self._folder)
        self._on_disk |= behind
        self._stamps |= dict.fromkeys(behind)

    def _start_again(self) -> None:
        self._list()  # opens every folder
        for entry in self._folder.iterdir():
            if entry.is_symlink() or not entry.is_dir():
                entry.unlink()
            else:
                shutil.rmtree(entry)
        self._on_disk, self._stamps, self._copied = {}, {}, False
        self._catch_up()

    def _read_changed(
        self, touched: dict[str, os.stat_result], found: dict[str, File | None]
    ) -> list[str]:
        """Read files into `found`, smallest first. Gives the project's files that didn't fit."""
        is_ignored = ignored_by(self._tree.get)
        left = {False: MAX_CHANGED_BYTES, True: MAX_IGNORED_BYTES}
        too_large = []
        for path, status in sorted(touched.items(), key=lambda item: (item[1].st_size, item[0])):
            ignored = path not in self._tree.starting_paths and is_ignored(path)
            size = status.st_size + BYTES_PER_ENTRY
            old = self._tree.get(path)
            if size <= left[ignored] or (old and len(old.data) == status.st_size):
                file = self._read(path, status.st_mode)
                if file == old or size <= left[ignored]:
                    left[ignored] -= size * (file != old)
                    found[path] = file
                    continue
            if ignored:  # it stays in the folder for later commands
                found[path] = None
            else:
                too_large.append(path)
        return too_large

    def _read(self, path: str, mode: int) -> File | None:
        if path.endswith("/"):
            return File(b"")
        if stat.S_ISREG(mode) and not mode & stat.S_IRUSR:
            (self._folder / path).chmod(mode | stat.S_IRUSR)
        return read_entry(f"{self._folder}/{path}", mode)

    def _list(self) -> dict[str, os.stat_result]:
        if self._folder.is_symlink() or not self._folder.is_dir():
            raise FolderLost
        return list_folder(self._folder, CACHES, unlock=True)

    def _remember(self, listing: dict[str, os.stat_result]) -> None:
        settled = time.time_ns() - CLOCK_TICK_NS
        self._stamps |= {
            # A time in whole seconds is from a file system whose tick is that long.
            path: _stamp(status)
            if status.st_ctime_ns % 10**9 and status.st_ctime_ns < settled
            else None
            for path, status in listing.items()
        }
