"""What a job has used, counted from outside over all of its processes."""

import os
import re
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

import psutil

from adas.sandbox.limits import GB, MB, SLEEP_FACTOR, Limits

TICK_SECONDS = 0.25
WAITING_TICK_SECONDS = 5  # for a design that waits for a model
PAUSE_SECONDS = 30  # past this, a job that was paused while we ran is started again


class Stopped(Exception):
    """The job broke a limit or died. The message completes "The program ..."."""


class Paused(Stopped):
    """Something has kept the job stopped by a signal, perhaps the job itself."""


def overtime(seconds: float) -> str:
    return f"ran for more than {seconds:g} s"


def _newest_pid() -> int:
    return int(Path("/proc/loadavg").read_bytes().split()[-1]) if sys.platform == "linux" else 0


class Descendants:
    """The processes that start under `root` from now on. `root` must adopt orphans.

    Linux hands out ids in order, so only the new ones are looked at, however many others run.
    """

    def __init__(self, root: psutil.Process, only_one: bool = False):
        """With `only_one`, the search ends at the first, which is known to start no others."""
        self.root, self._only_one = root, only_one
        self._known: dict[int, psutil.Process] = {}
        self._since = self._newest = _newest_pid()

    def find(self) -> list[psutil.Process]:
        if not self._newest:  # macOS doesn't tell, nor does gVisor
            with suppress(psutil.Error):
                return self.root.children(recursive=True)
            return []
        self._known = {pid: known for pid, known in self._known.items() if known.is_running()}
        foreign: set[int] = set()  # sessions, each of which is wholly ours or not at all
        for pid in self._new_ids():
            if self._only_one and self._known:
                break
            try:
                session = os.getsid(pid)  # it also fails quickly for an id that is not in use
                if session in foreign or pid in self._known:
                    continue
                process, parent = _process_and_parent(pid)
                if self.root.pid not in (session, parent) and parent not in self._known:
                    foreign.add(session)
                elif pid == process != self.root.pid:  # threads have ids too
                    self._known[pid] = psutil.Process(pid)
            except (OSError, psutil.Error):
                continue
        return [*self._known.values()]

    def _new_ids(self) -> Iterable[int]:
        """Recent process ids. Each comes twice, as a process has its id before it is visible."""
        first, self._since, self._newest = self._since + 1, self._newest, _newest_pid()
        if first <= self._newest + 1:
            return range(first, self._newest + 1)
        end = int(Path("/proc/sys/kernel/pid_max").read_bytes())  # they have wrapped round
        return chain(range(first, end), range(1, self._newest + 1))

    def kill(self) -> None:
        while victims := [process for process in self.find() if _is_alive(process)]:
            for process in victims:
                try:
                    process.kill()
                except psutil.NoSuchProcess:
                    continue
                except psutil.AccessDenied:  # without isolation, one may have changed its user
                    return
            time.sleep(0.001)


class Meter:
    """Enforces a job's limits. Time spent queued for a core, or stopped, is not counted."""

    def __init__(
        self,
        processes: Descendants,
        spent: float,
        limits: Limits,
        seconds: float,
        folders: list[Path],
    ):
        """`spent` is the CPU time that earlier jobs used, and `seconds` is what this one may."""
        self._processes, self._spent = processes, spent
        self._limits, self._seconds, self._folders = limits, seconds, folders
        self._checked = self._next_walk = time.monotonic()
        self._cpu = self._asleep = self._paused = self._awaited = 0.0

    def tick(self, awaited: float, waiting: bool = False) -> None:
        """We have just waited `awaited` seconds for the job. If `waiting`, it waits for us."""
        # Far more than a tick means that we were suspended ourselves.
        self._awaited += 0 if waiting else min(awaited, TICK_SECONDS)
        now = time.monotonic()
        if self._awaited < TICK_SECONDS and now - self._checked < WAITING_TICK_SECONDS:
            return
        self._checked = now
        processes = self._processes.find()
        with suppress(psutil.Error):  # one ended while we counted, so the next tick counts again
            self._check_time(processes)
            self._check_size(processes)
        if now > self._next_walk:
            self._check_disk()
            self._next_walk = now + 20 * (time.monotonic() - now)  # a large folder is walked seldom

    def is_over(self, spent: float) -> bool:
        """Whether a job that has ended used too much CPU, given the root's new total."""
        return spent - self._spent > self._seconds

    def _check_time(self, processes: list[psutil.Process]) -> None:
        # Parents come before children, so that one which is reaped meanwhile is not counted twice.
        cpu = sum(self._processes.root.cpu_times()[2:4]) - self._spent
        states = ""
        with suppress(OSError):  # the job can't start while its supervisor is queued or stopped
            states = _thread_states(self._processes.root)
        for process in processes:
            with suppress(psutil.Error, OSError):
                cpu += sum(process.cpu_times()[:4])
                states += _thread_states(process)
        idle = max(0, self._awaited - max(0, cpu - self._cpu))
        self._cpu, self._awaited = max(cpu, self._cpu), 0
        if "T" in states:
            self._paused += idle
        elif not {"R", "D"} & set(states):  # neither queued for a core nor waiting for the disk
            self._asleep += idle
        if cpu > self._seconds or self._asleep > SLEEP_FACTOR * self._seconds:
            raise Stopped(overtime(self._seconds))
        if self._paused > PAUSE_SECONDS:
            raise Paused(overtime(self._seconds))

    def _check_size(self, processes: list[psutil.Process]) -> None:
        if len(processes) > self._limits.processes:
            raise Stopped(f"started more than {self._limits.processes} processes")
        if sum(process.memory_info().rss for process in processes) > self._limits.memory:
            raise Stopped(f"used more than {self._limits.memory // GB} GB of memory")

    def _check_disk(self) -> None:
        used = 0
        with suppress(OSError, RecursionError):  # files vanish while we count
            for folder, folders, files in chain.from_iterable(map(os.walk, self._folders)):
                used += sum(os.lstat(f"{folder}/{name}").st_size + 4096 for name in folders + files)
                if used > self._limits.disk:
                    raise Stopped(f"wrote more than {self._limits.disk // MB} MB")


def _thread_states(process: psutil.Process) -> str:
    """A letter for each thread, as `ps` shows them. macOS only tells whether it is stopped."""
    if sys.platform != "linux":
        return "T" if process.status() == psutil.STATUS_STOPPED else "S"
    threads = Path(f"/proc/{process.pid}/task").iterdir()
    return "".join(chr((t / "stat").read_bytes().rpartition(b") ")[2][0]) for t in threads)


def _process_and_parent(thread: int) -> tuple[int, int]:
    status = Path(f"/proc/{thread}/status").read_bytes()
    process, parent = map(int, re.findall(rb"\n(?:Tgid|PPid):\t(\d+)", status))
    return process, parent


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except psutil.Error:
        return False
