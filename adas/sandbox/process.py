"""One live sandbox, seen from outside: start a job, exchange messages, hold it to the limits."""

import json
import os
import shutil
import signal
import socket
import stat
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from adas.errors import ServiceError
from adas.sandbox import isolation, limits, machine
from adas.sandbox.channel import Channel, readable
from adas.sandbox.environment import Environment
from adas.sandbox.limits import PATIENCE_SECONDS, REPORT_BYTES, SHARED_JOB
from adas.sandbox.usage import TICK_SECONDS, Descendants, Meter, Paused, Stopped, overtime

# The signals that people and the system end a process with, and a shell's codes for the first two.
SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
KILLED = (*(-number for number in SIGNALS), *(128 + number for number in SIGNALS[:2]))


class SandboxProcess:
    """Runs one job at a time. Jobs work in `folder`, which is its own unless one is given."""

    def __init__(self, kind: str, environment: Environment, root: Path, folder: Path | None):
        self.kind, self.environment = kind, environment
        self._own = TemporaryDirectory(prefix="", dir=root, ignore_cleanup_errors=True)
        self.scratch = Path(self._own.name, "tmp")
        self.folder = folder or Path(self._own.name, "project")
        for path in (self.scratch, self.folder):
            path.mkdir(exist_ok=True)
        self.disturbed = False  # the machine may have ended or hindered the last job
        self._report: dict[str, Any] = {}  # the supervisor's latest
        self.control, self._theirs = socket.socketpair()
        self._supervisor: psutil.Process | None = None
        self._meter: Meter | None = None

    def boot(self, fork: Callable[[socket.socket], None]) -> None:
        """`fork` starts a process at the other end of a socket."""
        with self._theirs:
            fork(self._theirs)
        plan = isolation.plan(self.kind, self.environment, self.folder, self.scratch)
        with suppress(ConnectionError):
            self.control.sendall(json.dumps(plan).encode() + b"\n")
        ready = self._report = self._read_report()
        if "pid" not in ready:
            raise ConnectionError(ready.get("error", "its process ended"))
        try:
            self._supervisor = psutil.Process(ready["pid"])
        except psutil.Error as error:
            raise ConnectionError("its process ended") from error
        self._when_new = self._traces()

    @property
    def is_alive(self) -> bool:
        """Whether the supervisor runs. It is silent between jobs, so input means it exited."""
        return "cpu_seconds" in self._report and not readable([self.control], 0)

    @property
    def exit_code(self) -> int:
        return int(self._report.get("exit_code", -signal.SIGKILL))

    def wipe(self) -> bool:
        """Empty the folder, and say whether the last job has now left no trace."""
        with suppress(OSError, RecursionError):
            for path in self.folder.iterdir():
                shutil.rmtree(path) if stat.S_ISDIR(path.lstat().st_mode) else path.unlink()
            return self._traces() == self._when_new
        return False

    def start(self, job: dict[str, Any], streams: Sequence[int] = ()) -> None:
        """A command comes with its three standard streams, and a design with none."""
        assert self._supervisor
        self.channel = Channel(self.control, self.tick, self._lost_channel)
        allowed = limits.COMMAND if streams else limits.DESIGN
        self._processes, folders = Descendants(self._supervisor), [self.folder, self.scratch]
        self._timeout, self.disturbed, spent = job["timeout"], False, self._report["cpu_seconds"]
        self._meter = Meter(self._processes, spent, allowed, self._timeout, folders)
        with self.channel.theirs as theirs, suppress(ConnectionError):  # the next read notices
            socket.send_fds(self.control, [b"+"], [theirs.fileno(), *streams])
        self.channel.send(job)

    def start_shared(self) -> tuple[socket.socket, Descendants]:
        """Start a lasting child that runs a design for each channel sent through the socket."""
        assert self._supervisor
        children, (inbox, theirs) = Descendants(self._supervisor, True), socket.socketpair()
        with theirs, suppress(ConnectionError):
            socket.send_fds(self.control, [SHARED_JOB], [theirs.fileno()])
        return inbox, children

    def suspect(self, errors: str) -> None:
        self.disturbed |= machine.may_have_caused(errors, self.scratch.parent)

    def tick(self, awaited: float, waiting: bool = False) -> None:
        assert self._meter
        try:
            self._meter.tick(awaited, waiting)
        except Stopped as stop:
            self.finish()
            self.disturbed = isinstance(stop, Paused)
            raise

    def finish(self, by_itself: bool = False) -> None:
        """End the job and all that it started, and keep the supervisor's report."""
        if not (meter := self._meter):
            return
        self._meter = None
        self._end_child(by_itself)
        self.channel.close()
        if "error" in self._report:
            raise ServiceError(f"The sandbox couldn't start a job: {self._report['error']}.")
        if by_itself and meter.is_over(self._report.get("cpu_seconds", 0)):
            raise Stopped(overtime(self._timeout))
        self.disturbed |= self.channel.send_failed or (by_itself and self.exit_code in KILLED)

    def kill(self) -> None:
        """From any thread. The supervisor ends its job and itself."""
        with suppress(OSError):
            self.control.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        with suppress(ServiceError):
            self.finish()
        for connection in (self._theirs, self.control):
            connection.close()
        with suppress(RecursionError):
            self._own.cleanup()

    def _end_child(self, by_itself: bool) -> None:
        if not by_itself:
            with suppress(ConnectionError):
                self.control.sendall(b"-")
        self._report = self._read_report()
        if "left_running" in self._report:
            self._processes.kill()
            self._report = self._read_report()
        if not self._report:
            self._processes.kill()

    def _lost_channel(self) -> None:
        """Finish a job whose channel closed, killing it if it is still running."""
        self.finish(by_itself=bool(readable([self.control], 20 * TICK_SECONDS)))

    def _read_report(self) -> dict[str, Any]:
        """The supervisor's report, or {} if it is gone. Time spent suspended is not counted."""
        for _ in range(int(PATIENCE_SECONDS / TICK_SECONDS)):
            if readable([self.control], TICK_SECONDS):
                with suppress(ConnectionError):
                    return dict(json.loads(self.control.recv(REPORT_BYTES).strip() or "{}"))
                break
        return {}

    def _traces(self) -> list[object]:
        """What a job could leave behind, to compare with a new sandbox's state."""
        return [self.folder.stat().st_mode, self.scratch.stat().st_mode, *os.walk(self.scratch)]
