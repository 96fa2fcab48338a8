"""A seccomp filter that keeps a process from making sockets, which Landlock can't do."""

import ctypes
import errno
import os
import socket
import struct

from adas.sandbox.linux import prctl

PR_SET_SECCOMP, FILTER = 22, 2
SYS_IO_URING_SETUP, FIRST_X32_CALL = 425, 0x40000000
# For each processor: its number in seccomp, and those of the calls `socket` and `socketpair`.
PROCESSORS = {"x86_64": (0xC000003E, 41, 53), "aarch64": (0xC00000B7, 198, 199)}

# An operation, the instructions to skip if it is true and if it is false, and its operand.
Instruction = tuple[int, int, int, int]
LOAD, MASK, IS_EQUAL, IS_AT_LEAST, RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
LOAD_CALL, LOAD_PROCESSOR, LOAD_FAMILY, LOAD_TYPE = ((LOAD, 0, 0, at) for at in (0, 4, 16, 24))
ALLOW, REFUSE = (RETURN, 0, 0, 0x7FFF0000), (RETURN, 0, 0, 0x50000 | errno.EPERM)


def forbid_sockets(but_unix: bool) -> None:
    """Forbid new sockets. `but_unix` is safe only in a private root, which hides Docker's socket.

    Connected pairs are always left, as asyncio and multiprocessing need them.
    """
    if (machine := os.uname().machine) not in PROCESSORS:
        raise OSError(f"sockets can't be closed on {machine}")
    processor, sys_socket, sys_socketpair = PROCESSORS[machine]
    only_unix = [LOAD_FAMILY, *_unless(socket.AF_UNIX, REFUSE)]
    only_streams = [  # a pair for datagrams could send to any path
        LOAD_TYPE,
        (MASK, 0, 0, 0xF),
        *_if(socket.SOCK_STREAM, ALLOW),
        *_unless(socket.SOCK_SEQPACKET, REFUSE),
    ]
    program = [
        LOAD_PROCESSOR,
        *_unless(processor, REFUSE),
        LOAD_CALL,
        *_if(FIRST_X32_CALL, REFUSE, test=IS_AT_LEAST),
        *_if(SYS_IO_URING_SETUP, REFUSE),  # it can make sockets too
        *_if(sys_socket, *only_unix, ALLOW if but_unix else REFUSE),
        *_if(sys_socketpair, *only_unix, *([] if but_unix else only_streams)),
        ALLOW,
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    header = ctypes.create_string_buffer(struct.pack("HP", len(program), ctypes.addressof(code)))
    prctl(PR_SET_SECCOMP, FILTER, ctypes.addressof(header))


def _if(value: int, *then: Instruction, test: int = IS_EQUAL) -> list[Instruction]:
    return [(test, 0, len(then), value), *then]


def _unless(value: int, *then: Instruction) -> list[Instruction]:
    return [(IS_EQUAL, len(then), 0, value), *then]
