"""What a sandbox may read, and the command that starts one under each kind of isolation."""

import json
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

# The rest of site-packages stays out of sight: it may hold the hidden tests.
LIBRARIES = (
    *("numpy", "nono_py"),
    *("pydantic", "pydantic_core", "annotated_types", "typing_extensions", "typing_inspection"),
    *("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments"),
)
OUR_MODULES = ("errors.py", "replies.py", "runtime", "sandbox")
SYSTEM_PATHS = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/share/zoneinfo"),
    "/etc/ld.so.cache",
    *("/System/Library", "/opt/homebrew/Cellar", "/usr/local/Cellar"),
)
PYTHON = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
STDLIB = Path(sysconfig.get_path("stdlib")).resolve()
HIDDEN = STDLIB / "site-packages"
HOME_IN_BUBBLEWRAP = "/sandbox"


def candidates(isolation: str) -> list[str]:
    """The kinds of isolation to try, strongest first."""
    by_platform = {"linux": ["bubblewrap", "landlock"], "darwin": ["seatbelt"]}
    here = by_platform.get(sys.platform, [])
    return here if isolation == "auto" else [name for name in [*here, "none"] if name == isolation]


def link_library(folder: Path) -> list[Path]:
    """Fill the folder with links to all that may be imported, and list the paths to allow.

    The standard library is linked too, as Landlock can't list its folder while hiding a part.
    """
    packages = list(_packages())
    ours = [Path(__file__).resolve().parents[1] / name for name in OUR_MODULES]
    (folder / "adas").mkdir()
    (folder / "adas" / "__init__.py").touch()
    for path in ours:
        (folder / "adas" / path.name).symlink_to(path)
    for path in {p.name: p for p in [*STDLIB.iterdir(), *packages] if p != HIDDEN}.values():
        (folder / path.name).symlink_to(path)
    prefix = Path(sys.base_prefix).resolve()
    python = [PYTHON, *(prefix / name for name in ("lib", "lib64", "Python", "Resources"))]
    paths = [*map(Path, SYSTEM_PATHS), *python, *packages, *ours, folder]
    return [path for path in dict.fromkeys(paths) if path.exists()]


def command(isolation: str, readable: list[Path], home: Path) -> list[str]:
    zygote = [str(PYTHON), "-S", "-P", "-m", "adas.sandbox.zygote"]
    if isolation == "bubblewrap":
        return [*_bubblewrap(readable, home), *zygote, "[]"]
    paths = [*(str(part) for path in readable for part in _around_hidden(path)), "/dev/urandom"]
    return [*zygote, json.dumps([] if isolation == "none" else paths)]


def environment(isolation: str, library: Path, home: Path) -> dict[str, str]:
    own_folder = HOME_IN_BUBBLEWRAP if isolation == "bubblewrap" else str(home)
    return {
        "PATH": "/usr/bin:/bin",
        "HOME": own_folder,
        "TMPDIR": own_folder,
        "PYTHONPATH": str(library),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        # Each thread's arena would count against the memory limit.
        "MALLOC_ARENA_MAX": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }


def _packages() -> Iterator[Path]:
    for spec in filter(None, map(find_spec, LIBRARIES)):
        path = Path(spec.origin or "").resolve()
        path = path.parent if spec.submodule_search_locations else path
        yield from filter(Path.exists, [path, path.with_name(f"{path.name}.libs")])


def _around_hidden(path: Path) -> Iterator[Path]:
    if path.resolve() in HIDDEN.parents and HIDDEN.exists():
        for child in filter(Path.exists, path.iterdir()):
            yield from _around_hidden(child)
    elif path.resolve() != HIDDEN:
        yield path


def _bubblewrap(readable: list[Path], home: Path) -> list[str]:
    # Not --die-with-parent, which follows the thread that started it: the zygote, as process 1,
    # takes everything with it when its socket closes.
    words = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--as-pid-1", "--new-session"]
    words += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
    masks = []
    for path in readable:
        words += ["--ro-bind", str(path), str(path)]
        if path.resolve() in HIDDEN.parents and HIDDEN.exists():
            masks.append(str(path / HIDDEN.relative_to(path.resolve())))
            words += ["--tmpfs", masks[-1]]
    words += ["--bind", str(home), HOME_IN_BUBBLEWRAP, "--chdir", HOME_IN_BUBBLEWRAP]
    return words + [word for path in [*masks, "/dev", "/"] for word in ("--remount-ro", path)]
