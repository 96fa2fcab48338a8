"""The host's side of the fork server: starts it on first use, and again if it was killed."""

import socket
import subprocess
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from adas.sandbox.environment import Environment
from adas.sandbox.isolation import python_variables
from adas.sandbox.limits import REPORT_BYTES


class ForkServer:
    def __init__(self, environment: Environment, root: Path):
        """`root` holds every sandbox's files. The fork server removes it when the host is gone."""
        self._environment, self._root = environment, root
        self._process: subprocess.Popen[bytes] | None = None
        self._socket: socket.socket
        self._lock = threading.Lock()

    def fork(self, modules: Iterable[str], control: socket.socket) -> None:
        """If the fork server has died unnoticed, `control` is simply closed."""
        with self._lock:
            if not self._process or self._process.poll() is not None:
                self._start()
            request = " ".join(modules).encode().ljust(REPORT_BYTES)
            with suppress(ConnectionError):
                socket.send_fds(self._socket, [request], [control.fileno()])

    @property
    def complaint(self) -> str:
        """The end of the fork server's error output."""
        with suppress(OSError):
            return (self._root / "fork_server.log").read_text(errors="replace").strip()[-300:]
        return ""

    def close(self) -> None:
        with self._lock:
            if self._process:
                self._socket.close()
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(10)
                self._process.kill()
                self._process.wait()

    def _start(self) -> None:
        if self._process:
            self._socket.close()
        self._socket, theirs = socket.socketpair()
        with theirs, (self._root / "fork_server.log").open("wb") as log:
            self._process = subprocess.Popen(
                [self._environment.python, "-P", "-m", "adas.sandbox.fork_server", self._root],
                env=python_variables(self._environment),
                cwd="/",
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
            )
