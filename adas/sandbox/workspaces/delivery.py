"""Puts finished work in the user's folders, and loses nothing that was there."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from platformdirs import user_cache_path

from adas.errors import AdasError, InputError
from adas.records.base import digest
from adas.sandbox.workspaces.folders import (
    EXECUTABLE,
    REGULAR,
    Changes,
    File,
    as_file,
    is_behind_link,
    lay_files,
    list_folder,
    parents,
    read_file,
)
from adas.sandbox.workspaces.tree import Tree
from adas.store.files import write_atomically

Files = dict[str, File | None]


def apply_changes(start: Path, changes: Changes, repo: Path) -> None:
    """All of them or none. Refuses if a file that they touch is not as it was at the start."""
    wanted = {path: as_file(change) for path, change in changes.items()}
    now = {path: read_file(repo, path) for path in wanted}
    stale = [path for path in wanted if now[path] not in (read_file(start, path), wanted[path])]
    if stale := stale or _obstructed(wanted, repo):
        raise AdasError(f"{some(stale)} changed during the run, or was not in the agents' copy.")
    try:
        lay_files(wanted, repo)
    except OSError as error:
        lay_files({path: file for path, file in now.items() if read_file(repo, path) != file}, repo)
        raise AdasError(f"Can't write in {repo}: {error.strerror}.") from error


def require_usable(out: Path, force: bool) -> None:
    if out.exists() and not (out.is_dir() and (force or is_free(out))):
        raise InputError(f"{out} is not an empty folder. Choose another, or pass --force.")


def is_free(out: Path) -> bool:
    """Whether a folder holds nothing of the user's."""
    return not out.exists() or not any(out.iterdir()) or _is_partial(out)


def write_project(tree: Tree, out: Path, only_changes: bool = False) -> tuple[list[str], Path]:
    """Gives the files that were replaced though no agent saw them, and where their copies are."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        if _is_partial(out):
            lay_files(dict.fromkeys(list_folder(out)), out)
            _partial_mark(out).unlink()
        paths = [*tree.changed, *([] if only_changes else tree.paths())]
        wanted = {_through_links(path, out): tree.get(path) for path in paths}
        now = {path: read_file(out, path) for path in wanted}
        unseen = {path: old for path, old in now.items() if old and old != tree.original(path)}
        for path, old in unseen.items():
            if (new := wanted[path]) is None:
                wanted[path] = old
            elif (old.mode, new.mode) == (EXECUTABLE, REGULAR):
                wanted[path] = File(new.data, EXECUTABLE)
        wanted = {path: file for path, file in wanted.items() if file != now[path]}
        if in_the_way := _obstructed(wanted, out):
            raise AdasError(f"A file or a folder is in the way of {some(in_the_way)}.")
        replaced = {path: old for path, old in unseen.items() if path in wanted}
        copies = _kept() / f"replaced-{_name(repr(sorted(replaced.items())).encode())}"
        if replaced:
            copies.mkdir(exist_ok=True)
            lay_files(replaced, copies)
        lay_files(wanted, out)
    except (OSError, ValueError) as error:
        raise AdasError(f"{error}.") from error
    return sorted(replaced), copies


def mark_as_partial(out: Path) -> None:
    """Lets the command that resumes the run replace this folder, if nobody has touched it."""
    _partial_mark(out).write_text(_state(out))


def keep_patch(patch: str) -> Path:
    path = _kept() / f"{_name(patch.encode())}.patch"
    write_atomically(path, patch.encode())
    return path


def some(paths: Iterable[str]) -> str:
    names = sorted(paths)
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")


def _kept() -> Path:
    (folder := user_cache_path("adas") / "kept").mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _name(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _partial_mark(out: Path) -> Path:
    return _kept() / f"partial-{digest(str(out.resolve()))}"


def _is_partial(out: Path) -> bool:
    return _partial_mark(out).exists() and _partial_mark(out).read_text() == _state(out)


def _state(out: Path) -> str:
    return digest({path: (s.st_size, s.st_ctime_ns) for path, s in list_folder(out).items()})


def _through_links(path: str, out: Path) -> str:
    """The user's own links to folders are followed, as long as they stay inside."""
    if not is_behind_link(out, path):
        return path
    folder = (out / path).parent.resolve()
    if not folder.is_relative_to(out.resolve()):
        raise AdasError(f"{path} leads outside it, through a link.")
    return str(folder.relative_to(out.resolve()) / Path(path).name)


def _obstructed(wanted: Files, folder: Path) -> list[str]:
    """The paths that can't be written without removing something that `wanted` doesn't name."""

    def obstacles(path: str) -> list[str]:
        found = [parent for parent in parents(path) if read_file(folder, parent)]
        if not found and not (folder / path).is_symlink() and (folder / path).is_dir():
            return [f"{path}/{inner}" for inner in list_folder(folder / path)]
        return found

    return [path for path, file in wanted.items() if file and set(obstacles(path)) - wanted.keys()]
