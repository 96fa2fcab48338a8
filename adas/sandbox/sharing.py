"""Runs the trials of self-contained designs as threads of one sandboxed process.

That costs a fraction of a process each. It never decides a score by its limits: at any trouble the
process is ended, and each of its trials starts again in a process of its own, from the journal.
"""

import re
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil

from adas.sandbox import limits
from adas.sandbox.channel import Channel
from adas.sandbox.process import SandboxProcess
from adas.sandbox.reuse import is_self_contained
from adas.sandbox.usage import TICK_SECONDS, Stopped

T = TypeVar("T")
CPU_SECONDS = 1  # a design that computes for longer would hold up the others
# Past this, a trial may have been refused memory that others held, and have caught the error.
MEMORY = limits.SHARED.memory // 2
SILENT_TICKS = 120


class SharedProcess:
    """`start` gives a new sandbox, and `discard` closes one."""

    def __init__(
        self, start: Callable[[], SandboxProcess], discard: Callable[[SandboxProcess], None]
    ):
        self._start, self._discard = start, discard
        self._current: _Server | None = None
        self._too_heavy: set[str] = set()  # designs, by their code
        self._lock = threading.Lock()

    def suits(self, job: dict[str, Any]) -> bool:
        """Whether the job may share the process. Domain helpers and dry runs need their own."""
        plain = not (job["helpers"] or job["watch"] or job["code"] in self._too_heavy)
        return plain and is_self_contained(job["code"])

    def run(self, job: dict[str, Any], talk: Callable[[Channel], T]) -> T | None:
        """None if the trial needs a process of its own."""
        with self._lock:
            if not self._current or self._current.is_over:
                self._current = _Server(self._start())
            server = self._current
            server.trials += 1
        trial = None
        try:
            trial = _Trial(server, job)
            return trial.run(talk)
        finally:
            if trial and trial.too_heavy:
                self._too_heavy.add(job["code"])
            with self._lock:
                server.trials -= 1
                is_unused = server.is_over and not server.trials
            if is_unused:
                server.inbox.close()
                self._discard(server.process)

    def close(self) -> None:
        """End the process. If it still has trials, the last of them closes it."""
        with self._lock:
            if not (server := self._current) or server.is_over:
                return
            server.end()
            if not server.trials:
                server.inbox.close()
                server.process.close()


class _Server:
    def __init__(self, process: SandboxProcess):
        self.process, self.trials, self.is_over = process, 0, False
        self.inbox, self._children = process.start_shared()
        self._found: list[psutil.Process] = []
        self._lock = threading.Lock()

    def cpu_seconds(self) -> float:
        with suppress(psutil.Error, IndexError):
            return sum(self._child().cpu_times()[:2])
        return 0

    def peak_memory(self) -> int:
        """Zero if the process has ended."""
        with suppress(psutil.Error, IndexError, OSError):
            return _peak_memory(self._child())
        return 0

    def _child(self) -> psutil.Process:
        with self._lock:
            self._found = self._found or self._children.find()
            return self._found[0]

    def end(self) -> None:
        self.is_over = True
        self.process.kill()


class _Trial:
    def __init__(self, server: _Server, job: dict[str, Any]):
        self._server, self._job = server, job
        self._channel = Channel(server.process.control, self._tick, lambda: None)
        self._awaited = self._used = self._cpu = 0.0
        self._ticks = 0
        self.too_heavy = False

    def run(self, talk: Callable[[Channel], T]) -> T | None:
        finished = False
        try:
            with self._channel.theirs as theirs, suppress(ConnectionError):
                socket.send_fds(self._server.inbox, [b"+"], [theirs.fileno()])
            self._channel.send(self._job)
            result = talk(self._channel)
            peak = self._server.peak_memory()
            self.too_heavy |= peak > MEMORY
            finished = self._channel.last_line.startswith(b'{"done"') and 0 < peak <= MEMORY
        finally:
            self._channel.close()
            if not finished:
                self._server.end()  # the only way to stop its thread
        return result if finished else None

    def _tick(self, awaited: float, waiting: bool) -> None:
        """The CPU time is the whole process's, so it is counted only while we wait for this one."""
        self._awaited += 0 if waiting else min(awaited, TICK_SECONDS)
        if self._awaited < TICK_SECONDS:
            return
        before, self._cpu = self._cpu, self._server.cpu_seconds()
        self._used += min(self._cpu - before, self._awaited)
        self._awaited, self._ticks = 0, self._ticks + 1
        self.too_heavy = self._used > min(CPU_SECONDS, self._job["timeout"])
        if self.too_heavy or self._ticks > SILENT_TICKS:
            raise Stopped


def _peak_memory(process: psutil.Process) -> int:
    """Peak virtual memory on Linux, whose limit counts untouched pages; elsewhere current use."""
    with suppress(FileNotFoundError):
        if peak := re.search(rb"VmPeak:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_bytes()):
            return int(peak[1]) * 1024
    return int(process.memory_info().rss)
