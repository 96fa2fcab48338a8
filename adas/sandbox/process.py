"""One live sandbox, seen from outside: start a job, exchange messages, hold it to the limits."""

import json
import os
import select
import shutil
import signal
import socket
import stat
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from adas.errors import ServiceError
from adas.sandbox import isolation, limits, machine
from adas.sandbox.environment import Environment
from adas.sandbox.limits import REPORT_BYTES
from adas.sandbox.usage import TICK_SECONDS, Descendants, Meter, Paused, Stopped, overtime

__all__ = ["SandboxProcess", "Stopped"]

PATIENCE_SECONDS = 120  # for our own processes, which answer at once unless something is wrong
# The signals that people and the system end a process with, and a shell's codes for the first two.
SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
KILLED = (*(-number for number in SIGNALS), *(128 + number for number in SIGNALS[:2]))
DIED = "ended abruptly: it exited, crashed or used too much time or memory"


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
        self.last_line = b""  # from a design
        self._report: dict[str, Any] = {}  # the supervisor's latest
        self.control, self._theirs = socket.socketpair()
        self._supervisor: psutil.Process | None = None
        self._meter: Meter | None = None
        self._inbox: socket.socket | None = None  # of a child that runs designs
        self._sending = threading.Lock()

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
        """Between jobs the supervisor says nothing, so anything to read is its end."""
        return "cpu_seconds" in self._report and not readable([self.control], 0)

    @property
    def exit_code(self) -> int:
        return int(self._report.get("exit_code", -signal.SIGKILL))

    def wipe(self) -> bool:
        """Empty the folder, and say whether the last job has now left no trace."""
        if self._inbox:  # only a design that can't touch files leaves its process running
            return True
        with suppress(OSError, RecursionError):
            for path in self.folder.iterdir():
                shutil.rmtree(path) if stat.S_ISDIR(path.lstat().st_mode) else path.unlink()
            return self._traces() == self._when_new
        return False

    def start(self, job: dict[str, Any], streams: Sequence[int] = ()) -> None:
        """A command comes with its three standard streams, and a design with none."""
        assert self._supervisor
        if self._inbox and not job.get("shares_process"):  # its memory holds earlier trials
            self._end_child(by_itself=False)
        self._channel, theirs = socket.socketpair()
        self._channel.settimeout(PATIENCE_SECONDS)
        allowed = limits.COMMAND if streams else limits.DESIGN
        if not self._inbox:
            self._processes = Descendants(self._supervisor, job.get("shares_process", False))
            self._spent = self._report["cpu_seconds"]
        folders = [self.folder, self.scratch]
        self._meter = Meter(self._processes, self._spent, allowed, job["timeout"], folders)
        self._timeout, self._buffer, self.disturbed = job["timeout"], bytearray(), False
        self.last_line = b""
        with theirs, suppress(ConnectionError):  # its end is noticed at the next read
            if streams:
                socket.send_fds(self.control, [b"+"], [theirs.fileno(), *streams])
            else:
                socket.send_fds(self._inbox or self._fork_for_designs(), [b"+"], [theirs.fileno()])
        self.send(job)

    def send(self, message: dict[str, Any]) -> None:
        with self._sending, suppress(OSError):  # `receive` notices a child that is gone
            try:
                self._channel.sendall(json.dumps(message).encode() + b"\n")
            except TimeoutError:  # half a message is of no use, so the job must start again
                self.disturbed = True
                self._channel.shutdown(socket.SHUT_RDWR)

    def receive(self, waiting: bool = False) -> bytes | None:
        """A design's next line, or None for now. It may sleep freely while it is `waiting`."""
        if b"\n" not in self._buffer:
            started = time.monotonic()
            if ready := readable([self._channel, self.control], TICK_SECONDS):
                self._fill_buffer(self._channel.fileno() in ready)
            self.tick(time.monotonic() - started, waiting)
        if (end := self._buffer.find(b"\n")) < 0:
            return None
        self.last_line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return self.last_line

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
        if by_itself or not self._child_stays():
            self._end_child(by_itself)
        with suppress(OSError):  # wakes any thread that is still sending
            self._channel.shutdown(socket.SHUT_RDWR)
        with self._sending:
            self._channel.close()
        if "error" in self._report:
            raise ServiceError(f"The sandbox couldn't start a job: {self._report['error']}.")
        if by_itself and meter.is_over(self._report.get("cpu_seconds", 0)):
            raise Stopped(overtime(self._timeout))
        self.disturbed |= by_itself and self.exit_code in KILLED

    def kill(self) -> None:
        """From any thread. The supervisor ends its job and itself."""
        with suppress(OSError):
            self.control.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        with suppress(ServiceError):
            self.finish()
        for connection in filter(None, (self._inbox, self._theirs, self.control)):
            connection.close()
        with suppress(RecursionError):
            self._own.cleanup()

    def _fork_for_designs(self) -> socket.socket:
        self._inbox, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self.control, [b"+"], [theirs.fileno()])
        return self._inbox

    def _child_stays(self) -> bool:
        """One that can take another design has said so before it gave its answer."""
        with suppress(OSError, ValueError):
            if self._inbox:
                used = float(self._inbox.recv(64, socket.MSG_DONTWAIT))
                self._spent = self._report["cpu_seconds"] + used
                return True
        return False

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
        if self._inbox:
            self._inbox.close()
            self._inbox = None

    def _fill_buffer(self, has_data: bool) -> None:
        data = b""
        with suppress(ConnectionError):
            data = self._channel.recv(2**18) if has_data else b""
        if not data:
            # A design may have closed the channel and gone on, and then it is we who end it.
            self.finish(by_itself=bool(readable([self.control], 20 * TICK_SECONDS)))
            raise Stopped(DIED)
        self._buffer += data
        if len(self._buffer) > limits.MESSAGE_BYTES:
            raise Stopped(f"sent a prompt or an answer over {limits.MESSAGE_BYTES // limits.MB} MB")

    def _read_report(self) -> dict[str, Any]:
        """Empty if the supervisor is gone. We count ticks, as clocks run on in a suspension."""
        for _ in range(int(PATIENCE_SECONDS / TICK_SECONDS)):
            if readable([self.control], TICK_SECONDS):
                with suppress(ConnectionError):
                    return dict(json.loads(self.control.recv(REPORT_BYTES).strip() or "{}"))
                break
        return {}

    def _traces(self) -> list[object]:
        """The scratch folder is never empty, as it holds the mount points that are under /tmp."""
        return [self.folder.stat().st_mode, self.scratch.stat().st_mode, *os.walk(self.scratch)]


def readable(sockets: Sequence[socket.socket], seconds: float) -> list[int]:
    poll = select.poll()
    for each in sockets:
        poll.register(each, select.POLLIN)
    return [descriptor for descriptor, _ in poll.poll(seconds * 1000)]
