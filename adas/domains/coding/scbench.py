"""SlopCodeBench: programs that grow over checkpoints. Each checkpoint is one task here."""

import ast
import logging
import re
import shlex
import warnings
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

import yaml
from pydantic import ValidationError

from adas.domains.coding.domain import Coding
from adas.domains.task_files import data_path
from adas.errors import InputError
from adas.records.base import Record
from adas.records.outcomes import Changes
from adas.records.tasks import Task
from adas.sandbox.isolation import has_program
from adas.sandbox.workspaces.folders import File, as_change
from adas.store.files import explain, read_text
from adas.templates import render

log = logging.getLogger("adas")
HINT = "Give it a checkout of github.com/gabeorlanski/scb-problems."
TESTS = "checkpoint_tests"  # where the hidden tests go; a solution may have `tests` of its own
TEST_SECONDS = 900
MAX_TEST_BYTES = 64 * 2**20
CANARY = re.compile(r"(?s)<!--(?:(?!-->).)*canary.*?-->\s*")
SOCKETS = re.compile(r"(?m)^(?:import|from) (?:socket|socketserver|http\.server|httpx|requests)\b")
# Its own runner installs these for every problem, so tests use them without listing them.
RUNNER_PACKAGES = {"yaml": "pyyaml", "deepdiff": "deepdiff", "jsonschema": "jsonschema"}
UV_RUN = re.compile(r'\["uv", "run", ')  # its own runner has that program too
QUOTED = re.compile(r"""["']([\w.+-]+)["']""")
PROGRAM_FOR = {"javascript": "node", "typescript": "ts-node", "cpp": "g++", "rust": "rustc"}


class Checkpoint(Record):
    order: int = 0
    include_prior_tests: bool = True


class Asset(Record):
    path: str


class Config(Record):
    entry_file: str
    checkpoints: dict[str, Checkpoint]
    test_dependencies: list[str] | None = None
    static_assets: dict[str, Asset] | None = None


class Unusable(Exception):
    """A problem or a checkpoint can't be run here."""


class ScBench(Coding):
    valid_size = 8
    train_size = 8

    def load(self) -> list[Task]:
        root = data_path(self.settings, HINT).resolve()
        folders = [root] if (root / "config.yaml").is_file() else sorted(root.glob("*/"))
        tasks: list[Task] = []
        for folder in (folder for folder in folders if (folder / "config.yaml").is_file()):
            try:
                for task in _checkpoints(folder):  # those before a bad one are kept
                    if self.settings.python or _start_compiles(task):
                        tasks.append(task)
            except (Unusable, InputError) as reason:
                some = bool(tasks) and self.split_group(tasks[-1]) == folder.name
                log.warning("Skipped %s%s: %s", "the rest of " * some, folder.name, reason)
        if not tasks:
            raise InputError(f"{root} has no problem that can run here. {HINT}")
        log.info(
            "A later checkpoint starts from the reference solution before it, and not from the "
            "design's own work, so scores aren't comparable with SlopCodeBench's leaderboard."
        )
        self.valid_size = min(self.valid_size, len(self._thirds(tasks)[0]))
        return tasks

    def split_group(self, task: Task) -> str:
        return task.id.partition("/")[0]

    def order(self, tasks: list[Task]) -> list[Task]:
        valid, test, train = self._thirds(tasks)
        size = self.settings.valid_size or self.valid_size
        return valid[:size] + test + valid[size:] + train[::-1]

    def _thirds(self, tasks: list[Task]) -> list[list[Task]]:
        """Each has a third of the problems, and takes one checkpoint from each in turn."""
        by_problem: dict[str, list[Task]] = {}
        for task in super().order(tasks):
            by_problem.setdefault(self.split_group(task), []).append(task)
        problems = list(by_problem.values())
        turns = (zip_longest(*problems[first::3]) for first in range(3))
        return [[task for turn in third for task in turn if task] for third in turns]

    def hidden_files(self, task: Task) -> Changes:
        """The problem's test files, read only when needed, as they are many and some are binary."""
        if not (root := Path(self.settings.data_filename)).is_dir():
            raise InputError(f"{root} is not a folder. {HINT}")
        folder = root if (root / "config.yaml").is_file() else root / self.split_group(task)
        return {
            name: as_change(File(path.read_bytes()))
            for name, path in _test_files(folder, _config(folder)).items()
        }


def _config(folder: Path) -> Config:
    try:
        return Config.model_validate(yaml.safe_load(read_text(folder / "config.yaml")))
    except (yaml.YAMLError, ValidationError) as error:
        problem = explain(error) if isinstance(error, ValidationError) else error
        raise InputError(f"{folder / 'config.yaml'} is not valid. {problem}.") from error


def _checkpoints(folder: Path) -> Iterator[Task]:
    config = _config(folder)
    entry = config.entry_file.removesuffix(".py") + ".py"
    packages = _test_packages(folder, config)
    names = sorted(config.checkpoints, key=lambda name: config.checkpoints[name].order)
    specs = []
    for number, name in enumerate(names):
        if not (folder / "tests" / f"test_{name}.py").is_file():
            raise Unusable(f"it has no tests/test_{name}.py.")
        spec = CANARY.sub("", read_text(folder / f"{name}.md"))
        spec = spec.replace("%%%ENTRYPOINT:entry_command%%%", f"python {entry}")
        specs.append(spec.replace("%%%ENTRYPOINT:entry_file%%%", entry).strip())
        tested = names[: number + 1] if config.checkpoints[name].include_prior_tests else [name]
        tests = [f"test_{each}.py" for each in tested]
        words = [*(f"{TESTS}/{file}" for file in tests), "--checkpoint", name]
        # Whole paths, as a test may change its folder or put another `python` on the PATH.
        entrypoint = f"""--entrypoint "'$(command -v python)' '$PWD'/"{shlex.quote(entry)}"""
        solutions = [folder / "solutions" / each for each in names[max(number - 1, 0) : number + 1]]
        start = reference_solution(solutions[0]) if number else {}
        if start and _files(solutions[1]) and start == reference_solution(solutions[1]):
            log.warning("Skipped %s/%s: the solution before it is its own too.", folder.name, name)
            continue
        if lacking := _lacking(folder, config, tests, solutions[-1]):
            log.warning("Skipped %s/%s: it needs %s.", folder.name, name, lacking)
            continue
        yield Task(
            id=f"{folder.name}/{name}",
            inputs=render("domains/coding_checkpoint", specs=specs, entry=entry),
            start=start,
            requirements=sorted({*packages, *(p for s in solutions for p in _requirements(s))}),
            meta={
                "test_command": f"pytest {shlex.join(words)} {entrypoint}",
                "test_seconds": TEST_SECONDS,
            },
        )


def _lacking(folder: Path, config: Config, tests: list[str], solution: Path) -> str:
    """A data file or a program that is missing. Only the code says which a checkpoint uses."""
    named = _quoted(solution.rglob("*.py"))
    for asset in (config.static_assets or {}).values():
        if not (present := {path.name for path in _files(folder / asset.path).values()}):
            return f"the data in {folder / asset.path}, which is missing"
        endings = {Path(name).suffix for name in named & present} - {""}
        if absent := [name for name in named - present if Path(name).suffix in endings]:
            return f"{folder / asset.path / min(absent)}, which is missing"
    named |= _quoted(folder.glob("tests/*.py"))
    languages = _quoted(folder / "tests" / file for file in tests)
    for language, program in PROGRAM_FOR.items():
        if language in languages and program in named and not has_program(program):
            return f"{program}, which the sandbox lacks"
    return ""


def _quoted(sources: Iterable[Path]) -> set[str]:
    return {word for path in sources for word in QUOTED.findall(path.read_text("utf-8", "replace"))}


def _start_compiles(task: Task) -> bool:
    """Some solutions use syntax that is new in Python 3.12."""
    for path in (path for path in task.start if path.endswith(".py")):
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(task.start[path].encode())
        except SyntaxError:
            log.warning("Skipped %s: its %s needs a newer Python. Give --python.", task.id, path)
            return False
    return True


def _test_packages(folder: Path, config: Config) -> list[str]:
    files = _test_files(folder, config).values()
    if sum(path.stat().st_size for path in files) > MAX_TEST_BYTES:
        raise Unusable(f"its tests and data are over {MAX_TEST_BYTES // 2**20} MB.")
    code = "\n".join(read_text(path) for path in sorted(folder.glob("tests/*.py")))
    if SOCKETS.search(code):
        raise Unusable("its tests talk to a server, and not every sandbox allows sockets.")
    imported = re.findall(r"(?m)^\s*(?:import|from) (\w+)", code)
    used = [package for module, package in RUNNER_PACKAGES.items() if module in imported]
    used += ["uv"] if UV_RUN.search(code) else []
    return [name.lower() for name in [*(config.test_dependencies or []), *used]]


def _test_files(folder: Path, config: Config) -> dict[str, Path]:
    sources = {TESTS: folder / "tests"}
    for name, asset in (config.static_assets or {}).items():
        sources[f"{TESTS}/assets/{name}"] = folder / asset.path
    return {
        f"{place}/{name}": path
        for place, source in sources.items()
        for name, path in _files(source).items()
        if folder.resolve() in path.resolve().parents
    }


def _files(folder: Path) -> dict[str, Path]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return {p.relative_to(folder).as_posix(): p for p in paths if "__pycache__" not in p.parts}


def reference_solution(folder: Path) -> dict[str, str]:
    files = {name: as_change(File(path.read_bytes())) for name, path in _files(folder).items()}
    if not files:
        raise Unusable(f"there is no solutions/{folder.name} to start from.")
    return {name: text for name, text in files.items() if isinstance(text, str)}


def _requirements(solution: Path) -> list[str]:
    """Without versions, which the two solutions of one task may disagree on."""
    listed = solution / "requirements.txt"
    names = re.findall(r"(?m)^\w[\w.-]*", read_text(listed).lower()) if listed.is_file() else []
    return [name for name in names if name != "pytest"]
