"""A freshly forked process inside the sandbox, which becomes a command or runs designs."""

import json
import math
import os
import resource
import signal
import socket
import sys
import tempfile
import threading
import time
from contextlib import suppress
from typing import Any, NoReturn

from adas.runtime.pipe import Pipe, run_job
from adas.sandbox import limits


def serve(connection: int, *streams: int) -> None:
    """A command comes with its three standard streams."""
    with socket.socket(fileno=connection) as inbox:
        inbox.set_inheritable(False)
        if streams:
            _become(json.loads(inbox.makefile("rb").readline()), streams)
        threading.stack_size(2**20)  # stacks count as memory, and each waiting call has one
        _limit_resources(limits.DESIGN)
        while (channels := socket.recv_fds(inbox, 1, 1)[1]) and _run_design(channels[0], inbox):
            pass


def _run_design(channel: int, inbox: socket.socket) -> bool:
    """True if this process is as good as new. It then offers itself, with its CPU time so far."""
    pipe = Pipe(socket.socket(fileno=channel))
    job = json.loads(pipe.lines.readline())
    if not (stays := job.pop("shares_process")):
        inbox.close()
    _limit_cpu(job["timeout"], for_good=not stays)
    _discard_output()
    ending = run_job(job, pipe)
    # The second thread listens to the pipe.
    if stays := stays and not ending["done"].get("fault") and threading.active_count() <= 2:
        inbox.sendall(str(time.process_time()).encode())
    with suppress(ConnectionError):  # the host may refuse the answer, and still send the next job
        pipe.send(**ending)
    if stays:
        for thread in {*threading.enumerate()} - {threading.current_thread()}:
            thread.join()
        pipe.lines.close()
        pipe.connection.close()
    return stays


def _become(job: dict[str, Any], streams: tuple[int, ...]) -> NoReturn:
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    _limit_resources(limits.COMMAND)
    _limit_cpu(job["timeout"], for_good=True)
    command = job["command"]
    try:
        os.execvp(command[0], command)
    except (OSError, ValueError) as error:
        reason = OSError(*error.args, command[0]) if isinstance(error, OSError) else error
        os.write(2, f"Can't start the program: {reason}".encode(errors="replace"))
    os._exit(127)


def _limit_resources(allowed: limits.Limits) -> None:
    """These bind each process, even while the host is suspended and can't watch them all."""
    for name, value in [
        # Not the address space, of which Node, Go and Java reserve far more than they use.
        (resource.RLIMIT_DATA, allowed.memory),
        (resource.RLIMIT_FSIZE, allowed.file),
        (resource.RLIMIT_CORE, 0),
    ]:
        with suppress(ValueError):  # already lower, or not offered by this system
            resource.setrlimit(name, (value, value))


def _limit_cpu(seconds: float, for_good: bool) -> None:
    with suppress(ValueError, OverflowError):
        soft = math.ceil(time.process_time() + seconds) + 2
        hard = soft if for_good else resource.getrlimit(resource.RLIMIT_CPU)[1]
        resource.setrlimit(resource.RLIMIT_CPU, (soft, hard))


def _discard_output() -> None:
    """Into a file that nobody reads, whose size limit stops a design that prints without end."""
    output = os.memfd_create("output") if sys.platform == "linux" else _unnamed_file()
    for stream in (1, 2):
        os.dup2(output, stream)
    os.close(output)


def _unnamed_file() -> int:
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())
