"""One job, in a freshly forked process inside the sandbox."""

import json
import math
import os
import resource
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import asdict

from adas.runtime.pipe import Pipe, run_job
from adas.sandbox import limits
from adas.sandbox.program import Program, execute


def serve(connection: socket.socket) -> None:
    pipe = Pipe(connection)
    job = json.loads(pipe.lines.readline())
    _limit_resources(job["timeout"])
    pipe.send(started=True)
    pipe.send(**(run_job(job, pipe) if "code" in job else asdict(execute(Program(**job)))))


def _limit_resources(seconds: float) -> None:
    for name, value in [
        (resource.RLIMIT_AS, limits.MEMORY_BYTES),
        (resource.RLIMIT_FSIZE, limits.FILE_BYTES),
        (resource.RLIMIT_CPU, math.ceil(seconds) + 2),
        (resource.RLIMIT_CORE, 0),
    ]:
        with suppress(ValueError):  # already lower, or not offered by this system
            resource.setrlimit(name, (value, value))
    threading.stack_size(2**20)  # stacks count as memory, and each waiting call has one
    with tempfile.TemporaryFile() as output:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(output.fileno(), stream.fileno())
