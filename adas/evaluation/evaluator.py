"""A design on many tasks: trials side by side, stopped early if it can't lead, then summed up."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, wait
from statistics import fmean
from typing import TypeVar

from adas.evaluation.harness import Harness
from adas.evaluation.judge import judge
from adas.evaluation.racing import can_still_lead, stages
from adas.evaluation.statistics import interval, paper_fitness
from adas.evaluation.trials import Trials
from adas.models.client import Client
from adas.projects import read_project
from adas.records.designs import Design
from adas.records.scores import RUBRIC_TOTAL, Evaluation, Rubric, Split, Trial
from adas.records.tasks import Task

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
    """In the predecessors' words."""
    if evaluation.rubric:
        return f"score: {evaluation.rubric.total:.0f} / {RUBRIC_TOTAL}"
    return paper_fitness(scores_of(evaluation))


class Evaluator:
    def __init__(self, harness: Harness, client: Client, pool: Executor):
        self.harness, self.client, self.pool = harness, client, pool
        self.settings = harness.settings
        self.trials = Trials(harness, client)

    def evaluate(
        self,
        design: Design,
        tasks: Sequence[Task],
        split: Split,
        *,
        judged: bool = False,
        leader: Evaluation | None = None,
    ) -> Evaluation:
        """With a `leader` to race against, the result may be partial."""
        trials: list[Trial] = []
        done = 0
        for size in stages(len(tasks)) if leader else [len(tasks)]:
            repeats = range(self.settings.n_repeat)
            pairs = [(task, repeat) for task in tasks[done:size] for repeat in repeats]
            trials += self.run(design, pairs)
            evaluation, done = self.summarise(trials, split), size
            scores = scores_of(evaluation)
            racing = leader and done < len(tasks) and len(scores) == done
            if leader and racing and not can_still_lead(scores, scores_of(leader)):
                break
        rubric = self.judge(design, trials, tasks) if judged else None
        return evaluation.model_copy(update={"partial": done < len(tasks), "rubric": rubric})

    def run(self, design: Design, pairs: Iterable[tuple[Task, int]]) -> list[Trial]:
        """A trial for each task and repeat number, side by side. Recorded ones cost nothing."""
        return map_all(self.pool, lambda pair: self.trials.run(design, *pair), pairs)

    def judge(
        self, design: Design, trials: Sequence[Trial], tasks: Sequence[Task]
    ) -> Rubric | None:
        """The judge's marks, in a domain that has a judge."""
        domain, texts = self.harness.domain, {task.id: task.inputs for task in tasks}
        if not domain.builds_projects:
            return None
        return judge(design, trials, texts, domain.description, self.client, self.harness.calls)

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
        )

    def _lacks_files(self, trial: Trial) -> bool:
        if trial.fault or trial.score or not self.harness.domain.builds_projects:
            return False
        try:
            return not read_project(trial.answer)
        except ValueError:
            return True
