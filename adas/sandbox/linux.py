"""The Linux system calls that Python's standard library lacks."""

import ctypes
import errno
import os
import socket
import struct
from pathlib import Path

LIBC = ctypes.CDLL(None, use_errno=True)
PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_CAPBSET_DROP = 4, 22, 24
PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 36, 38
CAPABILITY_VERSION = 0x20080522
SYS_IO_URING_SETUP, SYS_MOUNT_SETATTR = 425, 442
AT_FDCWD, AT_RECURSIVE = -100, 0x8000
# For each processor: its number in seccomp, and those of the calls `socket` and `socketpair`.
PROCESSORS = {"x86_64": (0xC000003E, 41, 53), "aarch64": (0xC00000B7, 198, 199)}


def call(name: str, *arguments: object) -> None:
    if getattr(LIBC, name)(*arguments) < 0:
        raise OSError(f"{name}: {os.strerror(ctypes.get_errno())}")


def prctl(option: int, value: int, address: int = 0) -> None:
    call("prctl", option, *map(ctypes.c_ulong, (value, address, 0, 0)))


def set_read_only(path: str, read_only: bool) -> None:
    """Read-only covers the mounts under `path` too. Writable is for that one mount."""
    change = struct.pack("4Q", read_only, not read_only, 0, 0)
    flags, size = ctypes.c_long(AT_RECURSIVE * read_only), ctypes.c_long(len(change))
    call("syscall", SYS_MOUNT_SETATTR, ctypes.c_long(AT_FDCWD), path.encode(), flags, change, size)


def drop_capabilities() -> None:
    """Root has them all, as has whoever enters a user namespace. None may come back at an exec."""
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    for capability in range(int(Path("/proc/sys/kernel/cap_last_cap").read_text()) + 1):
        LIBC.prctl(PR_CAPBSET_DROP, ctypes.c_ulong(capability))  # fails if we have none to drop
    call("capset", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)())


def forbid_sockets() -> None:
    """Landlock lets a program reach any Unix socket by its path, such as Docker's or D-Bus's.

    This seccomp filter leaves only connected pairs, which asyncio and multiprocessing need.
    """
    if (machine := os.uname().machine) not in PROCESSORS:
        raise OSError(f"Unix sockets can't be closed on {machine}")
    processor, sys_socket, sys_socketpair = PROCESSORS[machine]
    load, mask, if_equal, if_at_least, verdict = 0x20, 0x54, 0x15, 0x35, 0x06
    # An operation, the instructions to skip if it is true and if it is false, and its operand.
    program = [
        (load, 0, 0, 4),
        (if_equal, 0, 9, processor),
        (load, 0, 0, 0),  # the call's number
        (if_at_least, 7, 0, 0x40000000),  # the x32 numbers
        (if_equal, 6, 0, sys_socket),
        (if_equal, 5, 0, SYS_IO_URING_SETUP),  # it can make sockets too
        (if_equal, 0, 5, sys_socketpair),
        (load, 0, 0, 24),  # the pair's type: one for datagrams could send to any path
        (mask, 0, 0, 0xF),
        (if_equal, 2, 0, socket.SOCK_STREAM),
        (if_equal, 1, 0, socket.SOCK_SEQPACKET),
        (verdict, 0, 0, 0x50000 | errno.EPERM),
        (verdict, 0, 0, 0x7FFF0000),  # allowed
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    header = ctypes.create_string_buffer(struct.pack("HP", len(program), ctypes.addressof(code)))
    prctl(PR_SET_SECCOMP, 2, ctypes.addressof(header))
