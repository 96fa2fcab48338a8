"""One live sandbox, seen from outside: start a job, exchange messages, enforce the limits."""

import json
import os
import re
import select
import signal
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from adas.errors import ServiceError
from adas.sandbox import isolation, limits

TICK_SECONDS = 0.25
IDLE_INSPECTION_SECONDS = 5
START_SECONDS = 60


class Stopped(Exception):
    """The job broke a limit or died. That is its own fault, not the sandbox's."""


class SandboxProcess:
    """Runs one job at a time, and is reused only after a job that left nothing behind."""

    def __init__(self, kind: str, library: Path, readable: list[Path]):
        self._folder = tempfile.TemporaryDirectory(prefix="adas-", ignore_cleanup_errors=True)
        self._home = Path(self._folder.name).resolve()
        self._control, theirs = socket.socketpair()
        self._control.settimeout(START_SECONDS)
        self._sending = threading.Lock()
        with theirs, tempfile.TemporaryFile() as complaints:
            try:
                self._process = psutil.Popen(
                    isolation.command(kind, readable, self._home),
                    env=isolation.environment(kind, library, self._home),
                    cwd=self._home,
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=complaints,
                    start_new_session=True,
                )
                theirs.close()
                if self._control.recv(16) != b"ready":
                    self._process.wait()
                    complaints.seek(0)
                    raise OSError(complaints.read().decode(errors="replace").strip()[-300:])
            except OSError as error:
                self._control.close()
                self._folder.cleanup()
                raise ServiceError(f"The {kind} sandbox didn't start: {error}") from error

    def start(self, job: dict[str, Any], grace: float) -> None:
        self._channel, theirs = socket.socketpair()
        self._channel.settimeout(START_SECONDS)
        self._buffer = bytearray()
        self._inspected = time.monotonic()
        self._seconds_left: float = START_SECONDS
        self._timeout = job["timeout"]
        try:
            with theirs:
                socket.send_fds(
                    self._control, [_likely_imports(job.get("code", ""))], [theirs.fileno()]
                )
            self.send(job)
            while self.receive() is None:
                pass
        except (OSError, Stopped) as error:
            raise ServiceError(f"The sandbox couldn't start a job: {error}") from error
        self._seconds_left = self._timeout + grace

    def send(self, message: dict[str, Any]) -> None:
        with self._sending, suppress(OSError):  # `receive` notices a child that is gone
            self._channel.sendall(json.dumps(message).encode() + b"\n")

    def receive(self, waiting: bool = False) -> bytes | None:
        """The next line, or None for now. The job's clock stands still while it is `waiting`."""
        if b"\n" not in self._buffer:
            started = time.monotonic()
            self._fill_buffer()
            now = time.monotonic()
            self._seconds_left -= 0 if waiting else now - started
            if self._seconds_left < 0:
                raise Stopped(f"ran for more than {self._timeout:g} s")
            if now - self._inspected > (IDLE_INSPECTION_SECONDS if waiting else TICK_SECONDS):
                self._inspect()
                self._inspected = now
        if (end := self._buffer.find(b"\n")) < 0:
            return None
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return line

    def finish(self) -> bool:
        """End the job, and say whether the cell is fit for another."""
        self._channel.close()
        try:
            self._control.sendall(b"-")
            return self._control.recv(16) == b"clean" and not any(self._home.iterdir())
        except OSError:
            return False

    def close(self) -> None:
        with suppress(psutil.Error):
            # The zygote goes last, since it is what keeps orphans in the tree.
            while victims := [p for p in self._process.children(recursive=True) if _alive(p)]:
                for process in victims:
                    with suppress(psutil.Error):
                        process.kill()
        with suppress(OSError):
            if self._process.returncode is None:
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._control.close()
        with suppress(RecursionError):
            self._folder.cleanup()

    def _fill_buffer(self) -> None:
        poll = select.poll()
        poll.register(self._channel, select.POLLIN)
        if not poll.poll(TICK_SECONDS * 1000):
            return
        data = b""
        with suppress(ConnectionError):
            data = self._channel.recv(2**18)
        if not data:
            raise Stopped("ended abruptly: it exited, crashed or used too much time or memory")
        self._buffer += data
        if len(self._buffer) > limits.MESSAGE_BYTES:
            raise Stopped(f"sent a prompt or an answer over {limits.MESSAGE_BYTES // 2**20} MB")

    def _inspect(self) -> None:
        """Resource limits bind each process and file; these bind them all together."""
        with suppress(psutil.Error, OSError, RecursionError):  # things vanish while we count
            processes = self._process.children(recursive=True)
            if len(processes) > limits.PROCESSES:
                raise Stopped(f"started more than {limits.PROCESSES} processes")
            if sum(process.memory_info().rss for process in processes) > limits.MEMORY_BYTES:
                raise Stopped(f"used more than {limits.MEMORY_BYTES // 2**30} GB of memory")
            used = 0
            for folder, folders, files in os.walk(self._home):
                used += sum(Path(folder, n).lstat().st_size + 4096 for n in folders + files)
                if used > limits.DISK_BYTES:
                    raise Stopped(f"wrote more than {limits.DISK_BYTES // 2**20} MB")


def _likely_imports(code: str) -> bytes:
    signs = {"numpy": r"numpy|\bnp\.", "pydantic": r"pydantic|[(=]\s*\{\s*['\"]"}
    return " ".join(["+", *(name for name in signs if re.search(signs[name], code))]).encode()


def _alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
