"""The coding domain: designs write or change a project, which is scored by running it."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from adas.domains.base import CLASSIC_SEEDS, Domain, Services
from adas.domains.coding import builtin
from adas.domains.coding.bugs import with_bug
from adas.domains.coding.builtin import suite as suite
from adas.domains.coding.expected import expected
from adas.domains.coding.grading import Grader, hidden_files, plan_of
from adas.domains.coding.hidden_tests import CASE_SECONDS
from adas.domains.task_files import Row
from adas.projects import read_project
from adas.records.outcomes import Changes, Outcome
from adas.records.tasks import Score, Task, Tasks
from adas.sandbox.workspaces.starts import start_folder
from adas.sandbox.workspaces.tree import with_files
from adas.settings import Settings
from adas.templates import render

WORKSPACE_SEEDS = ("shell_agent", "locate_edit_test", "best_of_forks")
ONLY_MAIN = {
    "type": "object",
    "properties": {"main.py": {"type": "string"}},
    "required": ["main.py"],
    "additionalProperties": False,
}


class Coding(Domain):
    seeds = (*CLASSIC_SEEDS, "test_driven")
    valid_size = 4
    test_size = 12
    builds_projects = True

    def __init__(self, settings: Settings, services: Services):
        super().__init__(settings, services)
        self.small_model, self.first_release = services.small_agents, settings.conditions == 1
        self.grader = Grader(services.run, self.hidden_files)
        version = "_first_release" if self.first_release else ""
        self.description = self._describe([])
        if self.small_model:  # it follows a format only where a schema enforces it
            answer = {"description": render("domains/coding_answer_small"), **ONLY_MAIN}
        else:
            answer = {"description": render(f"domains/coding_answer{version}")}
            self.instructions = render(f"domains/coding_agents{version}")
        self.fields = {"answer": answer}

    # Tasks

    def load(self) -> list[Task]:
        if self.settings.data_filename:
            tasks = self.task_reader.from_file(Path(self.settings.data_filename), self.read_task)
            if any(task.has_start for task in tasks):
                self.valid_size = len(builtin.VALIDATION_MIX)
            return tasks
        if self.small_model:
            self.train_size = 0
            return [task for task in builtin.suite() if task.size == "small"]
        if self.first_release:
            return builtin.first_release_suite()
        self.valid_size, self.train_size = len(builtin.VALIDATION_MIX), len(builtin.TRAINING_MIX)
        return builtin.suite()

    def read_task(self, row: Row) -> Task:
        return with_bug(super().read_task(row))

    def order(self, tasks: list[Task]) -> list[Task]:
        shuffled, sizes = super().order(tasks), {task.size for task in tasks}
        if not sizes <= set(builtin.SIZES):
            return shuffled
        if "workspace" in sizes:
            return builtin.default_order(shuffled)
        first = builtin.LOCAL_FIRST_TASKS if self.small_model else builtin.SMOKE_TASK
        return builtin.balanced_order(shuffled, first)

    def other_tasks(self, tasks: Tasks, harder: bool) -> Tasks | None:
        """A harder or an easier choice of the built-in tasks, if they are in use and have one."""
        if self.small_model or self.first_release or self.settings.data_filename:
            return None
        built_in = {task.id: task for task in builtin.suite()}
        is_default = all(built_in.get(task.id) == task for task in tasks.valid)
        return builtin.with_other_difficulty(tasks, harder) if is_default else None

    def use_tasks(self, tasks: Tasks) -> None:
        for task in [*tasks.valid, *tasks.test, *tasks.train]:
            plan_of(task)  # a bad one is refused before anything is paid for
        self.description = self._describe(tasks.valid)

    def _describe(self, tasks: Sequence[Task]) -> str:
        if self.first_release:
            return render("domains/coding_first_release")
        started = sum(task.has_start for task in tasks)
        return render(
            "domains/coding",
            total=len(tasks),
            started=started,
            repository=any(task.repo for task in tasks),
            cases=any(task.cases for task in tasks),
            tests=any(task.has_tests and not task.cases for task in tasks),
            packages=sorted({name for task in tasks for name in task.requirements}),
            case_seconds=CASE_SECONDS,
            small_model=self.small_model,
        )

    def starting_designs(self, tasks: Tasks) -> list[str]:
        """The starting designs. Tasks with starting files get mostly those that use a workspace."""
        usual = super().starting_designs(tasks)
        if self.small_model or self.first_release or self.seeds != Coding.seeds:
            return usual
        if not any(task.has_start for task in tasks.valid):
            return [*usual, "shell_agent"]
        return ["cot", "self_refine", "test_driven", *WORKSPACE_SEEDS]

    def right_answer(self, task: Task) -> None:
        """Tests decide, so there are no examples to copy."""

    def right_answer_text(self, task: Task, failed_cases: Collection[str] = ()) -> str:
        return expected(task, self.hidden_files(task), failed_cases)

    # Scoring

    def hidden_files(self, task: Task) -> Changes:
        return hidden_files(task)

    def unreadable(self, answer: Any) -> str:
        try:
            read_project(answer)
        except ValueError as error:
            return str(error)
        return ""

    def score(self, task: Task, answer: Any) -> Score:
        return self._score(task, {}, answer)

    def score_outcome(self, task: Task, outcome: Outcome) -> Score | float:
        if not outcome.changes:  # a subclass may have a `score` of its own
            return super().score_outcome(task, outcome)
        return self._score(task, outcome.changes, outcome.answer)

    def _score(self, task: Task, changes: Changes, answer: Any) -> Score:
        files: dict[str, str] = {}
        try:
            files = read_project(answer)
        except ValueError as error:
            if not changes:
                problem = f"The workspace is unchanged. {error}" if task.has_start else str(error)
                return Score(value=0 if task.has_tests else None, feedback=problem, kind="No files")
        if changes or task.has_start:
            changes = with_files(start_folder(task), changes, files)
        else:
            changes = dict(files)
        if not task.has_tests:
            return Score(value=None, feedback=f"Built {', '.join(changes)}. The task has no tests.")
        return self.grader.grade(task, changes)
