"""What test_conformance.py can't reach: older kernels, and other ways to a socket."""

import subprocess
import sys

import pytest

from adas.sandbox import landlock
from tests.machine import linux_only

pytestmark = linux_only
SCRIPT = """
import os
from adas.sandbox import landlock, linux, seccomp
def outcome(work, *arguments):
    try:
        work(*arguments)
        print("done")
    except OSError as error:
        print(str(error).rpartition("] ")[2].partition(": '")[0])
linux.drop_capabilities()
"""


def outcomes(folder, source):
    command = [sys.executable, "-c", SCRIPT + source]
    return subprocess.check_output(command, cwd=folder, text=True).splitlines()


@pytest.mark.parametrize("version", range(1, 8))
def test_each_version_closes_all_that_it_can(tmp_path, version):
    try:
        if landlock._version() < version:
            pytest.skip("this kernel is older")
    except OSError as error:
        pytest.skip(str(error))
    (tmp_path / "ours").mkdir()
    for name in ("shown", "private"):
        (tmp_path / name).write_text("kept")
    source = f"""
landlock._version = lambda: {version}
landlock.restrict(["shown"], ["ours"])
outcome(open, "ours/new", "w")
outcome(open, os.devnull, "w")
outcome(open, "shown")
outcome(open, "shown", "a")
outcome(open, "private")
outcome(os.remove, "private")
outcome(os.truncate, "private", 0)
outcome(os.kill, os.getppid(), 0)
"""
    assert outcomes(tmp_path, source) == [
        *["done"] * 3,
        *["Permission denied"] * 3,
        "Permission denied" if version >= 3 else "done",
        "Operation not permitted" if version >= 6 else "done",
    ]


@pytest.mark.parametrize("but_unix", [False, True])
def test_io_uring_and_the_x32_numbers_are_refused(tmp_path, but_unix):
    source = f"""
seccomp.forbid_sockets({but_unix})
outcome(linux.syscall, 425, 1, bytes(120))
outcome(linux.syscall, 0x40000000 + 41, 2, 1, 0)
"""
    assert outcomes(tmp_path, source) == ["syscall: Operation not permitted"] * 2
