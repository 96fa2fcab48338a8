"""Gives a process its own view of the file system: bubblewrap's, or a smaller one for Landlock."""

import fcntl
import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path

from adas.sandbox.linux import call, set_read_only

CLONE_NEWNS, CLONE_NEWIPC = 0x20000, 0x8000000
CLONE_NEWUSER, CLONE_NEWPID = 0x10000000, 0x20000000
READ_ONLY, NO_SUID, NO_DEVICES, NO_EXEC, BIND, RECURSIVE = 1, 2, 4, 8, 0x1000, 0x4000
NS_GET_USERNS = 0xB701


def join_bubblewrap(command: list[str]) -> int:
    """Enter bubblewrap's namespaces, as nsenter does: a new Python in each would cost far more.

    The caller continues as process 1, which jobs can't signal and whose exit ends them all.
    Gives its id as the host knows it.
    """
    spaces = _open_namespaces(command)
    owner, user = fcntl.ioctl(spaces["mnt"], NS_GET_USERNS), spaces.pop("user")
    host_proc = os.open("/proc", os.O_RDONLY)
    # Bubblewrap nests two user namespaces, unless root runs it. The outer one owns the others.
    if not os.path.samestat(os.fstat(owner), Path("/proc/self/ns/user").stat()):
        call("setns", owner, 0)
    for space in spaces.values():
        call("setns", space, 0)
    call("unshare", CLONE_NEWPID)
    if os.fork():
        os._exit(0)
    pid = int(os.readlink("self", dir_fd=host_proc))
    call("mount", b"proc", b"/proc", b"proc", READ_ONLY | NO_SUID | NO_DEVICES | NO_EXEC, None)
    if not os.path.sameopenfile(owner, user):
        call("setns", user, 0)
    for descriptor in (owner, user, host_proc, *spaces.values()):
        os.close(descriptor)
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


def try_private_root(root: str, mounts: list[list[str]]) -> bool:
    """Enter a private root if that is allowed. It can't be undone, so a child tries first."""
    if not (child := os.fork()):
        try:
            _enter_private_root(root, mounts)
            os._exit(0)
        finally:
            os._exit(1)
    if os.waitpid(child, 0)[1]:
        return False
    _enter_private_root(root, mounts)
    return True


def _enter_private_root(root: str, mounts: list[list[str]]) -> None:
    """`root` is an empty folder. Each mount is an option of bubblewrap with its arguments."""
    user, group = os.getuid(), os.getgid()
    call("unshare", CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWIPC)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    for option, *source, path in [["--tmpfs", "/"], *mounts]:
        (target := Path(root + path)).parent.mkdir(parents=True, exist_ok=True)
        if option == "--symlink":
            target.symlink_to(source[0])
            continue
        if not target.exists():
            target.touch() if source and not Path(*source).is_dir() else target.mkdir()
        if source:
            call("mount", os.fsencode(*source), bytes(target), None, BIND | RECURSIVE, None)
        else:
            call("mount", b"tmpfs", bytes(target), b"tmpfs", 0, None)
    os.chroot(root)
    set_read_only("/", True)
    for option, *_, path in mounts:
        if option == "--bind":
            set_read_only(path, False)
