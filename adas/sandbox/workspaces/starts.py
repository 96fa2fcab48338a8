"""A task's starting files, kept once in the user's cache under a digest of their content."""

import hashlib
import os
import shutil
import tempfile
import threading
import time
import weakref
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from adas.errors import InputError
from adas.records.tasks import Task
from adas.sandbox.workspaces.folders import File, is_inside, lay_files, parents
from adas.sandbox.workspaces.repositories import read_commit, read_working_tree

UNUSED_SECONDS = 7 * 24 * 3600  # after which a start is removed

_folders: dict[int, Path] = {}  # by the id of a live task
_lock = threading.Lock()


def start_folder(task: Task) -> Path:
    """The task's starting files, for reading only. Later changes to its repository don't show."""
    with _lock:
        if id(task) not in _folders or not _folders[id(task)].exists():
            _folders[id(task)] = _keep(_starting_files(task))
            weakref.finalize(task, _folders.pop, id(task), None)
        return _folders[id(task)]


def _starting_files(task: Task) -> dict[str, File]:
    files = {}
    if task.repo:
        repo = Path(task.repo).expanduser()
        if not repo.is_dir():
            raise InputError(f"The repository {task.repo} is not a folder on this machine.")
        files = read_commit(repo, task.commit) if task.commit else read_working_tree(repo)
    elif task.commit:
        raise InputError(f"Task {task.id} has a commit and no repo.")
    for name, text in task.start.items():
        path = name.removeprefix("./")
        if not is_inside(path) or path.endswith("/"):
            raise InputError(f"Task {task.id} starts with {name!r}, not a file inside the project.")
        files[path] = File(text.encode(errors="replace"))
    if task.start and (both := files.keys() & {p for path in files for p in parents(path)}):
        raise InputError(f"Task {task.id} starts with a file and a folder called {min(both)}.")
    return files


def _keep(files: dict[str, File]) -> Path:
    digest = hashlib.sha256()
    for path, file in sorted(files.items()):
        digest.update(f"{path}\0{file.mode} {len(file.data)}\0".encode() + file.data)
    starts = user_cache_path("adas") / "starts"
    folder = starts / digest.hexdigest()[:24]
    if folder.exists():
        os.utime(folder)
        return folder
    starts.mkdir(mode=0o700, parents=True, exist_ok=True)
    _remove_unused(starts)
    draft = Path(tempfile.mkdtemp(dir=starts))
    try:
        lay_files(files, draft)
        draft.rename(folder)
    except OSError:
        if not folder.exists():  # or else another process made it first
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder


def _remove_unused(starts: Path) -> None:
    for folder in starts.iterdir():
        with suppress(OSError):  # another process may be removing it
            if folder.stat().st_mtime < time.time() - UNUSED_SECONDS:
                # Renamed first, so that a kill leaves no half of a start under its digest.
                shutil.rmtree(folder.rename(folder.with_suffix(".old")))
