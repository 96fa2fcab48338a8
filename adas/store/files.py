"""Reading users' files with clear refusals, and writing ours whole or not at all."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from adas.errors import AdasError, InputError

MAX_FILE_BYTES = 256 * 2**20


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def write_atomically(path: Path, data: bytes | Iterable[bytes]) -> None:
    """A large file may come in pieces, so that it is never whole in memory."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.writelines([data] if isinstance(data, bytes) else data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise AdasError(f"Can't write {path}: {error.strerror}.") from error


class Busy(AdasError):
    """Another run holds the lock."""


@contextmanager
def locked(path: Path, patience: float = 0.2) -> Iterator[None]:
    """Lock the run at `path` for writing. It waits briefly, as `is_locked` may hold the lock."""
    lock = FileLock(path.with_name(f"{path.name}.lock"), timeout=patience)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise Busy(f"Another run is using {path}. Wait for it, or stop it.") from error
    except OSError as error:
        raise InputError(f"Can't write in {path.parent}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()


def is_locked(path: Path) -> bool:
    try:
        with locked(path, patience=0):
            return False
    except AdasError as error:
        return isinstance(error, Busy)


def explain(error: ValidationError) -> str:
    """The first thing wrong, in a few words."""
    first = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
