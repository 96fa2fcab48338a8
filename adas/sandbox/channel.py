"""The host's end of a job's socket, which carries lines of JSON."""

import json
import select
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from adas.sandbox.limits import MB, MESSAGE_BYTES, PATIENCE_SECONDS
from adas.sandbox.usage import TICK_SECONDS, Stopped

LONGEST_WAIT_SECONDS = 2
DIED = "ended abruptly: it exited, crashed or used too much time or memory"


class Channel:
    """`control` becomes readable when the job's process ends, and `ended` is then called.

    `tick` is told of each wait, and whether the job was waiting for us. It may raise Stopped.
    """

    def __init__(
        self, control: socket.socket, tick: Callable[[float, bool], None], ended: Callable[[], None]
    ):
        self._control, self._tick, self._ended = control, tick, ended
        self._socket, self.theirs = socket.socketpair()
        self._socket.settimeout(PATIENCE_SECONDS)
        self._buffer = bytearray()
        self._heard = time.monotonic()
        self._sending = threading.Lock()
        self.last_line = b""
        self.send_failed = False  # half a message is of no use, so the job must start again

    def send(self, message: dict[str, Any]) -> None:
        with self._sending, suppress(OSError):  # `receive` notices a child that is gone
            try:
                self._socket.sendall(json.dumps(message).encode() + b"\n")
            except TimeoutError:
                self.send_failed = True
                self._socket.shutdown(socket.SHUT_RDWR)

    def receive(self, waiting: bool = False) -> bytes | None:
        """The next line, or None if none came. `waiting` says that the design waits for us."""
        if b"\n" not in self._buffer:
            started = time.monotonic()
            # A model may take minutes, so the longer it has taken, the less often we wake.
            patience = min((started - self._heard) / 2, LONGEST_WAIT_SECONDS) if waiting else 0
            if ready := readable([self._socket, self._control], max(patience, TICK_SECONDS)):
                self._heard = time.monotonic()
                self._fill_buffer(self._socket.fileno() in ready)
            self._tick(time.monotonic() - started, waiting)
        if (end := self._buffer.find(b"\n")) < 0:
            return None
        self.last_line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return self.last_line

    def close(self) -> None:
        with suppress(OSError):  # wakes any thread that is still sending
            self._socket.shutdown(socket.SHUT_RDWR)
        with self._sending:
            self._socket.close()

    def _fill_buffer(self, has_data: bool) -> None:
        data = b""
        with suppress(ConnectionError):
            data = self._socket.recv(2**16) if has_data else b""
        if not data:
            self._ended()
            raise Stopped(DIED)
        self._buffer += data
        if len(self._buffer) > MESSAGE_BYTES:
            raise Stopped(f"sent a prompt or an answer over {MESSAGE_BYTES // MB} MB")


def readable(sockets: Sequence[socket.socket], seconds: float) -> list[int]:
    poll = select.poll()
    for each in sockets:
        poll.register(each, select.POLLIN)
    return [descriptor for descriptor, _ in poll.poll(seconds * 1000)]
