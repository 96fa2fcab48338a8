"""The one Python from which every sandbox is forked. It has no key and never sees a job.

The host sends it a socket for each new sandbox, with the modules to import first.
"""

import gc
import importlib
import os
import shutil
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

from adas.sandbox.confine import adopt_orphans
from adas.sandbox.limits import REPORT_BYTES
from adas.sandbox.supervisor import supervise


def import_once(modules: list[str]) -> None:
    for name in modules:
        if name not in sys.modules:
            module = importlib.import_module(name)
            if name == "pydantic":  # it loads its slow parts at their first use
                module.TypeAdapter(int).json_schema()
    gc.freeze()  # a collection in a child would copy every page that it shares with this process


def main() -> None:
    sys.dont_write_bytecode = True  # ours is cached by now, and libraries' folders are not ours
    host = socket.socket(fileno=0)
    adopt_orphans()
    with suppress(ConnectionError):
        while True:
            modules, descriptors, _, _ = socket.recv_fds(host, REPORT_BYTES, 1)
            if not descriptors:
                break
            import_once(modules.decode().split())
            if not os.fork():
                try:
                    os.dup2(os.open(os.devnull, os.O_RDONLY), host.detach())
                    supervise(socket.socket(fileno=descriptors[0]))
                finally:
                    os._exit(0)
            os.close(descriptors[0])
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
    # The host is gone, perhaps killed. Each sandbox ends by itself when it notices that.
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(2)
    with suppress(ChildProcessError, KeyboardInterrupt):
        while True:
            os.wait()
    signal.alarm(0)
    _kill_children()
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    os._exit(0)


def _kill_children() -> None:
    """Kill children that were stopped or left their job's group, and then their orphans."""
    with suppress(ChildProcessError):
        while sys.platform == "linux":
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            for status in Path("/proc").glob("[0-9]*/stat"):
                with suppress(OSError):
                    if int(status.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                        os.kill(int(status.parent.name), signal.SIGKILL)
            os.wait()


if __name__ == "__main__":
    main()
