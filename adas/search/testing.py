"""Runs trials for the search, and remembers what each generation has seen of them."""

import threading
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from statistics import fmean

from adas.errors import Unanswerable
from adas.evaluation.evaluator import Evaluator, fitness
from adas.records.designs import Design
from adas.records.scores import Evaluation, Split, Trial
from adas.records.tasks import Task, Tasks
from adas.search.history import FEW_TASKS, History, Scores
from adas.search.leaks import leaks_answers
from adas.store.run import Run

Pairs = Sequence[tuple[Task, int]]  # each with a repeat number


class Scoring:
    """Trials and evaluations of designs on the run's tasks, for use from many threads."""

    def __init__(self, evaluator: Evaluator, tasks: Tasks, n_repeat: int, run: Run):
        self.evaluator, self.tasks, self.n_repeat, self._run = evaluator, tasks, n_repeat, run
        self._running: dict[tuple[str, str, int], threading.Lock] = {}

    def run(self, design: Design, pairs: Pairs) -> list[Trial]:
        """Run the trials. Generations that ask for the same one at once pay for it only once."""
        with ExitStack() as stack:
            for key in sorted({(design.scope, task.id, repeat) for task, repeat in pairs}):
                stack.enter_context(self._running.setdefault(key, threading.Lock()))
            return self.evaluator.run(design, pairs)

    def pairs(self, tasks: Sequence[Task], rounds: int = 1) -> Pairs:
        return [(task, repeat) for task in tasks for repeat in range(self.n_repeat * rounds)]

    def validated(self, design: Design) -> Design:
        return self.scored(design, self.run(design, self.pairs(self.tasks.valid)))

    def scored(self, design: Design, trials: Sequence[Trial], split: Split = "valid") -> Design:
        """The design with an evaluation, which is partial unless it covers all of validation."""
        valid, train = self.tasks.valid, self.tasks.train
        marks = {
            "partial": split != "valid" or len({trial.task for trial in trials}) < len(valid),
            "rubric": self.evaluator.judge(design, trials, [*valid, *train]),
            "leaks_answers": bool(design.number) and self._leaks_answers(design.code),
        }
        evaluation = self.summarise(trials, split).model_copy(update=marks)
        return design.model_copy(update={"evaluation": evaluation, "fitness": fitness(evaluation)})

    def summarise(self, trials: Sequence[Trial], split: Split = "valid") -> Evaluation:
        return self.evaluator.summarise(trials, split)

    def _leaks_answers(self, code: str) -> bool:
        tasks, starting = self.tasks, [each.code for each in self._run.designs if not each.number]
        labels = tasks.answer_schema.get("enum", [])
        return leaks_answers(code, tasks.valid, tasks.train, labels, starting)


class Tester:
    """One generation's trials.

    It sees only these and its history, so other running generations can't affect it.
    """

    def __init__(self, scoring: Scoring, history: History):
        self.scoring, self.history = scoring, history
        self.valid, self.train = scoring.tasks.valid, scoring.tasks.train
        self.tasks = {task.id: task for task in [*self.train, *self.valid]}
        self.has_few_tasks = len(self.valid) < FEW_TASKS
        self.seen: dict[tuple[str, str, int], Trial] = {}
        self.calls = 0  # the model calls of trials that were not already in its history

    def run(self, design: Design, pairs: Pairs) -> list[Trial]:
        known, trials = self.scores(design), self.scoring.run(design, pairs)
        for trial in trials:
            self.calls += trial.calls * (trial.repeat not in known.get(trial.task, {}))
            self.seen[design.scope, trial.task, trial.repeat] = trial
        return trials

    def sample(self, design: Design, pairs: Pairs) -> list[Trial]:
        """As `run`, but leaves out any task that the service refuses."""
        with suppress(Unanswerable):
            return self.run(design, pairs)
        trials = []
        for pair in pairs:
            with suppress(Unanswerable):
                trials += self.run(design, [pair])
        return trials

    def once_more(self, design: Design, tasks: Iterable[str]) -> list[Trial]:
        known = self.scores(design)
        pairs = [(self.tasks[task], max(known.get(task, [-1])) + 1) for task in tasks]
        return self.sample(design, pairs)

    def worst(self, design: Design, tasks: Iterable[str]) -> list[Trial]:
        """The design's worst recorded trial of each task that it has tried. Costs nothing."""
        known = self.scores(design)
        met = [(self.tasks[task], known[task]) for task in tasks if task in known]
        return self.run(design, [(task, min(got, key=got.__getitem__)) for task, got in met])

    def scores(self, design: Design) -> Scores:
        known = self.history.scores(design)
        for (scope, task, repeat), trial in self.seen.items():
            if scope == design.scope and (score := fine_score(trial)) is not None:
                known.setdefault(task, {})[repeat] = score
        return {task: repeats for task, repeats in known.items() if task in self.tasks}

    def validated(self, design: Design) -> Design:
        return self.scoring.scored(design, self.run(design, self.scoring.pairs(self.valid)))

    def scored_so_far(self, design: Design, finish: bool = True) -> Design:
        """The design, scored on its first trials of training or validation tasks.

        Whichever set it has tried more of is used. With `finish`, a nearly full validation is
        completed.
        """
        valid, train = (
            [self.seen[key] for task in tasks if (key := (design.scope, task.id, 0)) in self.seen]
            for tasks in (self.valid, self.train)
        )
        if finish and len(valid) >= len(self.valid) - 2:  # at most two tasks are left
            return self.validated(design)
        if len(train) > len(valid) and not (valid and self.has_few_tasks):
            return self.scoring.scored(design, train, "train")
        return self.scoring.scored(design, valid)


def fine_score(trial: Trial) -> float | None:
    """The score, averaged with the test cases' scores so that partial progress shows."""
    if trial.score is None:
        return 0 if trial.fault else None
    if trial.score == 1 or not trial.cases:
        return trial.score
    return (trial.score + fmean(trial.cases.values())) / 2
