"""One job, a design or a command, in a freshly forked process inside the sandbox."""

import json
import math
import os
import resource
import signal
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from typing import Any, NoReturn

from adas.runtime.pipe import Pipe, run_job
from adas.sandbox import limits


def serve(channel: int, *streams: int) -> None:
    pipe = Pipe(socket.socket(fileno=channel))
    job = json.loads(pipe.lines.readline())
    if streams:
        os.set_inheritable(channel, False)
        _become(job, streams)
    _limit_resources(limits.DESIGN, job["timeout"])
    threading.stack_size(2**20)  # stacks count as memory, and each waiting call has one
    _discard_output()
    pipe.send(**run_job(job, pipe))


def _become(job: dict[str, Any], streams: tuple[int, ...]) -> NoReturn:
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    _limit_resources(limits.COMMAND, job["timeout"])
    command = job["command"]
    try:
        os.execvp(command[0], command)
    except (OSError, ValueError) as error:
        reason = OSError(*error.args, command[0]) if isinstance(error, OSError) else error
        os.write(2, f"Can't start the program: {reason}".encode(errors="replace"))
    os._exit(127)


def _limit_resources(allowed: limits.Limits, seconds: float) -> None:
    """These bind each process, even while the host is suspended and can't watch them all."""
    for name, value in [
        # Not the address space, of which Node, Go and Java reserve far more than they use.
        (resource.RLIMIT_DATA, allowed.memory),
        (resource.RLIMIT_FSIZE, allowed.file),
        (resource.RLIMIT_CPU, math.ceil(seconds) + 2),
        (resource.RLIMIT_CORE, 0),
    ]:
        with suppress(ValueError, OverflowError):  # already lower, or not offered by this system
            resource.setrlimit(name, (value, value))


def _discard_output() -> None:
    """Into a file that nobody reads, whose size limit stops a design that prints without end."""
    output = os.memfd_create("output") if sys.platform == "linux" else _unnamed_file()
    for stream in (1, 2):
        os.dup2(output, stream)


def _unnamed_file() -> int:
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())
