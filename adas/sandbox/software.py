"""What commands can use: a Python with its packages, and the system's other tools."""

import shutil
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement

from adas.records.base import digest
from adas.sandbox import machine
from adas.sandbox.environment import Environment, Interpreter, for_commands
from adas.sandbox.isolation import has_program
from adas.sandbox.packages import check_requirements, install, versions

OTHER_TOOLS = (
    *("bash", "git", "make", "cmake", "gcc", "g++", "clang", "go", "rustc", "cargo"),
    *("node", "npm", "tsc", "java", "javac", "ruby", "perl", "php", "sqlite3", "jq", "rg"),
)
MOST_PACKAGES_NAMED = 60


class Software:
    """Each method takes a task's own packages, which come on top of the run's."""

    def __init__(self, packages: Sequence[str], python: str):
        self.packages = check_requirements(packages)
        self.python = (
            str(Path(python).expanduser().absolute()) if Path(python).parts[1:] else python
        )
        self._interpreter = Interpreter.at(python) if python else Interpreter.ours()
        self.version = self._interpreter.version
        self._pinned: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._built: dict[tuple[str, ...], Environment] = {}
        self._locks: dict[tuple[str, ...], threading.RLock] = {}

    def environment(self, packages: Sequence[str], root: Path) -> Environment:
        wanted = self._wanted(packages)
        with self._lock(wanted), machine.shortages_stop_the_run():
            if wanted not in self._built:
                # Relative paths in output may show this name, so it is not a random one.
                prefix = root / f"python-{digest(wanted)}"
                shutil.rmtree(prefix, ignore_errors=True)  # a full disk may have left half of it
                self._built[wanted] = for_commands(prefix, self._interpreter, self._folder(wanted))
            return self._built[wanted]

    def lending(self, modules: tuple[str, ...], root: Path) -> Environment:
        """An environment of our own Python with only these modules, ignoring the run's packages."""
        key = ("", *modules)  # unlike any list of requirements
        with self._lock(key), machine.shortages_stop_the_run():
            if key not in self._built:
                python = replace(Interpreter.ours(), lent=modules)
                self._built[key] = for_commands(root / f"python-{digest(key)}", python, None)
            return self._built[key]

    def pinned(self, packages: Sequence[str]) -> tuple[str, ...]:
        """Requirements that give the very same versions on another machine."""
        if (wanted := self._wanted(packages)) not in self._pinned:
            found = versions(filter(None, [self._folder(wanted)]))
            self._pinned[wanted] = tuple(f"{name}=={version}" for name, version in found.items())
        return self._pinned[wanted]

    def describe(self, packages: Sequence[str]) -> str:
        """Names without versions: this goes into prompts, and must survive an upgrade."""
        wanted, python = self._wanted(packages), self._interpreter
        present = versions([*python.sites, *filter(None, [self._folder(wanted)])])
        asked = {Requirement(text).name for text in wanted} & {*present}
        own = {*versions(python.sites)} - {"pip", "setuptools", "wheel"}
        lent = {*python.lent} & {"numpy", "pydantic", "pytest"}
        names = [*sorted(asked | lent), *sorted(own - asked - lent)]
        more = " and more" * (len(names) > MOST_PACKAGES_NAMED)
        listed = ", ".join(["the standard library", *names[:MOST_PACKAGES_NAMED]]) + more
        tools = ", ".join(filter(has_program, OTHER_TOOLS))
        return " ".join(
            [
                "Python {}.{} with".format(*python.version) + f" {listed}.",
                *([f"Also installed: {tools}."] if tools else []),
                "There is no network, so nothing else can be installed.",
            ]
        )

    def _wanted(self, packages: Sequence[str]) -> tuple[str, ...]:
        return check_requirements([*self.packages, *packages]) if packages else self.packages

    def _folder(self, wanted: tuple[str, ...]) -> Path | None:
        with self._lock(wanted):
            return install(wanted, self._interpreter) if wanted else None

    def _lock(self, wanted: tuple[str, ...]) -> threading.RLock:
        return self._locks.setdefault(wanted, threading.RLock())
