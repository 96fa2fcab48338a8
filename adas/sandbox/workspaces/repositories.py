"""The files of a repository that agents may see, as they are now or at a commit."""

import io
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from adas.errors import InputError
from adas.sandbox.workspaces.folders import (
    EXECUTABLE,
    LINK,
    REGULAR,
    File,
    is_behind_link,
    is_inside,
    read_entry,
    read_file,
)
from adas.sandbox.workspaces.git import checkout_of, git, place_in_checkout
from adas.sandbox.workspaces.ignoring import ignored_by, is_private
from adas.sandbox.workspaces.tree import leaves

MAX_FILES = 20_000
MAX_BYTES = 200 * 2**20


def read_working_tree(repo: Path) -> dict[str, File]:
    """Uncommitted and untracked files are included. The folder need not be a checkout."""
    try:
        found = _within_limits(repo, _statuses(repo))
        files = {path: read_entry(f"{repo}/{path}", mode) for path, mode in found.items()}
    except OSError as error:
        raise InputError(f"Can't read {error.filename}: {error.strerror}.") from error
    return _without_leaving_links({path: file for path, file in files.items() if file})


def read_commit(repo: Path, commit: str) -> dict[str, File]:
    """The files as git stores them: no filter runs, and no attribute leaves one out."""
    entries = {}
    for line in git(repo, "ls-tree", "-rlz", "--end-of-options", commit).split(b"\0")[:-1]:
        details, _, name = line.partition(b"\t")
        mode, kind, blob, size = details.decode().split()
        if kind == "blob" and _is_wanted(path := os.fsdecode(name)):
            entries[path] = (mode if mode in (LINK, EXECUTABLE) else REGULAR, blob, int(size))
    _within_limits(repo, ((path, size, 0) for path, (_, _, size) in entries.items()))
    wanted = "".join(f"{blob}\n" for _, blob, _ in entries.values())
    contents = io.BytesIO(git(repo, "cat-file", "--batch", "--buffer", stdin=wanted.encode()))
    files = {}
    for path, (mode, _, length) in entries.items():
        contents.readline()
        files[path] = File(contents.read(length), mode)
        contents.readline()
    return _without_leaving_links(files)


def ignored_from_outside(repo: Path, paths: Iterable[str]) -> set[str]:
    """The paths ignored by rules outside the copy: parent folders' and the user's own lists."""
    asked = "".join(f"./{path}\0" for path in paths if not is_behind_link(repo, path))
    if not (asked and checkout_of(repo) and _known_to_git(repo)):
        return set()
    command = ("check-ignore", "--no-index", "--verbose", "-z", "--stdin")
    words = os.fsdecode(git(repo, *command, stdin=asked.encode(), worst_status=1)).split("\0")
    place = place_in_checkout(repo)

    def is_in_copy(source: str) -> bool:  # whose rules agents may have changed
        in_folder = source.startswith(place) and not source.startswith("/")
        return in_folder and Path(source).name == ".gitignore"

    return {
        path.removeprefix("./")
        for source, rule, path in zip(words[::4], words[2::4], words[3::4], strict=False)
        if not rule.startswith("!") and not is_in_copy(source)
    }


def _is_wanted(path: str) -> bool:
    return is_inside(path) and not is_private(path)


def _statuses(repo: Path) -> Iterator[tuple[str, int, int]]:
    """Each file's path, size and mode."""
    our_output = set(_our_output())
    behind_link = cache(lambda folder: is_behind_link(repo, folder))
    # A folder that its checkout ignores as a whole is read as a plain one.
    paths = checkout_of(repo) and _known_to_git(repo)
    for path in filter(_is_wanted, paths or _not_ignored(repo)):
        if behind_link(path[: path.rfind("/") + 1]):
            continue
        try:
            status = os.lstat(f"{repo}/{path}")
        except (FileNotFoundError, NotADirectoryError):  # deleted, and not yet committed
            continue
        if (status.st_dev, status.st_ino) in our_output:
            continue
        if not stat.S_ISDIR(status.st_mode):
            yield path, status.st_size, status.st_mode
        elif (repo / path / ".git").exists():  # a submodule, or a checkout inside this one
            for inner, size, mode in _statuses(repo / path):
                yield f"{path}/{inner}", size, mode


def _our_output() -> Iterator[tuple[int, int]]:
    """The files behind stdout and stderr, which are left out under `adas run > change.patch`."""
    for descriptor in (1, 2):
        with suppress(OSError):
            status = os.fstat(descriptor)
            yield status.st_dev, status.st_ino


def _known_to_git(repo: Path) -> list[str]:
    listed = git(repo, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    names = os.fsdecode(listed).split("\0")[:-1]
    return [name.removesuffix("/") for name in dict.fromkeys(names) if name != "./"]


def _not_ignored(repo: Path) -> Iterator[str]:
    is_ignored = ignored_by(lambda path: read_file(repo, path))
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        with os.scandir(repo / prefix) as entries:
            for entry in entries:
                path = prefix + entry.name
                if not entry.is_dir(follow_symlinks=False):
                    if not is_ignored(path):
                        yield path
                elif not is_ignored(f"{path}/") and not (repo / path / "pyvenv.cfg").exists():
                    waiting.append(f"{path}/")


def _within_limits(repo: Path, files: Iterable[tuple[str, int, int]]) -> dict[str, int]:
    """Each file's mode. Gives up at the first file past a limit, before any is read."""
    modes, total = {}, 0
    for path, size, mode in files:
        modes[path] = mode
        total += size
        if len(modes) > MAX_FILES or total > MAX_BYTES:
            raise InputError(
                f"{repo} is over the limit of {MAX_FILES:,} files or {MAX_BYTES // 2**20} MB "
                f"(reached at {path}). Choose a folder inside it, or have git ignore large files."
            )
    return modes


def _without_leaving_links(files: dict[str, File]) -> dict[str, File]:
    return {
        path: file
        for path, file in files.items()
        if file.mode != LINK or not leaves(path, files.get)
    }
