"""How a newly forked process confines itself, by a plan from `isolation.plan`."""

import os
import sys
from pathlib import Path
from typing import Any

from adas.sandbox import landlock, linux, seccomp
from adas.sandbox.namespaces import join_bubblewrap, try_private_root


def confine(plan: dict[str, Any]) -> int:
    """Gives this process's id as the host knows it."""
    pid, mounted = os.getpid(), "bubblewrap" in plan
    if mounted:
        pid = join_bubblewrap(plan["bubblewrap"])
    elif "root" in plan:
        mounted = try_private_root(plan["root"], plan["mounts"])
    folder, *scratch = plan["writable_when_mounted" if mounted else "writable"]
    if sys.platform == "linux" and (mounted or "readable" in plan):
        linux.drop_capabilities()
    if "readable" in plan:
        readable = list(filter(os.path.exists, plan["readable"]))
        if sys.platform == "linux":
            landlock.restrict(readable, [folder, *scratch])
            seccomp.forbid_sockets(but_unix=mounted)
        else:
            _apply_seatbelt(readable, [folder, *scratch])
    if sys.platform == "linux":
        linux.prctl(linux.PR_SET_DUMPABLE, 0)  # no job may tamper with what starts the next
    adopt_orphans()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(plan["variables"], PROJECT_ROOT=folder, HOME=scratch[0], TMPDIR=scratch[0])
    return pid


def adopt_orphans() -> None:
    if sys.platform == "linux":
        linux.prctl(linux.PR_SET_CHILD_SUBREAPER, 1)


def _apply_seatbelt(readable: list[str], writable: list[str]) -> None:
    import nono_py  # installed only on macOS

    allowed, mode = nono_py.CapabilitySet(), nono_py.AccessMode
    for path in readable:
        (allowed.allow_path if Path(path).is_dir() else allowed.allow_file)(path, mode.READ)
    for path in writable:
        allowed.allow_path(path, mode.READ_WRITE)
    allowed.allow_file(os.devnull, mode.READ_WRITE)
    allowed.block_network()
    nono_py.apply(allowed)
