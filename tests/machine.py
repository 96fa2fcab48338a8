"""Ways to disturb processes that a test has started: kills, pauses, load and full disks."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from adas.sandbox import isolation

ISOLATIONS = isolation.candidates("auto")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def descendants(marker="", root=None):
    """Those of `root`, by default this process, that have `marker` in their command line."""
    found = []
    with suppress(psutil.Error):
        for process in psutil.Process(root).children(recursive=True):
            with suppress(psutil.Error):
                if process.status() != "zombie" and marker in " ".join(process.cmdline()):
                    found.append(process)
    return found


def wait_for(condition):
    for _ in range(6000):
        if value := condition():
            return value
        time.sleep(0.02)
    raise AssertionError("it never happened")


def send(number, processes):
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)


@contextmanager
def killing(find, times=1, number=signal.SIGKILL):
    """Signals what `find` gives, so many times. Yields the list of rounds so far."""
    rounds, over = [], threading.Event()

    def watch():
        while len(rounds) < times and not over.wait(0.03):
            if victims := [p for p in find() if not any(p in earlier for earlier in rounds)]:
                rounds.append(victims)
                send(number, victims)

    (thread := threading.Thread(target=watch)).start()
    try:
        yield rounds
    finally:
        over.set()
        thread.join()


@contextmanager
def suspended(processes):
    send(signal.SIGSTOP, processes)
    try:
        yield
    finally:
        send(signal.SIGCONT, processes)


@contextmanager
def busy_core(count=7):
    """Yields the core. Each process has its own session, as Linux may share time by session."""
    core = min(os.sched_getaffinity(0))
    spin = ["sh", "-c", "while kill -0 $PPID; do :; done"]
    spinners = [subprocess.Popen(spin, start_new_session=True) for _ in range(count)]
    try:
        for spinner in spinners:
            os.sched_setaffinity(spinner.pid, {core})
        yield core
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


class SmallDisk:
    """A file system at `path`, seen by commands that start with `prefix`, and by us at `view`."""

    def __init__(self, path, megabytes=64):
        path.mkdir()
        mount = f'mount -t tmpfs -o size={megabytes}m tmpfs "$0" && echo && exec cat'
        command = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", mount, path]
        try:
            self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except FileNotFoundError:
            pytest.skip("needs unshare")
        if not self._holder.stdout.readline():
            pytest.skip("this machine allows no private mounts")
        pid = self._holder.pid
        self.path, self.view = path, Path(f"/proc/{pid}/root{path}")
        self.prefix = ["nsenter", f"-t{pid}", "-U", "-m", "--preserve-credentials"]
        self.prefix.append(f"--wdns={path.parent}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._holder.communicate()

    def fill(self, leave=0):
        with (self.view / "filler").open("ab", buffering=0) as file:
            with suppress(OSError):
                while file.write(bytes(2**20)):
                    pass
            file.truncate(max(0, file.tell() - leave))

    def free(self):
        (self.view / "filler").unlink()
