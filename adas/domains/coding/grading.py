"""Scores a design's changes to a task's start."""

import ast
import logging
import re
import shlex
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath

from pydantic import Field, ValidationError

from adas.domains.coding import hidden_tests, protection
from adas.domains.coding.checks import Check, results_for, score_change, score_project
from adas.domains.coding.commits import changes_between
from adas.errors import InputError
from adas.records.base import Record, digest
from adas.records.outcomes import Changes
from adas.records.tasks import Score, Task
from adas.sandbox.program import Runner
from adas.sandbox.workspaces.starts import start_folder
from adas.sandbox.workspaces.tree import Tree
from adas.store.files import explain

log = logging.getLogger("adas")


class Plan(Record):
    """The keys of a task's `meta` that say how it is tested."""

    test_command: str = ""
    test_commit: str = ""  # its tests replace those of the start
    test_seconds: float = Field(60, gt=0, le=3600)
    fail_to_pass: tuple[str, ...] = ()  # by default, every test that fails at the start
    ignored_tests: tuple[
        str, ...
    ] = ()  # they may pass at the start, and breaking them costs nothing


def plan_of(task: Task) -> Plan:
    try:
        return Plan.model_validate(task.meta)
    except ValidationError as error:
        raise InputError(f"Task {task.id} is not valid. {explain(error)}.") from error


def hidden_files(task: Task) -> Changes:
    """The task's `tests`, over those of its `test_commit`."""
    if not (commit := plan_of(task).test_commit):
        return dict(task.tests)
    changes = changes_between(Path(task.repo).expanduser(), task.commit or "HEAD", commit)
    allowed = protection.without_tampering(changes, start_folder(task))
    return {path: file for path, file in changes.items() if path not in allowed} | task.tests


class Grader:
    def __init__(self, run: Runner, hidden: Callable[[Task], Changes] = hidden_files):
        self._run, self._hidden = run, hidden
        self._at_start: dict[str, list[Check]] = {}
        self._locks: dict[str, threading.Lock] = {}

    def grade(self, task: Task, changes: Changes) -> Score:
        plan = plan_of(task)
        after = self.check(task, changes)
        if not (task.has_start or plan.test_command):
            return score_project(_with_unloaded_tests(task, after))
        before = self._cached_start(task)
        after = [*_with_unloaded_tests(task, after), *(c for c in after if c.is_file)]
        return score_change(before, after, plan.fail_to_pass, plan.ignored_tests)

    def check(self, task: Task, changes: Changes, details: bool = False) -> list[Check]:
        cases = hidden_tests.run_cases(task, changes, self._run)
        return cases + self._run_tests(task, changes, self._hidden(task), details)

    def check_start(self, task: Task, details: bool = False) -> list[Check]:
        """The checks before any change.

        A hidden test file may fail to load only because it imports a name that is new. Its older
        tests are then no work to be done, so their results come from the start's own copy.
        """
        checks = self.check(task, {}, details)
        unloaded = {check.name for check in checks if check.is_file}
        if unloaded and plan_of(task).test_commit:
            own = self._run_tests(task, {}, {}, details=False)
            ran = {check.name for check in checks}
            checks += [
                c for c in _older_tests(own, unloaded, self._hidden(task)) if c.name not in ran
            ]
        return checks

    def _cached_start(self, task: Task) -> list[Check]:
        key = digest(task.model_dump())
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._at_start:
                self._at_start[key] = checks = self.check_start(task)
                if all(check.passed for check in checks):
                    log.warning("No test of task %s fails at its start, so it scores 0.", task.id)
            return self._at_start[key]

    def _run_tests(
        self, task: Task, changes: Changes, hidden: Changes, details: bool
    ) -> list[Check]:
        plan = plan_of(task)
        if not (task.tests or plan.test_command):
            return []
        paths = [path for path in task.tests if path.endswith(".py")]
        line = plan.test_command or shlex.join(["pytest", *paths])
        real_project = task.has_start or bool(plan.test_command)
        if real_project:
            changes = protection.without_tampering(changes, start_folder(task))
        if not hidden_tests.reports_each_test(line):
            proposed, changes = changes, protection.without_runners(changes, line)
            if runner := min(proposed.keys() - changes.keys(), default=""):
                _warn_once(f"Changes to {runner} aren't graded, as it runs the tests ({line}).")
        changes = protection.without_hooks(changes) | hidden
        base = hidden_tests.program(task, changes, [], "", plan.test_seconds)
        base = replace(base, files=task.files | task.tests)
        if not hidden_tests.reports_each_test(line):
            return hidden_tests.run_command(base, line, self._run)
        paths = Tree(start_folder(task)).paths() if task.has_start else []
        checks = hidden_tests.run_driver(
            base,
            line,
            self._run,
            hidden=[*hidden, *filter(protection.is_test_file, paths)],
            modules=protection.own_modules(paths),
            real_project=real_project,
            details=details,
        )
        own = {path: file for path, file in changes.items() if path not in hidden}
        return _without_edited(checks, own, start_folder(task)) if task.has_start else checks


def _older_tests(own: list[Check], unloaded: set[str], hidden: Changes) -> Iterator[Check]:
    """The start's passing tests that are in unloaded files, even if their file was renamed."""
    for check in (check for check in own if check.passed):
        path, _, test = check.name.partition("::")
        files = [path]
        if hidden.get(path, "") is None:
            title = test.partition("[")[0].rpartition("::")[2]
            files = [file for file in hidden if title in re.findall(r"\w+", str(hidden[file]))]
        yield from (Check(f"{file}::{test}") for file in files if unloaded & {file, ""})


@cache
def _warn_once(problem: str) -> None:
    log.warning("%s If designs should change it, call it from a test script.", problem)


def _without_edited(checks: list[Check], changes: Changes, start: Path) -> list[Check]:
    return [
        replace(check, problem="The test itself was changed.")
        if check.passed and protection.was_edited(check.name, changes, start)
        else check
        for check in checks
    ]


def _with_unloaded_tests(task: Task, checks: list[Check]) -> list[Check]:
    """Count the tests of a file that didn't load as failed, so that the total can't shrink."""
    ran = [check for check in checks if not check.is_file]
    loaded = {check.name.partition("::")[0] for check in ran}
    unloaded = [f"{path}::{name}" for path, name in _test_functions(task) if path not in loaded]
    found = ran + [replace(check, is_file=False) for check in results_for(unloaded, checks)]
    return found or results_for(["the tests"], checks)


def _test_functions(task: Task) -> list[tuple[str, str]]:
    try:
        return [
            (str(PurePosixPath(path)), node.name)
            for path, source in task.tests.items()
            if path.endswith(".py")
            for node in ast.walk(ast.parse(source, path))
            if isinstance(node, ast.FunctionDef) and node.name.startswith("test")
        ]
    except SyntaxError as error:
        raise InputError(f"The tests of task {task.id} are not Python: {error}.") from error
