"""What a sandbox may read, and the plan for confining one under each kind of isolation."""

import re
import shutil
import sys
from collections.abc import Iterator
from functools import cache
from glob import glob
from itertools import chain
from pathlib import Path
from typing import Any

from adas.sandbox.environment import Environment

SYSTEM_PATHS = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec"),
    *("/usr/include", "/usr/share", "/usr/local/bin", "/usr/local/lib", "/usr/local/go"),
    *("/etc/ld.so.cache", "/etc/alternatives", "/etc/java*", "/etc/mime.types"),
    "/etc/ssl/openssl.cnf",
    *("/etc/passwd", "/etc/group", "/etc/hosts", "/etc/services", "/etc/protocols"),
    # macOS
    *("/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes"),
    *("/private/var/db/dyld", "/private/var/select", "/Library/Developer/CommandLineTools"),
    *("/opt/homebrew/Cellar", "/opt/homebrew/bin", "/opt/homebrew/lib", "/opt/homebrew/opt"),
    *("/usr/local/Cellar", "/usr/local/opt"),
)
DEVICES = ("/dev/urandom", "/dev/random", "/dev/zero")
SYSTEM_PROGRAMS = "/usr/local/bin:/usr/bin:/bin:/usr/local/go/bin:/opt/homebrew/bin"
# This path is taken out of output, so it must be one that no text holds by chance.
MOUNTED_FOLDER = "/adas-project"
MOUNTED_SCRATCH = ("/tmp", "/var/tmp", "/dev/shm")  # programs use these whatever TMPDIR says
PYTHON_VARIABLES = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # Each thread's arena would count against the memory limit.
    "MALLOC_ARENA_MAX": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
DENIED = r"(?:Permission denied|Operation not permitted|EACCES|EPERM)"
REFUSALS = {
    rf"(?is)\b(?:socket|bind|listen)\b.{{0,400}}{DENIED}": "sockets, even on 127.0.0.1",
    rf"{DENIED}: '(?:/var)?/tmp\b|/tmp/\S*: {DENIED}": "/tmp on this machine, only $TMPDIR",
    rf"(?s)SemLock.{{0,400}}{DENIED}": "the locks of multiprocessing on this machine",
    rf"{DENIED}: '/psm_": "shared memory on this machine",
    rf"{DENIED}: '(?:/|\.\.)'": "a list of the folders above the project",
    rf"{DENIED}: '/(?:proc|sys)/": "/proc or /sys",
    rf"(?s)openpty.{{0,400}}(?:{DENIED}|No such file)|out of pty devices": "terminals",
}
MOUNT_REFUSALS = {"Invalid cross-device link": "a rename or a link between /tmp and the project"}


def candidates(isolation: str) -> list[str]:
    """The kinds of isolation to try, strongest first."""
    by_platform = {"linux": ["bubblewrap", "landlock"], "darwin": ["seatbelt"]}
    here = by_platform.get(sys.platform, [])
    return here if isolation == "auto" else [name for name in [*here, "none"] if name == isolation]


def plan(isolation: str, environment: Environment, folder: Path, scratch: Path) -> dict[str, Any]:
    """What `confine.confine` carries out. Only `folder` and `scratch` can be written."""
    mounts = [["--bind", str(scratch), path] for path in MOUNTED_SCRATCH]
    mounts += [["--bind", str(folder), MOUNTED_FOLDER], *_read_only_mounts(environment)]
    plan: dict[str, Any] = {
        "writable": [str(folder), str(scratch)],
        "writable_when_mounted": [MOUNTED_FOLDER, *MOUNTED_SCRATCH],
        "variables": _variables(environment),
    }
    if isolation == "bubblewrap":
        plan["bubblewrap"] = _bubblewrap(mounts)
    elif isolation != "none":
        plan["readable"] = [*_open_paths(environment), *DEVICES]
    if isolation == "landlock":  # alone it can't give a /tmp, or keep `chmod` from the user's files
        plan |= {"root": str(scratch.with_name("root")), "mounts": [*_devices(), *mounts]}
    return plan


def modules_for(isolation: str) -> list[str]:
    """What the fork server should import before it forks a sandbox of this kind."""
    return ["nono_py"] if isolation == "seatbelt" else []


def python_variables(environment: Environment) -> dict[str, str]:
    path = f"{environment.python.parent}:{SYSTEM_PROGRAMS}"
    return PYTHON_VARIABLES | {"PATH": path, "PYTHONHOME": str(environment.prefix)}


@cache
def has_program(name: str) -> bool:
    """Whether the system has it where a sandbox can read it."""
    found = shutil.which(name, path=SYSTEM_PROGRAMS)
    return bool(found and any(map(Path(found).resolve().is_relative_to, _system_paths())))


def refusal(isolation: str, output: str) -> str:
    """If the output shows that only this kind of isolation was in the way, a sentence to say so."""
    known = REFUSALS if isolation in ("landlock", "seatbelt") else {}
    for pattern, what in (known | MOUNT_REFUSALS if isolation != "none" else {}).items():
        if re.search(pattern, output[-20_000:]):
            return f"The sandbox ({isolation}) is the cause: it can't allow {what}."
    return ""


def _variables(environment: Environment) -> dict[str, str]:
    return python_variables(environment) | {
        "VIRTUAL_ENV": str(environment.prefix),
        # Byte code could outlive an edit that is made within the same second.
        "PYTHONDONTWRITEBYTECODE": "1",
        "LANG": "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8",
        "USER": "sandbox",
        "LOGNAME": "sandbox",
        "GIT_CONFIG_NOSYSTEM": "1",  # git gives up on a file that it can see but not read
        **{f"GIT_{who}_NAME": "sandbox" for who in ("AUTHOR", "COMMITTER")},
        "EMAIL": "sandbox@localhost",
    }


@cache
def _system_paths() -> list[Path]:
    return [Path(path) for pattern in SYSTEM_PATHS for path in sorted(glob(pattern))]  # noqa: PTH207


def _readable(environment: Environment) -> list[Path]:
    """The readable paths, outer folders first, without those that an outer one covers."""
    shown: list[Path] = []
    for path in sorted({*_system_paths(), *environment.readable}):
        around = set(path.parents).intersection([*shown, *environment.hidden])
        if not around or max(around) in environment.hidden:
            shown.append(path)
    return shown


@cache
def _open_paths(environment: Environment) -> list[str]:
    """The paths to allow. Landlock can't deny a subfolder, so its siblings are listed instead."""

    def around_hidden(path: Path) -> Iterator[Path]:
        real = path.resolve()
        if any(real in hidden.parents for hidden in environment.hidden):
            for child in path.iterdir():
                if child.exists() and not child.is_symlink():  # a link could lead anywhere
                    yield from around_hidden(child)
        elif real not in environment.hidden:
            yield path

    return [str(part) for path in _readable(environment) for part in around_hidden(path)]


def _bubblewrap(mounts: list[list[str]]) -> list[str]:
    words = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user", "--as-pid-1"]
    words += ["--hostname", "localhost", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
    made = [mount[1] for mount in mounts if mount[0] == "--tmpfs"]
    closing = (["--remount-ro", path] for path in [*made, "/dev", "/"])
    return [*words, *chain(*mounts, *closing)]


def _devices() -> list[list[str]]:
    """What bubblewrap's --dev gives. Landlock keeps /proc unread, but /dev/stdin leads there."""
    links = {"fd": "", "stdin": "0", "stdout": "1", "stderr": "2"}
    return [
        *(["--ro-bind", path, path] for path in ("/proc", "/dev/null", *DEVICES)),
        *(["--symlink", f"/proc/self/fd/{to}", f"/dev/{name}"] for name, to in links.items()),
    ]


@cache
def _read_only_mounts(environment: Environment) -> list[list[str]]:
    """As options of bubblewrap. An empty folder is laid over each hidden one."""
    mounts = []
    for path in _readable(environment):
        if path.is_symlink() and path.parent == Path("/"):  # /bin is often a link to /usr/bin
            mounts.append(["--symlink", str(path.readlink()), str(path)])
            continue
        mounts.append(["--ro-bind", str(path), str(path)])
        real = path.resolve()
        inside = [hidden for hidden in environment.hidden if real in hidden.parents]
        for hidden in inside:
            if not any(other in hidden.parents for other in inside):
                mounts.append(["--tmpfs", str(path / hidden.relative_to(real))])
    return mounts
