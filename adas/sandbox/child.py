"""A freshly forked process inside the sandbox, which runs a command or designs."""

import json
import math
import os
import re
import resource
import signal
import socket
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NoReturn

from adas.runtime.pipe import Pipe, run_job
from adas.sandbox import limits
from adas.sandbox.limits import SHARED_JOB

# Python 3.11 can raise SystemError when two threads parse code at once.
MAY_COME_FROM_OTHERS = re.compile("MemoryError|SystemError|start new thread")


def serve(kind: bytes, connection: int, *streams: int) -> None:
    """A command comes with its three standard streams."""
    channel = socket.socket(fileno=connection)
    channel.set_inheritable(False)
    if streams:
        _become(json.loads(channel.makefile("rb").readline()), streams)
    threading.stack_size(2**20)  # stacks count as memory, and each waiting call has one
    if kind == SHARED_JOB:
        _serve_many(channel)
        return
    pipe = Pipe(channel)
    job = json.loads(pipe.lines.readline())
    _limit_resources(limits.DESIGN)
    _limit_cpu(job["timeout"])
    _discard_output()
    pipe.send(**run_job(job, pipe))


def _serve_many(inbox: socket.socket) -> None:
    _limit_resources(limits.SHARED)
    os.dup2(1, 2)  # the null device
    threads = ThreadPoolExecutor(2 * limits.MOST_SANDBOXES)
    while channels := socket.recv_fds(inbox, 1, 1)[1]:
        threads.submit(_run_beside_others, channels[0])


def _run_beside_others(descriptor: int) -> None:
    """Run a design as a thread.

    If sharing the process may have changed the result, nothing is sent, and the host runs it again
    in a process of its own.
    """
    with socket.socket(fileno=descriptor) as channel:
        pipe = Pipe(channel)
        try:
            job, started = json.loads(pipe.lines.readline()), time.thread_time()
            ending = run_job(job, pipe)
            in_time = time.thread_time() - started < job["timeout"] / 2
            faults = [ending["done"].get(name) for name in ("fault", "loop_fault")]
            if in_time and not MAY_COME_FROM_OTHERS.search(str(faults)):
                pipe.send(**ending)
        finally:
            with suppress(OSError):
                channel.shutdown(socket.SHUT_RDWR)
            pipe.lines.close()


def _become(job: dict[str, Any], streams: tuple[int, ...]) -> NoReturn:
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    _limit_resources(limits.COMMAND)
    _limit_cpu(job["timeout"])
    command = job["command"]
    try:
        os.execvp(command[0], command)
    except (OSError, ValueError) as error:
        reason = OSError(*error.args, command[0]) if isinstance(error, OSError) else error
        os.write(2, f"Can't start the program: {reason}".encode(errors="replace"))
    os._exit(127)


def _limit_resources(allowed: limits.Limits) -> None:
    """Set per-process limits, which hold even while the host is suspended and can't watch."""
    for name, value in [
        # Not the address space, of which Node, Go and Java reserve far more than they use.
        (resource.RLIMIT_DATA, allowed.memory),
        (resource.RLIMIT_FSIZE, allowed.file),
        (resource.RLIMIT_CORE, 0),
    ]:
        with suppress(ValueError):  # already lower, or not offered by this system
            resource.setrlimit(name, (value, value))


def _limit_cpu(seconds: float) -> None:
    with suppress(ValueError, OverflowError):
        resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(seconds) + 2,) * 2)


def _discard_output() -> None:
    """Send output to an unread file, whose size limit stops a design that prints without end."""
    output = os.memfd_create("output") if sys.platform == "linux" else _unnamed_file()
    for stream in (1, 2):
        os.dup2(output, stream)
    os.close(output)


def _unnamed_file() -> int:
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())
