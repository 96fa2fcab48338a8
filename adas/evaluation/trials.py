"""One design on one task: run it, score the answer, and keep the result."""

from collections.abc import Callable
from functools import partial

from pydantic import ValidationError

from adas.errors import AdasError
from adas.evaluation.harness import Harness
from adas.evaluation.running import DesignRunner
from adas.models.client import Client
from adas.records.base import digest
from adas.records.designs import Design
from adas.records.outcomes import Outcome
from adas.records.scores import Trial
from adas.records.tasks import Score, Task
from adas.settings import Settings

SINGLE_TASK = "task"  # the id of a task that is in no split


def seed_for(settings: Settings, task_id: str, repeat: int) -> int:
    return int(digest(settings.shuffle_seed, task_id, repeat), 16) % 2**32


class Trials:
    def __init__(self, harness: Harness, client: Client):
        self.harness, self.client, self.journal = harness, client, client.journal
        self.runner = DesignRunner(harness, client)

    def run(self, design: Design, task: Task, repeat: int = 0) -> Trial:
        """The design's score on the task. A trial that is in the journal is not run again.

        The exception is one that was cut off, once the cap has been raised.
        """
        recorded = self.journal.get(Trial, design.scope, self.key(task, repeat))
        if recorded and not 0 < recorded.cut_off_at < self.harness.settings.max_tokens:
            return recorded
        return self.journal.add(self.perform(design, task, repeat, partial(self.score, task)))

    def key(self, task: Task, repeat: int) -> str:
        return f"{task.id}/{repeat}/{self.harness.settings.agent_model}"

    def perform(
        self, design: Design, task: Task, repeat: int, score: Callable[[Outcome], Score]
    ) -> Trial:
        key = self.key(task, repeat)
        seed = seed_for(self.harness.settings, task.id, repeat)
        outcome, calls = self.runner.run(design.code, task, f"{design.scope}/{key}", seed)
        if outcome.fault:
            result = Score(value=0 if self._is_scored(task) else None, feedback=str(outcome.fault))
        else:
            result = score(outcome)
        costs = [call.cost_usd for call in calls if call.cost_usd is not None]
        return Trial(
            scope=design.scope,
            key=key,
            task=task.id,
            repeat=repeat,
            answer=outcome.answer,
            changes=outcome.changes,
            fault=outcome.fault,
            steps=outcome.steps,
            score=result.value,
            feedback=result.feedback,
            failure_kind=result.kind,
            cases=result.cases,
            cut_off_at=self.harness.settings.max_tokens
            * bool(outcome.fault and outcome.fault.kind == "cut_off"),
            calls=len(calls),
            tokens=sum(call.input_tokens + call.output_tokens for call in calls),
            cost_usd=sum(costs) if len(costs) == len(calls) else None,
        )

    def score(self, task: Task, outcome: Outcome) -> Score:
        """The domain may be the user's own code, so its slips get a clear message too."""
        try:
            score = self.harness.domain.grade(task, outcome)
            return score if isinstance(score, Score) else Score(value=float(score))
        except AdasError:
            raise
        except ValidationError as error:
            given = error.errors()[0]["input"]
            problem = f"gave {given!r}; a score is a number from 0 to 1"
            raise AdasError(f"The scorer {problem} (task {task.id}).") from error
        except Exception as error:
            raise AdasError(f"The scorer failed on task {task.id}: {error!r}.") from error

    def _is_scored(self, task: Task) -> bool:
        return bool(task.cases or task.tests) or not self.harness.domain.builds_projects
