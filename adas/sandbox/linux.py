"""The Linux system calls that Python's standard library lacks."""

import ctypes
import os
import struct
from pathlib import Path

LIBC = ctypes.CDLL(None, use_errno=True)
PR_SET_DUMPABLE, PR_CAPBSET_DROP, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 4, 24, 36, 38
CAPABILITY_VERSION = 0x20080522
SYS_MOUNT_SETATTR = 442
AT_FDCWD, AT_RECURSIVE = -100, 0x8000


def call(name: str, *arguments: object) -> int:
    if (result := int(getattr(LIBC, name)(*arguments))) < 0:
        raise OSError(f"{name}: {os.strerror(ctypes.get_errno())}")
    return result


def syscall(*arguments: int | bytes) -> int:
    """For a call that the C library may lack too. The first argument is its number."""
    return call("syscall", *(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))


def prctl(option: int, value: int, address: int = 0) -> None:
    call("prctl", option, *map(ctypes.c_ulong, (value, address, 0, 0)))


def set_read_only(path: str, read_only: bool) -> None:
    """Read-only covers the mounts under `path` too. Writable is for that one mount."""
    change = struct.pack("4Q", read_only, not read_only, 0, 0)
    flags = AT_RECURSIVE * read_only
    syscall(SYS_MOUNT_SETATTR, AT_FDCWD, path.encode(), flags, change, len(change))


def drop_capabilities() -> None:
    """Drop all capabilities for good. Root has them, as does a process in a new user namespace."""
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    for capability in range(int(Path("/proc/sys/kernel/cap_last_cap").read_text()) + 1):
        LIBC.prctl(PR_CAPBSET_DROP, ctypes.c_ulong(capability))  # fails if we have none to drop
    call("capset", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)())
