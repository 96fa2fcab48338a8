"""Runs a built project against a task's hidden tests. Feedback never holds an expected value."""

import ast
import json
import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from adas.errors import InputError
from adas.records.tasks import Case, Task
from adas.sandbox.program import Program, Result, Runner
from adas.templates import clip

CASE_SECONDS = 5
PYTEST_SECONDS = 60
PYTEST_DRIVER = Path(__file__).with_name("pytest_driver.py")
# What pytest or Python would load from a project unasked.
HOOK_FILES = {"conftest.py", "sitecustomize.py", "usercustomize.py"}


@dataclass(frozen=True)
class Check:
    name: str
    problem: str = ""

    @property
    def passed(self) -> bool:
        return not self.problem


def run_cases(task: Task, files: dict[str, str], run: Runner) -> list[Check]:
    """The expected output stays in this process, so a program can neither see nor fake it."""

    def check(number: int, case: Case) -> Check:
        command = [*task.command, *case.args]
        result = run(Program(files | task.files | case.files, command, case.stdin, CASE_SECONDS))
        return Check(case.name or f"case {number}", _compare(case, result))

    with ThreadPoolExecutor(16) as pool:
        return list(pool.map(check, range(1, len(task.cases) + 1), task.cases))


def _compare(case: Case, result: Result) -> str:
    if result.stopped:
        return f"The program {result.stopped}."
    if _lines(result.stdout) != _lines(case.stdout):
        problem = "Wrong output." if result.stdout.strip() else "No output."
    elif result.exit_code != case.exit_code:
        problem = f"Wrong exit status, {result.exit_code}."
    else:
        return ""
    return f"{problem}\n{clip(result.stderr.strip(), 600)}".strip()


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().split("\n")]


def run_pytest(task: Task, files: dict[str, str], run: Runner) -> list[Check]:
    """A test counts only if the driver reports it, under a token that the project isn't given."""
    if not task.tests:
        return []
    written = _test_functions(task)
    token = secrets.token_hex(16)
    project = {p: text for p, text in files.items() if PurePosixPath(p).name not in HOOK_FILES}
    driver = {"_adas_driver.py": PYTEST_DRIVER.read_text(encoding="utf-8")}
    command = ["python", "-P", *driver, *(p for p in task.tests if p.endswith(".py"))]
    result = run(
        Program(project | task.files | task.tests | driver, command, token, PYTEST_SECONDS)
    )
    reports = [line.partition(token)[2] for line in result.stdout.split("\n") if token in line]
    try:
        problems = dict(json.loads(report) for report in reports)
        checks = [Check(str(name), str(problem)) for name, problem in problems.items()]
    except (ValueError, TypeError):
        checks = []
    # A file that can't be imported, or an exit during collection, must not shrink the total.
    collected = {check.name.partition("::")[0] for check in checks if "::" in check.name}
    reasons = {check.name: check.problem for check in checks}
    unreported = f"The program {result.stopped or 'ended the test run early'}."
    return [check for check in checks if "::" in check.name] + [
        Check(f"{path}::{name}", reasons.get(path) or unreported)
        for path, name in written
        if path not in collected
    ] or [Check("the tests", unreported)]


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
