"""Turns a candidate into a task, if its tests fail before the fix and pass after, in two rounds."""

import re
import threading
import time
from collections.abc import Sequence
from typing import Any

from adas.domains.coding.bugs import with_bug
from adas.domains.coding.checks import SKIPPED, Check, results_for
from adas.domains.coding.commits import changes_between
from adas.domains.coding.grading import Grader, hidden_files
from adas.errors import InputError
from adas.mining.candidates import Candidate, Dropped, Project
from adas.mining.history import source_lines_changed
from adas.mining.names import new_names
from adas.records.base import Record
from adas.records.tasks import Task
from adas.sandbox.packages import missing_package_advice
from adas.sandbox.workspaces.git import git
from adas.sandbox.workspaces.starts import start_folder
from adas.sandbox.workspaces.tree import Tree

MOST_SOURCE_LINES = 500
FIRST_RUN_SECONDS = 900
SYMPTOMS_SHOWN = 5
TRAILER = re.compile(r"(?im)^(?:[\w-]+-by|change-id|\(cherry picked)\b.*\n?")
ADDRESS = re.compile(r" at 0x[0-9a-f]+")


class Verified(Record):
    """What a task's line in the file is made from."""

    fields: dict[str, Any]
    message: str = ""
    symptoms: list[tuple[str, str]]  # a test's name, and how it fails
    failing: int
    names: Sequence[str] = ()


class Verifier:
    def __init__(self, project: Project, grader: Grader):
        """Runs the tests as they are now, which shows how long a run may take."""
        self.project, self.grader = project, grader
        self._lock = threading.Lock()
        self._seconds = FIRST_RUN_SECONDS
        began = time.monotonic()
        self.at_head = [self._run_head()]
        self._seconds = min(round(3 * (time.monotonic() - began)) + 10, FIRST_RUN_SECONDS)

    def verify(self, candidate: Candidate) -> Verified:
        try:
            return self._commit(candidate) if candidate.fix_commit else self._bug(candidate)
        except InputError as error:  # such as a partial clone, or a commit with a huge file
            raise Dropped("its files can't be read") from error

    def _commit(self, candidate: Candidate) -> Verified:
        repo, parent, commit = self.project.repo, candidate.commit, candidate.fix_commit
        if source_lines_changed(repo, parent, commit) > MOST_SOURCE_LINES:
            raise Dropped(f"it changes more than {MOST_SOURCE_LINES} lines of source")
        task = self._task(candidate.id, parent, test_commit=commit)
        fix = changes_between(repo, parent, commit)
        before, after = [], []
        for _ in range(2):
            after.append(self.grader.check(task, fix))
            if not any(check.passed for check in after[-1]):
                raise Dropped(_why_none_ran(task, after[-1]))
            before.append(self.grader.check_start(task, details=True))
            failing = _fixed(before, after)
        message = git(repo, "show", "--no-patch", "--no-show-signature", "--format=%B", commit)
        return self._verified(task, before, after, failing).model_copy(
            update={
                "message": TRAILER.sub("", message.decode(errors="replace")).strip(),
                "names": new_names(start_folder(task), fix, hidden_files(task)),
            }
        )

    def _bug(self, candidate: Candidate) -> Verified:
        task = self._task(candidate.id, candidate.commit, bug=candidate.bug)
        with self._lock:
            if len(self.at_head) < 2:
                self.at_head.append(self._run_head())
        broken, before = with_bug(task), []
        for rounds in (1, 2):
            before.append(self.grader.check_start(broken, details=True))
            failing = _fixed(before, self.at_head[:rounds], "no test catches the bug")
            if _unloaded(before[-1]) - _unloaded(self.at_head[0]):
                raise Dropped("the bug stops the tests from running")
        return self._verified(task, before, self.at_head, failing)

    def _run_head(self) -> list[Check]:
        return self.grader.check(self._task("head", self.project.head), {}, details=True)

    def _task(self, name: str, commit: str, **meta: Any) -> Task:
        project = self.project
        return Task(
            id=name,
            inputs=name,
            repo=str(project.repo),
            commit=commit,
            start=project.generated,
            requirements=project.requirements,
            meta={**meta, "test_command": project.test_command, "test_seconds": self._seconds},
        )

    def _verified(
        self, task: Task, before: list[list[Check]], after: list[list[Check]], failing: list[str]
    ) -> Verified:
        always = set.intersection(*map(_passed, [*before, *after]))
        unsteady = set.union(*map(_passed, before)) - always
        # Some tests get other parameters in each run, such as the time.
        unsteady |= {name.partition("[")[0] for name in _names(before[0]) ^ _names(before[1])}
        fields = task.model_dump(exclude_defaults=True, exclude={"inputs", "meta"}) | task.meta
        # A design's code may be slower than the project's own, and another machine too.
        fields |= {"test_seconds": max(3 * self._seconds, 60), "fail_to_pass": failing}
        fields |= {"ignored_tests": sorted(unsteady)} if unsteady else {}
        return Verified(fields=fields, symptoms=_symptoms(failing, before[0]), failing=len(failing))


def _why_none_ran(task: Task, checks: Sequence[Check]) -> str:
    """Old commits often import a package that the project has since given up."""
    output = "\n".join(f"{check.problem}\n{check.detail}" for check in checks)
    advice = missing_package_advice(output, Tree(start_folder(task)).paths())
    return f"its tests don't run here. {advice}" if advice else "its tests don't run here"


def _passed(checks: Sequence[Check]) -> set[str]:
    return {check.name for check in checks if check.passed}


def _names(checks: Sequence[Check]) -> set[str]:
    return {check.name for check in checks}


def _unloaded(checks: Sequence[Check]) -> set[str]:
    return {check.name for check in checks if check.is_file}


def _fixed(
    before: list[list[Check]],
    after: list[list[Check]],
    if_none: str = "no test fails before it and passes after",
) -> list[str]:
    """The tests that fail before and pass after, which must be the same in each round."""
    if any(check.stopped for checks in [*before, *after] for check in checks):
        raise Dropped("its tests ran past a limit")
    steady_names = set.intersection(*map(_names, after))
    pairs = zip(before, after, strict=True)
    rounds = [steady_names & (_passed(new) - _passed(old)) for old, new in pairs]
    if rounds[0] != rounds[-1]:
        raise Dropped("its tests gave different results the second time")
    if not rounds[0]:
        raise Dropped(if_none)
    return [check.name for check in after[0] if check.name in rounds[0]]


def _symptoms(failing: list[str], before: list[Check]) -> list[tuple[str, str]]:
    """A few failing tests with their errors, one case of each test before a second of any."""
    results = [check for check in results_for(failing, before) if check.problem != SKIPPED]
    firsts = {check.name.partition("[")[0]: check for check in reversed(results)}.values()
    by_detail: dict[str, str] = {}
    for check in [*reversed(firsts), *results]:
        by_detail.setdefault(ADDRESS.sub("", check.detail or check.problem), check.name)
    return [(name, detail) for detail, name in by_detail.items()][:SYMPTOMS_SHOWN]
