"""Each isolation, and ways to disturb a test's own processes: kills, pauses, load, full disks."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from adas.errors import ServiceError
from adas.sandbox import isolation
from adas.sandbox.pool import Sandbox

ISOLATIONS = isolation.candidates("auto")
BARE = "landlock without namespaces"  # as in most containers
CONFINEMENTS = ISOLATIONS + [BARE] * ("landlock" in ISOLATIONS)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@contextmanager
def confined_by(name):
    """A sandbox under that isolation, started while a key is set. It skips if there is none."""
    real = isolation.plan

    def plan(kind, environment, folder, scratch):
        made = real(kind, environment, folder, scratch)
        if opened.bare and "root" in made and folder.is_relative_to(opened._pool.root):
            made["root"] = "/dev/null/unusable"
        return made

    with pytest.MonkeyPatch.context() as patch, Sandbox(name.split()[0]) as opened:
        patch.setenv("OPENAI_API_KEY", "sk-secret")
        patch.setattr(isolation, "plan", plan)
        opened.bare = name == BARE
        try:
            assert opened.isolation == opened.wanted
        except ServiceError as error:
            pytest.skip(str(error))
        with opened.shell() as shell:
            opened.bare |= shell.run("test $TMPDIR = /tmp").exit_code != 0
        yield opened


def descendants(marker="", root=None):
    """Those of `root`, by default this process, that have `marker` in their command line."""
    found = []
    with suppress(psutil.Error):
        for process in psutil.Process(root).children(recursive=True):
            with suppress(psutil.Error):
                if process.status() != "zombie" and marker in " ".join(process.cmdline()):
                    found.append(process)
    return found


def is_alive(process):
    try:
        return process.is_running() and process.status() != "zombie"
    except psutil.NoSuchProcess:
        return False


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
def signalling(find, numbers):
    """Each time that `find` gives new processes, they get the next signal. Yields those rounds."""
    rounds, over = [], threading.Event()

    def watch():
        while len(rounds) < len(numbers) and not over.wait(0.03):
            if victims := [p for p in find() if not any(p in earlier for earlier in rounds)]:
                rounds.append(victims)
                send(numbers[len(rounds) - 1], victims)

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
    """A file system of 48 MB at `path`, seen only by commands that start with `prefix`."""

    def __init__(self, path):
        path.mkdir()
        mount = 'mount -t tmpfs -o size=48m tmpfs "$0" && echo && exec cat'
        command = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", mount, path]
        try:
            self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except FileNotFoundError:
            pytest.skip("needs unshare")
        if not self._holder.stdout.readline():
            pytest.skip("this machine allows no private mounts")
        self.path = path
        self.prefix = ["nsenter", f"-t{self._holder.pid}", "-U", "-m", "--preserve-credentials"]
        self.prefix += ["env", "-C", str(path.parent)]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._holder.communicate()

    def fill(self):
        assert "No space left" in self._shell("head -c 49M /dev/zero > filler").stderr

    def free(self):
        self._shell("rm filler").check_returncode()

    def read(self, pattern):
        return self._shell(f"cat {pattern}").stdout

    def _shell(self, line):
        command = [*self.prefix, "sh", "-c", f'cd "$0" && {line}', self.path]
        return subprocess.run(command, capture_output=True, text=True)
