"""The Python that a sandbox sees: a folder of links, laid out as an installation of its own.

It links the standard library too, as Landlock can't list that folder while hiding the packages
in it. So `python` finds all that it may import, whatever a command does to PYTHONPATH.
"""

import compileall
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import cache_from_source, find_spec
from pathlib import Path

from adas.errors import InputError

# The rest of our site-packages stays out of sight: it may hold the hidden tests.
PYTEST = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments")
PYDANTIC = (
    "pydantic",
    "pydantic_core",
    "annotated_types",
    "typing_extensions",
    "typing_inspection",
)
LIBRARIES = ("numpy", *PYDANTIC, *PYTEST)
ADAS = Path(__file__).resolve().parents[1]
DESIGN_MODULES = ("errors.py", "replies.py", "runtime", "sandbox")
PYTEST_SCRIPT = "#!/usr/bin/env python\nimport pytest\nraise SystemExit(pytest.main())\n"
DESCRIBE = """
import json, sys, sysconfig
print(json.dumps([
    getattr(sys, "_base_executable", sys.executable), sys.version_info[:2], sysconfig.get_paths(),
    [sys.prefix, sys.base_prefix], [path for path in sys.path if path.endswith("-packages")],
]))
"""


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    version: tuple[int, ...]
    stdlib: Path
    prefixes: tuple[Path, ...]
    lent: tuple[str, ...] = LIBRARIES  # modules from our own installation
    # Only a user's own environment brings its packages and scripts.
    sites: tuple[Path, ...] = ()
    scripts: Path | None = None

    @classmethod
    def ours(cls) -> "Interpreter":
        executable = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
        stdlib = Path(sysconfig.get_path("stdlib")).resolve()
        return cls(executable, sys.version_info[:2], stdlib, (Path(sys.base_prefix).resolve(),))

    @classmethod
    def at(cls, python: str) -> "Interpreter":
        """`python` is an interpreter, or the folder of an environment."""
        path = Path(shutil.which(python) or python).expanduser().absolute()
        command = [str(path / "bin" / "python" if path.is_dir() else path), "-I"]
        try:
            output = subprocess.check_output(
                [*command, "-c", DESCRIBE], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            executable, version, paths, prefixes, sites = json.loads(output.splitlines()[-1])
        except (OSError, ValueError, IndexError, subprocess.CalledProcessError) as error:
            reason = getattr(error, "strerror", "it is not a working Python 3")
            raise InputError(
                f"Can't use --python {python}: {reason}. Give a path like .venv/bin/python."
            ) from error
        return cls(
            Path(executable).resolve(),
            tuple(version),
            Path(paths["stdlib"]).resolve(),
            tuple(map(Path, prefixes)),
            PYTEST if version >= [3, 11] else (),  # pure Python, and used only if it has none
            tuple(Path(site).resolve() for site in sites if Path(site).is_dir()),
            Path(paths["scripts"]) if prefixes[0] != "/usr" else None,
        )


@dataclass(frozen=True)
class Environment:
    prefix: Path
    stdlib: Path  # in the prefix
    readable: tuple[Path, ...]  # the prefix, and all that it links to
    hidden: tuple[Path, ...]  # folders that stay closed even if they are inside a readable one

    @property
    def site(self) -> Path:
        return self.stdlib / "site-packages"

    @property
    def python(self) -> Path:
        return self.prefix / "bin" / "python"


def for_designs(prefix: Path) -> Environment:
    ours = [ADAS / name for name in DESIGN_MODULES]
    environment = _build(prefix, Interpreter.ours(), [], [], [*_found(["nono_py"]), *ours])
    _link(environment.site / "adas", ours)
    (environment.site / "adas" / "__init__.py").touch()
    _link(environment.site, _found(["nono_py"]))
    return environment


def for_commands(prefix: Path, python: Interpreter, packages: Path | None) -> Environment:
    """`packages` is a folder from `packages.install`. It wins over the interpreter's own."""
    sites = [*python.sites, *filter(None, [packages])]
    scripts = [folder for folder in (python.scripts, packages and packages / "bin") if folder]
    for library in _found(python.lent):
        _compile(library)
    return _build(prefix, python, sites, scripts, [])


def _build(
    prefix: Path, python: Interpreter, sites: list[Path], scripts: list[Path], also: list[Path]
) -> Environment:
    stdlib = prefix / python.stdlib.parent.name / python.stdlib.name
    own = ("site-packages", "sitecustomize.py")
    _link(stdlib, (path for path in python.stdlib.iterdir() if path.name not in own))
    (stdlib / "sitecustomize.py").write_bytes((ADAS / "sandbox" / "startup.py").read_bytes())
    libraries = list(_found(python.lent))
    _link(site := stdlib / "site-packages", [*libraries, *_contents(sites)])
    for library in libraries:
        if (site / library.name).readlink() == library:
            _copy_metadata(library, site)

    (bin_folder := prefix / "bin").mkdir()
    for name in ("python", "python3", "python{}.{}".format(*python.version)):
        (bin_folder / name).symlink_to(python.executable)
    (bin_folder / "pytest").write_text(PYTEST_SCRIPT)
    (bin_folder / "pytest").chmod(0o755)
    _link(bin_folder, _contents(scripts))
    (prefix / "pyvenv.cfg").write_text(
        f"home = {bin_folder}\ninclude-system-site-packages = false\n"
    )

    parts = ("lib", "lib64", "Python", "Resources", "pyvenv.cfg")
    installed = [root / part for root in python.prefixes for part in parts]
    readable = [python.executable, python.stdlib, *installed, *libraries, *sites, *scripts, *also]
    hidden = {python.stdlib / "site-packages", Path(sysconfig.get_path("purelib")).resolve()}
    return Environment(
        prefix,
        stdlib,
        tuple(path for path in dict.fromkeys([*readable, prefix]) if path.exists()),
        tuple(sorted(path for path in (hidden | {ADAS / "domains"}) - {*sites} if path.exists())),
    )


def _found(modules: Iterable[str]) -> Iterator[Path]:
    for spec in filter(None, map(find_spec, modules)):
        path = Path(spec.origin or "").resolve()
        path = path.parent if spec.submodule_search_locations else path
        yield from filter(Path.exists, [path, path.with_name(f"{path.name}.libs")])


def _compile(library: Path) -> None:
    """Compile a library once, as uv and Poetry install no byte code and no sandbox can write it."""
    compiled = Path(cache_from_source(library / "__init__.py"))
    if library.is_dir() and os.access(library, os.W_OK) and not compiled.exists():
        compileall.compile_dir(library, rx=re.compile("/tests/"), quiet=2)


def _copy_metadata(library: Path, site: Path) -> None:
    """Copy a library's METADATA, where pytest looks up versions. A link would need a mount."""
    for metadata in library.parent.glob(f"{library.stem}-*.dist-info/METADATA"):
        with suppress(FileExistsError):
            (folder := site / metadata.parent.name).mkdir()
            shutil.copy(metadata, folder)


def _contents(folders: list[Path]) -> list[Path]:
    return [path for folder in folders if folder.is_dir() for path in folder.iterdir()]


def _link(folder: Path, paths: Iterable[Path]) -> None:
    """Of paths with one name the last wins, and what is already in the folder stays."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in {path.name: path for path in paths}.items():
        with suppress(FileExistsError):
            (folder / name).symlink_to(path)
