"""What a trial handed in, beside what was wanted of it."""

import ast
import shlex
from collections.abc import Iterator
from contextlib import suppress

from adas.domains.coding.hidden_tests import case_names
from adas.errors import AdasError
from adas.projects import read_project
from adas.records.outcomes import Changes
from adas.records.scores import Trial
from adas.records.tasks import Case, Task, as_text
from adas.sandbox.workspaces.patches import patch
from adas.sandbox.workspaces.starts import start_folder
from adas.sandbox.workspaces.tree import with_files
from adas.search.syntax import UNPARSABLE
from adas.views.transcript import Part, Turn


def answer_beside_target(trial: Trial, task: Task | None, builds_projects: bool) -> list[Part]:
    """An answer that is files is left to `work_of`."""
    parts = []
    if trial.answer is not None and not (builds_projects and _answered_files(trial)):
        parts.append(Part("answer", as_text(trial.answer), "reply"))
    if task and task.targets is not None:
        parts.append(Part("target", as_text(task.targets), "expected"))
    return parts


def work_of(trial: Trial, task: Task | None, builds_projects: bool) -> list[Part]:
    """The patch to the task's start, or else each file."""
    files = _answered_files(trial) if builds_projects else {}
    # Without a commit, a repository may have changed since the trial.
    if task and (task.commit if task.repo else task.start) and (files or trial.changes):
        with suppress(AdasError):  # the repository is not on this machine
            start = start_folder(task)
            changes = with_files(start, trial.changes, files)
            return [Part("patch", patch(start, changes, binary=False) or "No change.", "patch")]
    return files_of(trial.changes | files)


def files_of(changes: Changes) -> list[Part]:
    notes = {type(None): "(deleted)", dict: "(binary or executable)"}
    return [Part(path, notes.get(type(text), str(text)), "file") for path, text in changes.items()]


def failed_cases(trial: Trial, task: Task | None) -> Iterator[Turn]:
    cases = dict(zip(case_names(task), task.cases, strict=True)) if task else {}
    for name, score in trial.cases.items():
        if score < 1:
            parts: list[Part] = []
            if task:
                parts += (
                    _case_parts(task, cases[name]) if name in cases else _test_parts(task, name)
                )
            if problem := trial.problems.get(name):
                parts.append(Part("what happened", problem, "reply"))
            yield Turn(name, f"{score:.0%}" if score else "", parts)


def _answered_files(trial: Trial) -> dict[str, str]:
    try:
        return read_project(trial.answer)
    except ValueError:  # the trial's feedback says why
        return {}


def _case_parts(task: Task, case: Case) -> Iterator[Part]:
    yield Part("command", shlex.join([*task.command, *case.args]))
    yield from (Part(f"file {path}", text) for path, text in case.files.items())
    if case.stdin:
        yield Part("input", case.stdin)
    status = f", with exit status {case.exit_code}" if case.exit_code else ""
    yield Part(f"expected output{status}", case.stdout, "expected")


def _test_parts(task: Task, name: str) -> Iterator[Part]:
    path, *names = name.partition("[")[0].split("::")
    with suppress(*UNPARSABLE):
        for node in ast.walk(ast.parse(task.tests.get(path, ""))):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name in names:
                yield Part("the test", ast.unparse(node), "expected")
