"""Installs the packages that a user or a task lists: outside the sandbox, from wheels, once."""

import errno
import logging
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from platformdirs import user_cache_path

from adas.errors import InputError, ServiceError
from adas.records.base import digest
from adas.sandbox.environment import Interpreter
from adas.sandbox.machine import NO_SPACE

log = logging.getLogger("adas")
# Installers take a name with one of these endings for a file.
ARCHIVE = re.compile(r"(?i)\.(whl|zip|egg|tar|t?gz|t?bz2?|t?xz|t?lz|lzma|zst)$")
INDEX_VARIABLE = re.compile(r"(PIP|UV)_(\w*INDEX(_URL)?|FIND_LINKS)")
SHEBANG = re.compile(rb"#!/bin/sh\n'''exec' .*\n' '''\n|#!.*python.*\n")
MISSING = re.compile(r"No module named '?([A-Za-z_]\w{0,60})(?![\w.])")
UNKNOWN_OPTIONS = re.compile(r"error: unrecognized arguments: (.*)")
# A project's settings may give pytest an option --NAME that only pytest-NAME knows.
PLUGIN_OPTIONS = {"asyncio", "benchmark", "cov", "html", "mypy", "ruff", "timeout"}
# Well-known modules whose package has another name.
PACKAGE_OF = {
    **{"attr": "attrs", "bs4": "beautifulsoup4", "cv2": "opencv-python-headless"},
    **{"dateutil": "python-dateutil", "docx": "python-docx", "dotenv": "python-dotenv"},
    **{"jose": "python-jose", "jwt": "pyjwt", "multipart": "python-multipart", "PIL": "pillow"},
    **{"psycopg2": "psycopg2-binary", "skimage": "scikit-image", "sklearn": "scikit-learn"},
    **{"yaml": "pyyaml", "Crypto": "pycryptodome", "git": "gitpython", "serial": "pyserial"},
    **{"pkg_resources": "setuptools", "OpenSSL": "pyopenssl", "xdist": "pytest-xdist"},
}


def check_requirement(text: str) -> str:
    """The requirement in its usual spelling. Nothing passes that could be an option or a URL."""
    try:
        requirement = Requirement(text.strip())
    except InvalidRequirement:
        requirement = None
    if not requirement or requirement.url or ARCHIVE.search(requirement.name):
        raise InputError(
            f"{text[:100]!r} is not a package's name. Give one such as fastapi or 'httpx>=0.27'. "
            "Options, paths and URLs are not taken; for those, use --python."
        )
    requirement.name = canonicalize_name(requirement.name)
    return str(requirement)


def check_requirements(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(check_requirement, texts))))


def install(requirements: tuple[str, ...], python: Interpreter) -> Path:
    """The cached folder that holds them. It appears whole or not at all."""
    name = digest(requirements, python.version, str(python.executable))
    if (folder := user_cache_path("adas") / "packages" / name).is_dir():
        return folder
    log.info("Installing %s.", ", ".join(requirements))
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix="partial-") as work:
            (target := Path(work, "target")).mkdir()
            _run_installer(requirements, python, target)
            _use_python_by_name(target / "bin")
            target.rename(folder)
    except OSError as error:
        if not folder.is_dir():  # or another process was quicker
            raise ServiceError(f"Can't keep packages in {folder.parent}: {error}.") from error
    return folder


def versions(folders: Iterable[Path]) -> dict[str, str]:
    """By name, of the distributions in these folders. A later folder wins."""
    found = (each for folder in folders for each in distributions(path=[str(folder)]))
    return {canonicalize_name(each.name): each.version for each in found if each.name}


def missing_package_advice(output: str, own_files: Iterable[str] = ()) -> str:
    """For the user, who alone decides what is installed. `own_files` are the project's paths."""
    own = {part.removesuffix(".py") for path in own_files for part in path.split("/")}
    options = re.findall(r"--([a-z]+)", " ".join(UNKNOWN_OPTIONS.findall(output)))
    plugins = {f"pytest_{option}" for option in options if option in PLUGIN_OPTIONS}
    modules = sorted({*MISSING.findall(output), *plugins} - own - sys.stdlib_module_names)[:5]
    if not modules:
        return ""
    names = (PACKAGE_OF.get(module, module.strip("_").replace("_", "-")) for module in modules)
    return (
        f"The code needs {', '.join(modules)}, which the sandbox lacks. If you trust the "
        f"name{'s' * (len(modules) > 1)}, add {' '.join(f'--with {name}' for name in names)}."
    )


def _run_installer(requirements: tuple[str, ...], python: Interpreter, target: Path) -> None:
    """Wheels only, since building from source would run the package's code outside the sandbox."""
    if uv := _find_uv():
        command = [uv, "pip", "install", "--python", str(python.executable), "--compile-bytecode"]
    else:
        command = [sys.executable, "-m", "pip", "--python", str(python.executable), "install"]
    command += ["--quiet", "--only-binary", ":all:", "--target", str(target), "--", *requirements]
    # In a folder of its own, where no name can be taken for a project on disk.
    with tempfile.TemporaryDirectory(dir=target.parent) as empty:
        done = subprocess.run(
            command, cwd=empty, stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
        )
    if "No module named pip" in done.stderr:
        raise InputError("Installing packages needs uv or pip. Install adas-search[uv].")
    if done.returncode and re.search(NO_SPACE, done.stderr):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if done.returncode:
        raise InputError(
            f"Can't install {', '.join(requirements)} from wheels. Check the names, or make an "
            f"environment yourself and pass --python.\n{done.stderr.strip()[-1000:]}"
        )


def _find_uv() -> str | None:
    """The path of uv, unless it would ignore an index that the user has named only to pip."""
    named = {name.partition("_")[0] for name in os.environ if INDEX_VARIABLE.fullmatch(name)}
    if named == {"PIP"} and find_spec("pip"):
        return None
    return shutil.which("uv", path=sysconfig.get_path("scripts")) or shutil.which("uv")


def _use_python_by_name(scripts: Path) -> None:
    """Installers write the path of their own Python, which doesn't see these packages."""
    for script in filter(Path.is_file, scripts.glob("*")):
        if found := SHEBANG.match(data := script.read_bytes()):
            mode = script.stat().st_mode
            script.unlink()  # it may be a hard link into the installer's cache
            script.write_bytes(b"#!/usr/bin/env python\n" + data[found.end() :])
            script.chmod(mode)
