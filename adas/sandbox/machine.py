"""Detects a lack of disk, memory or processes, which stops a run and is never scored."""

import errno
import os
import re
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
NO_SPACE = "No space left on device|Disk quota exceeded"
# What shells and Python print if a process was killed, or the machine refused it something.
SUSPICIOUS = re.compile(
    r"^Killed$|: line \d+: +\d+ Killed\b|died with <Signals.SIGKILL|fork: .{0,7}Resource temp"
    rf"|can't start new thread|Cannot allocate memory|open files in system|{NO_SPACE}",
    re.MULTILINE,
)


class Shortage(ServiceError):
    """The machine lacks disk, memory, processes or open files."""


def cores() -> int:
    """The cores that this process may use, which on a cluster's node may be only a few."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def may_have_caused(errors: str, folder: Path) -> bool:
    """Whether a job's errors could be the machine's. If it is still short, the run stops."""
    if not SUSPICIOUS.search(errors := errors[-20_000:]):
        return False
    if re.search(NO_SPACE, errors):
        require_disk(folder, COMMAND.disk)  # all that a job may write
    return True


def require_disk(folder: Path, needed: int = LEAST_DISK) -> None:
    with shortages_stop_the_run():
        disk = os.statvfs(folder)
    no_space = disk.f_blocks and disk.f_bavail * disk.f_frsize < needed
    if no_space or (disk.f_files and disk.f_favail < LEAST_FILES):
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
        "Free some space there or set TMPDIR, then run the same command again."
    )
