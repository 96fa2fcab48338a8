"""Landlock, by which a process on Linux gives up all access but to the paths that it names."""

import os
import stat
import struct
from collections.abc import Iterable

from adas.sandbox.linux import syscall

SYS_CREATE_RULESET, SYS_ADD_RULE, SYS_RESTRICT_SELF = 444, 445, 446
ASK_VERSION, PATH_BENEATH = 1, 1
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE, CONTROL_DEVICE = 1, 2, 4, 8, 2**14, 2**15
READ, EVERYTHING = EXECUTE | READ_FILE | READ_DIR, 2**16 - 1
FOR_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | CONTROL_DEVICE  # the rest are for folders
# A kernel refuses rights that it doesn't know. These are known to its early versions of Landlock.
KNOWN_RIGHTS = {1: 2**13 - 1, 2: 2**14 - 1, 3: 2**15 - 1, 4: 2**15 - 1}
BIND_AND_CONNECT_TCP, SIGNALS_AND_ABSTRACT_SOCKETS = 0b11, 0b11  # from versions 4 and 6


def restrict(readable: Iterable[str], writable: Iterable[str]) -> None:
    """Restrict this process and its children for good. Call `linux.drop_capabilities` first."""
    version = _version()
    known = KNOWN_RIGHTS.get(version, EVERYTHING)
    tcp = BIND_AND_CONNECT_TCP if version >= 4 else 0
    outsiders = SIGNALS_AND_ABSTRACT_SOCKETS if version >= 6 else 0
    closed = struct.pack("3Q", known, tcp, outsiders)
    ruleset = syscall(SYS_CREATE_RULESET, closed, len(closed), 0)
    for path in readable:
        _allow(ruleset, path, READ)
    for path in writable:
        _allow(ruleset, path, known & ~CONTROL_DEVICE)
    _allow(ruleset, os.devnull, known)
    syscall(SYS_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _version() -> int:
    try:
        return syscall(SYS_CREATE_RULESET, 0, 0, ASK_VERSION)
    except OSError as error:
        raise OSError("this kernel has no Landlock, or it is switched off") from error


def _allow(ruleset: int, path: str, rights: int) -> None:
    opened = os.open(path, os.O_PATH)
    if not stat.S_ISDIR(os.fstat(opened).st_mode):
        rights &= FOR_FILES
    syscall(SYS_ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", rights, opened), 0)
    os.close(opened)
