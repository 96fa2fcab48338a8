"""Scored trials, and what they add up to."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field

from adas.records.base import Line, Record
from adas.records.outcomes import Outcome

Split = Literal["train", "valid", "test", "all"]
RUBRIC_TOTAL = 80


class Trial(Line, Outcome):
    """A design on one task. Cost and tokens count accepted replies, not those asked for again."""

    task: str
    repeat: int
    score: float | None
    feedback: str
    failure_kind: str = ""
    cases: dict[str, float] = {}
    problems: dict[str, str] = {}
    cut_off_at: int = 0  # --max_tokens at the time, if it ended the trial
    calls: int
    tokens: int
    cost_usd: float | None
    latency_s: float | None = None  # along the longest chain of calls
    scorer: str = ""  # see Domain.scorer_id

    @property
    def call_scope(self) -> str:
        return f"{self.scope}/{self.key}"


def mean_latency(trials: Sequence[Trial]) -> float | None:
    known = [trial.latency_s for trial in trials if trial.latency_s is not None]
    return sum(known) / len(known) if known else None


class Rubric(Record):
    """The judge's samples combined: each item's mean mark, its range and one reason."""

    total: float
    totals: list[int]
    marks: dict[str, float]
    spread: dict[str, int]
    reasons: dict[str, str]
    model: str


class Evaluation(Record):
    """A design's trials on one split. Cost, tokens and calls are means for one task."""

    domain: str
    split: Split
    agent_model: str
    score: float | None
    low: float | None
    high: float | None
    n: int  # tasks
    trials: int = 0
    task_scores: dict[str, float | None]
    cost_usd: float | None
    tokens: float
    calls: float
    faults: int = 0
    cut_off: int = 0
    without_files: int = 0
    partial: bool = False
    leaks_answers: bool = False
    rubric: Rubric | None = None
    scorer: str = ""
    figures: dict[str, Any] = {}  # the domain's own, such as macro-F1
    # Not stored, so that an archive doesn't depend on timing.
    latency_s: float | None = Field(None, exclude=True)

    @property
    def expense(self) -> float:
        """Dollars, or tokens where the model is free or has no known price."""
        return self.cost_usd or self.tokens

    @property
    def rank(self) -> tuple[float, ...]:
        """Sorts better designs last: by tests, and then by the rubric."""
        trusted = not (self.partial or self.leaks_answers)
        # Without tests, a design that built something still beats one that didn't.
        failures = self.faults + self.cut_off + self.without_files
        result = -failures if self.score is None else round(self.score, 9)
        return trusted, result, self.rubric.total if self.rubric else 0


def expenses(evaluations: Sequence[Evaluation]) -> tuple[list[float], bool]:
    """What each costs, and whether that is in dollars. Unless all have a price, it is in tokens."""
    priced = [e.cost_usd or 0 for e in evaluations if e.cost_usd is not None]
    if len(priced) == len(evaluations) and any(priced):
        return priced, True
    return [evaluation.tokens for evaluation in evaluations], False


class LeftOut(Line):
    """A task that the model service refuses, and that no design is scored on. The key is its id."""

    reason: str


class Difference(Record):
    """The winner's score less a rival's, paired by task."""

    mean: float
    low: float
    high: float
    finding: Literal["gain", "loss", "none"]


class Verdict(Line):
    """The held-out comparison. Contenders are `winner`, `starting` and `control`."""

    winner: str  # a label
    names: dict[str, str]
    evaluations: dict[str, Evaluation]
    differences: dict[str, Difference]
    sentences: list[str]  # the same in plain words, the conclusion first
    basis: str = ""  # see Run.basis
    unaffordable: int = 0  # held-out tasks that the budget didn't reach
