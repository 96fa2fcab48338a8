"""Rules out the machine, so that its shortages stop a run and are never scored."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from adas.errors import ServiceError
from adas.sandbox.limits import COMMAND, MB

FULL_DISK = (errno.ENOSPC, errno.EDQUOT)
SHORTAGES = (*FULL_DISK, errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.ENOMEM)
LEAST_DISK, LEAST_FILES, LEAST_MEMORY = MB, 16, 256 * MB


class Shortage(ServiceError):
    """The machine lacks disk, memory, processes or open files."""


def cores() -> int:
    """Those that this process may use, which on a cluster's node are few of the machine's."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def require_disk(folder: Path, output: str = "") -> None:
    """`output` is a job's. If it tells of a full disk, there must be room for all it may write."""
    with shortages_stop_the_run():
        disk = os.statvfs(folder)
    needed = COMMAND.disk if os.strerror(errno.ENOSPC) in output else LEAST_DISK
    no_room = disk.f_blocks and disk.f_bavail * disk.f_frsize < needed
    if no_room or (disk.f_files and disk.f_favail < LEAST_FILES):
        raise _full_disk()


def require_memory() -> None:
    if psutil.virtual_memory().available < LEAST_MEMORY:
        raise Shortage(
            "The machine is out of memory, so a sandbox was killed and nothing was scored. "
            "Free some or lower --max_workers, then run the same command again."
        )


@contextmanager
def shortages_stop_the_run() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in FULL_DISK:
            raise _full_disk() from error
        raise Shortage(f"This machine can't run a sandbox just now: {error}.") from error


def _full_disk() -> Shortage:
    return Shortage(
        "The temporary folder is full, so nothing more can be run or scored. "
        "Make room there or set TMPDIR, then run the same command again."
    )
