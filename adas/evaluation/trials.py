"""One design on one task. Its outcome is paid for and kept; its score and cost are derived."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ValidationError

from adas.domains import Domain
from adas.errors import AdasError
from adas.evaluation.latency import longest_chain
from adas.evaluation.running import DesignRunner
from adas.records.base import digest
from adas.records.calls import Call
from adas.records.designs import Design
from adas.records.outcomes import Outcome
from adas.records.scores import Trial
from adas.records.tasks import Score, Task
from adas.store.journal import Journal
from adas.templates import clip

SINGLE_TASK = "task"  # the id of a task that is in no split
Pricer = Callable[[int, int], float]  # dollars for so many input and output tokens


def seed_for(shuffle_seed: int, task_id: str, repeat: int) -> int:
    return int(digest(shuffle_seed, task_id, repeat), 16) % 2**32


class Trials:
    def __init__(
        self,
        runner: DesignRunner,
        domain: Domain,
        journal: Journal,
        prices: Mapping[str, Pricer],
        *,
        agent_model: str,
        max_tokens: int,
        seed: int,
        scorer_errors_score_zero: bool = False,
    ):
        self.runner, self.domain, self.journal, self.prices = runner, domain, journal, prices
        self.agent_model, self.max_tokens, self.seed = agent_model, max_tokens, seed
        self.scorer_errors_score_zero = scorer_errors_score_zero

    def run(self, design: Design, task: Task, repeat: int = 0) -> Trial:
        """The design's score on the task. A trial that is in the journal is not run again.

        The exception is one that was cut off, once the cap has been raised.
        """
        kept = self.kept(design, task, repeat, self.agent_model)
        if not kept or 0 < kept.cut_off_at < self.max_tokens:
            return self.journal.add(self.scored(self.perform(design, task, repeat), task))
        return self.updated(kept, task)

    def kept(self, design: Design, task: Task, repeat: int, agent_model: str) -> Trial | None:
        return self.journal.get(Trial, design.scope, _key(task, repeat, agent_model))

    def perform(self, design: Design, task: Task, repeat: int = 0) -> Trial:
        """A trial that is not yet scored."""
        key, seed = _key(task, repeat, self.agent_model), seed_for(self.seed, task.id, repeat)
        outcome, calls = self.runner.run(design.code, task, f"{design.scope}/{key}", seed)
        costs = [call.cost_usd for call in calls if call.cost_usd is not None]
        was_cut_off = outcome.fault and outcome.fault.kind == "cut_off"
        return Trial(
            **dict(outcome),
            scope=design.scope,
            key=key,
            task=task.id,
            repeat=repeat,
            score=None,
            feedback="",
            cut_off_at=self.max_tokens if was_cut_off else 0,
            calls=len(calls),
            tokens=sum(call.input_tokens + call.output_tokens for call in calls),
            cost_usd=sum(costs) if len(costs) == len(calls) else None,
            latency_s=longest_chain(outcome.steps, calls),
        )

    def updated(
        self, trial: Trial, task: Task, *, rescore: bool = False, reprice: bool = False
    ) -> Trial:
        """A kept trial under today's scorer and prices.

        One from format 1 names no scorer, and keeps its score unless `rescore` is set.
        """
        current = trial
        if rescore or trial.scorer not in ("", self.domain.scorer_id):
            current = self.scored(current, task)
        if self.prices and (reprice or trial.cost_usd is None):
            current = self._priced(current)
        return trial if current == trial else self.journal.add(current)

    def scored(self, trial: Trial, task: Task) -> Trial:
        if trial.fault:
            counts = task.has_tests or not self.domain.builds_projects
            score = Score(value=0 if counts else None, feedback=str(trial.fault), kind="fault")
        else:
            score = self._grade(task, trial)
        fields = {"score": score.value, "feedback": score.feedback, "cases": score.cases}
        fields |= {"failure_kind": score.kind, "scorer": self.domain.scorer_id}
        return trial.model_copy(update=fields | {"problems": score.problems})

    def _grade(self, task: Task, outcome: Outcome) -> Score:
        """The domain may be the user's own code, so its mistakes get a clear message too."""
        try:
            score: Any = self.domain.score_outcome(task, outcome)
            return score if isinstance(score, Score) else Score(value=float(score))
        except AdasError:
            raise
        except ValidationError as error:
            given = error.errors()[0]["input"]
            problem = f"gave {given!r}; a score is a number from 0 to 1"
            raise AdasError(f"The scorer {problem} (task {task.id}).") from error
        except Exception as error:
            if self.scorer_errors_score_zero:  # the error's message may quote the right answer
                kind = f"The scorer raised {type(error).__name__} on this answer."
                return Score(value=0, feedback=kind, kind=kind)
            raise AdasError(
                f"The scorer failed on task {task.id}, with the answer "
                f"{clip(repr(outcome.answer), 300)}: {error!r}. Mend it, or score such answers 0 "
                "with --on_scorer_error zero. Paid calls are kept."
            ) from error

    def _priced(self, trial: Trial) -> Trial:
        calls = self.journal.all(Call, trial.call_scope)
        if not calls or any(call.model not in self.prices for call in calls):
            return trial
        cost = sum(self.prices[c.model](c.input_tokens, c.output_tokens) for c in calls)
        # The journal also has replies that were asked for again, which a trial doesn't count.
        tokens = sum(call.input_tokens + call.output_tokens for call in calls)
        return trial.model_copy(update={"cost_usd": cost * trial.tokens / max(tokens, 1)})


def _key(task: Task, repeat: int, agent_model: str) -> str:
    return f"{task.id}/{repeat}/{agent_model}"
