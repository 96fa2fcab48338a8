"""How a newly forked process confines itself, by a plan from `isolation.plan`."""

import os
import sys
from pathlib import Path
from typing import Any

from adas.sandbox import linux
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
        _apply_nono(plan["readable"], [folder, *scratch])
        if sys.platform == "linux" and not mounted:
            linux.forbid_sockets()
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


def _apply_nono(readable: list[str], writable: list[str]) -> None:
    """Landlock on Linux, Seatbelt on macOS."""
    import nono_py

    allowed, mode = nono_py.CapabilitySet(), nono_py.AccessMode
    for path in filter(os.path.exists, readable):
        (allowed.allow_path if Path(path).is_dir() else allowed.allow_file)(path, mode.READ)
    for path in writable:
        allowed.allow_path(path, mode.READ_WRITE)
    allowed.allow_file(os.devnull, mode.READ_WRITE)
    allowed.block_network()
    # On Linux only the seccomp mode closes UDP too.
    (nono_py.apply_seccomp if sys.platform == "linux" else nono_py.apply)(allowed)
