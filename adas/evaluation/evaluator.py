"""A design on many tasks: trials side by side, and then summed up."""

import itertools
import logging
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, wait
from dataclasses import dataclass
from statistics import fmean
from typing import Any, TypeVar

from adas.errors import Unanswerable
from adas.evaluation.harness import Harness
from adas.evaluation.judge import judge
from adas.evaluation.statistics import interval, paper_fitness
from adas.evaluation.trials import Trials
from adas.models.client import Client
from adas.projects import read_project
from adas.records.designs import Design
from adas.records.scores import (
    RUBRIC_TOTAL,
    Evaluation,
    LeftOut,
    Rubric,
    Split,
    Trial,
    mean_latency,
)
from adas.records.tasks import Task, Tasks
from adas.settings import Settings

log = logging.getLogger("adas")
A = TypeVar("A")
B = TypeVar("B")


def map_all(pool: Executor, work: Callable[[A], B], items: Iterable[A]) -> list[B]:
    """Like `pool.map`, but an error is raised only once nothing is running."""
    futures = [pool.submit(work, item) for item in items]
    wait(futures)
    return [future.result() for future in futures]


def scores_of(evaluation: Evaluation) -> list[float]:
    return [score for score in evaluation.task_scores.values() if score is not None]


def fitness(evaluation: Evaluation) -> str:
    """The `fitness` text of an archive entry, in the format of ADAS's predecessors."""
    if evaluation.rubric:
        return f"score: {evaluation.rubric.total:.0f} / {RUBRIC_TOTAL}"
    return paper_fitness(scores_of(evaluation))


@dataclass(frozen=True)
class Scored:
    """An evaluation, with its design and trials."""

    design: Design
    evaluation: Evaluation
    trials: list[tuple[Task, Trial]]


class Evaluator:
    def __init__(
        self, settings: Settings, harness: Harness, client: Client, trials: Trials, pool: Executor
    ):
        self.settings, self.harness, self.client = settings, harness, client
        self.trials, self.pool = trials, pool
        self.domain, self.journal, self.n_repeat = trials.domain, trials.journal, settings.n_repeat
        self._tasks: dict[str, Task] = {}

    @property
    def money_left(self) -> float:
        budget = self.client.budget
        return math.inf if budget.unpriced else budget.cap - budget.spent

    def prepare(self, tasks: Tasks) -> None:
        """Tell the domain and the tools which tasks there are, before any trial."""
        self._tasks = {task.id: task for task in (*tasks.train, *tasks.valid, *tasks.test)}
        self.domain.use_tasks(tasks)
        self.harness.train = tasks.train

    def check_ready(self, with_judge: bool = True) -> None:
        """Raise if the sandbox or a model doesn't work, before any costly work."""
        sandbox = self.harness.sandbox
        _ = sandbox.isolation, sandbox.installed()
        self.client.first_contact(with_judge)

    def answerable(self, designs: Sequence[Design], tasks: Sequence[Task]) -> list[Task]:
        """Run the designs, and return the tasks without any that the service refused."""

        def refusal(job: tuple[Design, Task, int]) -> str:
            try:
                self.trials.run(*job)
            except Unanswerable as error:
                return str(error)
            return ""

        tasks = [task for task in tasks if not self.journal.get(LeftOut, key=task.id)]
        jobs = list(itertools.product(designs, tasks, range(self.n_repeat)))
        refused: dict[str, dict[str, str]] = defaultdict(dict)
        for (design, task, _), reason in zip(jobs, self.map(refusal, jobs), strict=True):
            refused[design.scope] |= {task.id: reason} if reason else {}
        # If every task is refused for a design, the design is the cause and no task is dropped.
        some = (reasons for reasons in refused.values() if len(reasons) < max(len(tasks), 2))
        left_out = {name: reason for reasons in some for name, reason in reasons.items()}
        for name, reason in left_out.items():
            log.warning("Task %s is left out for every design. %s", name, reason)
            self.journal.add(LeftOut(key=name, reason=reason))
        return [task for task in tasks if task.id not in left_out]

    def map(self, work: Callable[[A], B], items: Iterable[A]) -> list[B]:
        return map_all(self.pool, work, items)

    def evaluate(
        self, design: Design, tasks: Sequence[Task], split: Split, *, judged: bool = False
    ) -> Evaluation:
        trials = self.run(design, itertools.product(tasks, range(self.n_repeat)))
        rubric = self.judge(design, trials, tasks) if judged else None
        return self.summarise(trials, split).model_copy(update={"rubric": rubric})

    def run(self, design: Design, pairs: Iterable[tuple[Task, int]]) -> list[Trial]:
        """A trial for each task and repeat number, side by side. Recorded ones cost nothing."""
        return self.map(lambda pair: self.trials.run(design, *pair), pairs)

    def judge(
        self, design: Design, trials: Sequence[Trial], tasks: Sequence[Task]
    ) -> Rubric | None:
        """The judge's marks, in a domain that has a judge."""
        domain, texts = self.domain, {task.id: task.inputs for task in tasks}
        if not domain.builds_projects:
            return None
        how = (self.client, self.harness.calls, self.settings.judge_samples, self.settings.language)
        try:
            return judge(design, trials, texts, domain.description, *how)
        except Unanswerable as error:
            if all(trial.score is None for trial in trials):
                raise
            log.warning("%s has no marks from the judge. %s", design.name, error)
            return None

    def summarise(self, trials: Sequence[Trial], split: Split) -> Evaluation:
        by_task: dict[str, list[float]] = defaultdict(list)
        for trial in trials:
            by_task[trial.task] += [] if trial.score is None else [trial.score]
        # Repeats of a task are not independent, so the task is the unit of every interval.
        task_scores = {task: fmean(scores) if scores else None for task, scores in by_task.items()}
        scores = [score for score in task_scores.values() if score is not None]
        low, high = interval(scores) if scores else (None, None)
        costs = [trial.cost_usd for trial in trials if trial.cost_usd is not None]
        return Evaluation(
            domain=self.settings.domain,
            split=split,
            agent_model=self.settings.agent_model,
            score=fmean(scores) if scores else None,
            low=low,
            high=high,
            n=len(scores) or len(task_scores),
            trials=len(trials),
            task_scores=task_scores,
            cost_usd=fmean(costs) if len(costs) == len(trials) else None,
            tokens=fmean(trial.tokens for trial in trials),
            calls=fmean(trial.calls for trial in trials),
            faults=sum(bool(trial.fault) and not trial.cut_off_at for trial in trials),
            cut_off=sum(bool(trial.cut_off_at) for trial in trials),
            without_files=sum(map(self._lacks_files, trials)),
            scorer=min(trial.scorer for trial in trials),
            figures=self._figures(trials),
            latency_s=mean_latency(trials),
        )

    def _figures(self, trials: Sequence[Trial]) -> dict[str, Any]:
        known = [trial for trial in trials if trial.task in self._tasks]
        tasks = [self._tasks[trial.task] for trial in known]
        return self.domain.figures(tasks, [trial.answer for trial in known]) if known else {}

    def _lacks_files(self, trial: Trial) -> bool:
        if trial.fault or trial.score or trial.changes or not self.domain.builds_projects:
            return False
        try:
            return not read_project(trial.answer)
        except ValueError:
            return True
