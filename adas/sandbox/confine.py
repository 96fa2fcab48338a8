"""How a process forked from the warm one shuts itself in. Bubblewrap and nono set the policy."""

import ctypes
import fcntl
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR
from typing import Any

LIBC = ctypes.CDLL(None, use_errno=True)
CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWPID = 0x20000, 0x10000000, 0x20000000
READ_ONLY, NO_SUID, NO_DEVICES, NO_EXEC, REMOUNT, BIND = 1, 2, 4, 8, 0x20, 0x1000
NS_GET_USERNS = 0xB701
PR_SET_DUMPABLE, PR_CAPBSET_DROP, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 4, 24, 36, 38
CAPABILITY_VERSION = 0x20080522
SCRATCH_PATHS = ("/dev/shm", "/tmp")  # programs use these whatever TMPDIR says


def confine(plan: dict[str, Any]) -> int:
    """Carry out a plan from `isolation.plan`. Gives this process's id as the host knows it."""
    pid = os.getpid()
    if "bubblewrap" in plan:
        pid = _join_bubblewrap(plan["bubblewrap"])
    elif "readable" in plan:
        if sys.platform == "linux" and _may_mount():
            _mount_scratch(plan["scratch"], plan["folder"], plan["readable"])
            plan["scratch"] = "/tmp"
        _apply_nono(plan["readable"], [plan["folder"], plan["scratch"]])
    if sys.platform == "linux":
        _prctl(PR_SET_DUMPABLE, 0)  # a job must not tamper with the process that starts the next
    adopt_orphans()
    os.chdir(plan["folder"])
    os.environ.clear()
    os.environ.update(plan["variables"], HOME=plan["scratch"], TMPDIR=plan["scratch"])
    return pid


def adopt_orphans() -> None:
    if sys.platform == "linux":
        _prctl(PR_SET_CHILD_SUBREAPER, 1)


def _join_bubblewrap(command: list[str]) -> int:
    """Enter bubblewrap's namespaces, as nsenter does: a new Python in each would cost far more.

    The caller goes on as process 1, which jobs can't signal and whose end is theirs too.
    """
    spaces = _open_namespaces(command)
    owner, user = fcntl.ioctl(spaces["mnt"], NS_GET_USERNS), spaces.pop("user")
    host_proc = os.open("/proc", os.O_RDONLY)
    # Bubblewrap nests two user namespaces, unless root runs it. The outer one owns the others.
    if not os.path.samestat(os.fstat(owner), Path("/proc/self/ns/user").stat()):
        _call("setns", owner, 0)
    for space in spaces.values():
        _call("setns", space, 0)
    _call("unshare", CLONE_NEWPID)
    if os.fork():
        os._exit(0)
    pid = int(os.readlink("self", dir_fd=host_proc))
    _call("mount", b"proc", b"/proc", b"proc", READ_ONLY | NO_SUID | NO_DEVICES | NO_EXEC, None)
    if not os.path.sameopenfile(owner, user):
        _call("setns", user, 0)
    for descriptor in (owner, user, host_proc, *spaces.values()):
        os.close(descriptor)
    _drop_capabilities()
    os.setsid()
    return pid


def _open_namespaces(command: list[str]) -> dict[str, int]:
    """`cat` keeps them alive until they are open, and its echo shows that they are set up."""
    info, theirs = os.pipe()
    words, pipe = [*command, "--info-fd", str(theirs), "cat"], subprocess.PIPE
    with subprocess.Popen(words, 0, stdin=pipe, stdout=pipe, stderr=pipe, pass_fds=[theirs]) as cat:
        assert cat.stdin and cat.stdout and cat.stderr
        os.close(theirs)
        with suppress(BrokenPipeError):
            cat.stdin.write(b"?")
        if not cat.stdout.read(1):
            raise OSError(cat.stderr.read().decode(errors="replace").strip())
        with os.fdopen(info, "rb") as facts:
            folder = f"/proc/{json.loads(facts.read1())['child-pid']}/ns"
        names = ("user", "net", "ipc", "uts", "mnt")
        return {name: os.open(f"{folder}/{name}", os.O_RDONLY) for name in names}


def _may_mount() -> bool:
    """Containers often forbid it. There is no way back from a namespace, so a child tries."""
    if not (child := os.fork()):
        try:
            _unshare_mounts()
            for path in SCRATCH_PATHS:
                _call("mount", b"tmpfs", path.encode(), b"tmpfs", 0, None)
            os._exit(0)
        finally:
            os._exit(1)
    return not os.waitpid(child, 0)[1]


def _unshare_mounts() -> None:
    user, group = os.getuid(), os.getgid()
    _call("unshare", CLONE_NEWUSER | CLONE_NEWNS)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")


def _mount_scratch(scratch: str, folder: str, readable: list[str]) -> None:
    """Give the sandbox a /tmp of its own, which Landlock can't, and put back what that covers."""
    _unshare_mounts()
    covered = [p for p in [*readable, folder] if any(map(Path(p).is_relative_to, SCRATCH_PATHS))]
    handles = {path: os.open(path, os.O_PATH) for path in [*covered, scratch]}
    sources = {path: f"/proc/self/fd/{handle}".encode() for path, handle in handles.items()}
    for path in SCRATCH_PATHS:
        _call("mount", sources[scratch], path.encode(), None, BIND, None)
    for path in covered:
        if not (target := Path(path)).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.mkdir() if S_ISDIR(os.fstat(handles[path]).st_mode) else target.touch()
        _call("mount", sources[path], bytes(target), None, BIND, None)
        if path != folder:  # or it would be writable, as all of /tmp is
            kept = os.statvfs(path).f_flag & (NO_SUID | NO_DEVICES | NO_EXEC)
            _call("mount", None, bytes(target), None, REMOUNT | BIND | READ_ONLY | kept, None)
    for handle in handles.values():
        os.close(handle)
    _drop_capabilities()


def _apply_nono(readable: list[str], writable: list[str]) -> None:
    """Landlock on Linux, Seatbelt on macOS."""
    import nono_py

    allowed, mode = nono_py.CapabilitySet(), nono_py.AccessMode
    for path in readable:
        (allowed.allow_path if Path(path).is_dir() else allowed.allow_file)(path, mode.READ)
    for path in writable:
        allowed.allow_path(path, mode.READ_WRITE)
    allowed.allow_file(os.devnull, mode.READ_WRITE)
    allowed.block_network()
    # On Linux only the seccomp mode closes UDP too.
    (nono_py.apply_seccomp if sys.platform == "linux" else nono_py.apply)(allowed)


def _drop_capabilities() -> None:
    """Entering a user namespace grants them all. None may be left, or come back at an exec."""
    _prctl(PR_SET_NO_NEW_PRIVS, 1)
    for capability in range(int(Path("/proc/sys/kernel/cap_last_cap").read_text()) + 1):
        _prctl(PR_CAPBSET_DROP, capability)
    _call("capset", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)())


def _prctl(option: int, value: int) -> None:
    _call("prctl", option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def _call(name: str, *arguments: object) -> None:
    if getattr(LIBC, name)(*arguments) < 0:
        raise OSError(f"{name}: {os.strerror(ctypes.get_errno())}")
