"""The first process of a sandbox. It forks a child for each job, and never reads the job.

The host sends a byte with the job's descriptors to start one, and a bare byte to end it. Every
job ends with a report, in JSON, with its exit code and the CPU time of all jobs so far.
"""

import json
import os
import select
import signal
import socket
import tempfile
from collections.abc import Callable
from contextlib import suppress

from adas.sandbox.child import serve
from adas.sandbox.confine import confine
from adas.sandbox.limits import REPORT_BYTES


def supervise(control: socket.socket) -> None:
    def report(**facts: object) -> None:
        control.sendall(json.dumps(facts).encode().ljust(REPORT_BYTES))

    try:
        os.setsid()
        with control.makefile("rb") as lines:
            pid = confine(json.loads(lines.readline()))
    except Exception as error:
        return report(error=str(error)[-150:])
    tempfile.tempdir = os.environ["TMPDIR"]
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # process 1 gets only the signals that it handles
    signal.signal(signal.SIGCHLD, lambda *_: None)
    exits, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    report(pid=pid, cpu_seconds=sum(os.times()[2:4]))
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, 1, 4)
        if not message:
            return None
        if not descriptors:  # the job had ended by itself
            continue
        try:
            child = os.fork()
        except OSError as error:
            return report(error=str(error))
        if not child:
            try:
                signal.set_wakeup_fd(-1)
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                for descriptor in (control.detach(), exits, wakeup):
                    os.close(descriptor)
                os.setpgid(0, 0)
                serve(message, *descriptors)
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)
        exit_code = os.waitstatus_to_exitcode(_wait_for(child, control, exits))
        _end_leftovers(child, lambda: report(left_running=True))
        report(exit_code=exit_code, cpu_seconds=sum(os.times()[2:4]))


def _wait_for(child: int, control: socket.socket, exits: int) -> int:
    """The child's status, once it has exited or the host has asked for it to be killed."""
    while exits in select.select([control.fileno(), exits], [], [])[0]:
        os.read(exits, 4096)
        if (status := _reap().get(child)) is not None:
            return status
    os.kill(child, signal.SIGKILL)
    return os.waitpid(child, 0)[1]


def _end_leftovers(child: int, ask_host: Callable[[], None]) -> None:
    with suppress(OSError):
        os.killpg(child, signal.SIGKILL)
        while True:
            os.waitpid(-child, 0)
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
        if os.getpid() == 1:  # in a namespace of our own, so this reaches nothing else
            os.kill(-1, signal.SIGKILL)
        else:  # they have left the job's group, and only the host can find them
            ask_host()
        while True:
            os.wait()


def _reap() -> dict[int, int]:
    """The status of each child that has ended, adopted orphans included."""
    statuses = {}
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            statuses[ended[0]] = ended[1]
    return statuses
