"""The coding domain and its built-in suite of tasks."""

import itertools
import tomllib
from pathlib import Path
from statistics import fmean
from typing import Any

from adas.domains.base import CLASSIC_SEEDS, Domain, Services
from adas.domains.coding.hidden_tests import Check, run_cases, run_pytest
from adas.domains.task_files import read_tasks
from adas.projects import read_project
from adas.records.tasks import Score, Task
from adas.settings import Settings
from adas.templates import render

SUITE = Path(__file__).parent / "suite"
FIRST_TASKS = ("weather",)  # the smoke task
LOCAL_FIRST_TASKS = ("second_largest", "acronym")  # where a 1.7B model passes some cases
# In the suite's own proportions, so that every four tasks in a row are balanced.
SIZE_PATTERN = ("ordinary", "hard", "ordinary", "small")
FAILURES_SHOWN = 6


def suite() -> list[Task]:
    return [
        Task(id=path.stem, **tomllib.loads(path.read_text(encoding="utf-8")))
        for path in sorted(SUITE.glob("*.toml"))
    ]


class Coding(Domain):
    seeds = (*CLASSIC_SEEDS, "test_driven")
    valid_size = 4
    test_size = 12
    builds_projects = True

    def __init__(self, settings: Settings, services: Services):
        super().__init__(settings, services)
        self.small_model = services.small_agents
        self.description = render("domains/coding")
        answer: dict[str, Any] = {"description": render("domains/coding_answer")}
        if self.small_model:  # it can't keep to a format that the schema doesn't enforce
            answer |= {
                "description": render("domains/coding_answer_small"),
                "type": "object",
                "properties": {"main.py": {"type": "string"}},
                "required": ["main.py"],
                "additionalProperties": False,
            }
        else:
            self.instructions = render("domains/coding_agents")
        self.fields = {"answer": answer}

    def load(self) -> list[Task]:
        settings = self.settings
        if settings.data_filename:
            return read_tasks(Path(settings.data_filename), settings.input_column)
        return [task for task in suite() if task.size == "small" or not self.small_model]

    def order(self, tasks: list[Task]) -> list[Task]:
        shuffled = super().order(tasks)
        if any(task.size not in SIZE_PATTERN for task in tasks):
            return shuffled
        first = LOCAL_FIRST_TASKS if self.small_model else FIRST_TASKS
        shuffled.sort(key=lambda task: first.index(task.id) if task.id in first else len(first))
        by_size = {size: iter([t for t in shuffled if t.size == size]) for size in SIZE_PATTERN}
        turns = itertools.islice(itertools.cycle(SIZE_PATTERN), len(SIZE_PATTERN) * len(tasks))
        return [task for size in turns if (task := next(by_size[size], None))]

    def score(self, task: Task, answer: Any) -> Score:
        has_tests = bool(task.cases or task.tests)
        try:
            files = read_project(answer)
        except ValueError as error:
            return Score(value=0 if has_tests else None, feedback=str(error))
        if not has_tests:
            return Score(value=None, feedback=f"Built {', '.join(files)}. The task has no tests.")
        run = self.services.run
        checks = run_cases(task, files, run) + run_pytest(task, files, run)
        return Score(value=fmean(check.passed for check in checks), feedback=_feedback(checks))


def _feedback(checks: list[Check]) -> str:
    by_problem: dict[str, list[str]] = {}
    for check in checks:
        if not check.passed:
            by_problem.setdefault(check.problem, []).append(check.name)
    lines = [f"Passed {sum(check.passed for check in checks)} of {len(checks)}."]
    lines += [f"Failed: {'; '.join(names)}. {problem}" for problem, names in by_problem.items()]
    return "\n".join(lines[: 1 + FAILURES_SHOWN])
