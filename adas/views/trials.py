"""A design's own trials, as the report and `adas trace` list them."""

from functools import cached_property

from adas.evaluation.phrases import SPLITS
from adas.records.designs import Design
from adas.records.scores import Split, Trial
from adas.records.tasks import Task
from adas.store.run import Run

RESCORE = ("--rescore", "--n_generation", "0")  # gives imported designs trials, and proposes none


class TrialFinder:
    """It reads the run's tasks once, for any number of designs."""

    def __init__(self, run: Run):
        self.run = run

    @cached_property
    def tasks(self) -> dict[str, tuple[Split, Task]]:
        """By id: validation tasks, then held-out ones, then training ones."""
        if not (tasks := self.run.tasks):
            return {}
        sets: dict[Split, list[Task]] = {
            "valid": tasks.valid,
            "test": tasks.test,
            "train": tasks.train,
        }
        return {task.id: (split, task) for split, some in sets.items() for task in some}

    @cached_property
    def _repeats(self) -> int:
        return settings.n_repeat if (settings := self.run.settings) else 1

    def of(self, design: Design) -> list[Trial]:
        # A run that changed its agent model has trials that no score of this design is from.
        evaluations = filter(None, (design.evaluation, design.test_evaluation))
        models = tuple(f"/{evaluation.agent_model}" for evaluation in evaluations)
        trials = (trial for trial in self.run.trials(design) if trial.key.endswith(models or ""))
        return [trial for trial in trials if not self._is_controls(trial)]

    def task(self, trial: Trial) -> Task | None:
        return self.tasks[trial.task][1] if trial.task in self.tasks else None

    def split(self, trial: Trial) -> Split:
        """`all` for a task that the run has since given up."""
        if trial.task in self.tasks:
            return self.tasks[trial.task][0]
        return "all" if self.tasks else "valid"

    def kind(self, trial: Trial) -> str:
        return f"{SPLITS[self.split(trial)] or 'former'} task"

    def _is_controls(self, trial: Trial) -> bool:
        """The verdict's control draws further samples of a starting design on held-out tasks."""
        return self.split(trial) == "test" and trial.repeat >= self._repeats


def builds_projects(run: Run) -> bool:
    """Read from the record, as a view must not import a domain that a stranger's archive names."""
    is_judged = any(design.evaluation and design.evaluation.rubric for design in run.designs)
    return is_judged or run.domain == "coding"
