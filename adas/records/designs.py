"""Designs, and what became of proposals."""

from functools import cached_property
from typing import Any, Literal

from pydantic import Field, model_validator

from adas.records.base import Line, Record, digest
from adas.records.scores import RUBRIC_TOTAL, Evaluation

MAX_CODE_CHARS = 200_000


class Imported(Record):
    """A score that came with an entry from another tool. It is never ranked with ours."""

    score: float  # from 0 to 1
    is_marks: bool  # a judge's marks, and not a share of tasks
    interval: tuple[float, float] | None = None
    test_score: float | None = None
    tests: dict[str, str] = {}  # results in words, by data set; its own test set has no name

    def __str__(self) -> str:
        marks = f"{round(self.score * RUBRIC_TOTAL, 1):g} / {RUBRIC_TOTAL}"
        return marks if self.is_marks else f"{self.score:.1%}"


class Effect(Record):
    """What a design changed, compared with its parent, or with the leader if it has none."""

    outcome: Literal["kept", "dropped", "refused"]  # a refused design was never run
    reason: str  # a sentence
    beside: str = ""  # the label of the design that it was compared with
    compared: int = 0  # tasks that both were tried on
    fixed: list[str] = []  # ids of tasks, or `task: case`
    broke: list[str] = []
    gain: float = 0  # in score, as expected from the failures that it fixed


class Design(Record):
    """An archive entry. `label` is unique in its archive: a generation number or a name."""

    label: str = ""
    name: str = ""
    thought: str = ""
    code: str
    generation: int | Literal["initial"] | None = None
    fitness: str | None = None
    test_fitness: str | None = None
    parents: list[str] = []  # labels
    change: str = ""
    evaluation: Evaluation | None = None
    test_evaluation: Evaluation | None = None
    strategy: str = ""
    effect: Effect | None = None
    full_evaluation: Evaluation | None = None  # if it was archived with a partial one
    final_evaluation: Evaluation | None = None  # a finalist's, with its repeated trials
    first_evaluation: Evaluation | None = Field(None, exclude=True)
    imported: Imported | None = Field(None, exclude=True)
    ignored_score: str = Field("", exclude=True)  # why a score that came with it is not used
    plain_thought: str = Field("", exclude=True)  # if the thought came as Markdown or JSON

    @model_validator(mode="before")
    @classmethod
    def _use_fullest_evaluation(cls, entry: Any) -> Any:
        """A stored value never changes, so later evaluations are stored under their own keys."""
        if not isinstance(entry, dict):
            return entry
        if later := entry.get("final_evaluation") or entry.get("full_evaluation"):
            return entry | {"evaluation": later, "first_evaluation": entry.get("evaluation")}
        return entry

    @property
    def number(self) -> int:
        return self.generation if isinstance(self.generation, int) else 0

    @property
    def imported_score(self) -> float | None:
        """What another tool's `fitness` says, from 0 to 1."""
        return self.imported.score if self.imported else None

    @property
    def idea(self) -> str:
        """The thought, for people to read."""
        return self.plain_thought or self.thought

    @cached_property
    def scope(self) -> str:
        """Where the journal keeps this design's trials and its judge's calls."""
        return f"design/{self.label}/{digest(self.code)}"


class Attempt(Line):
    """What became of a proposal. Its scope is `generation/N`."""

    # A rejected proposal is asked for again. A refused or failed one ends its attempt.
    outcome: Literal["accepted", "rejected", "refused", "failed"]
    name: str = ""
    code: str = ""
    reason: str = ""
    thought: str = ""
    parents: list[str] = []
    change: str = ""
    briefing: str = ""  # a digest of what the meta agent was told

    def design(self, generation: int) -> Design:
        told = self.model_dump(include={"name", "thought", "code", "parents", "change"})
        return Design(label=str(generation), generation=generation, **told)


class Progress(Line):
    """What a generation learned, for later ones to plan by. Its scope is `generation/N`."""

    scores: list[tuple[str, str, int, float]] = []  # a design's scope, a task, a repeat, the score
    shown: list[str] = []  # tasks that the meta agent saw failing
    lead: float = 0  # its design's gain over the parent, on those tasks
    fixed: int = 0  # how many of them it fixed beyond doubt
    quotes: bool = False  # whether its design's code quotes one of them
    validated: list[str] = []  # labels of earlier designs whose validation it completed
    calls: dict[str, int] = {}  # by kind of change, failed attempts included


def generation_scope(generation: int) -> str:
    """Where the journal keeps a generation's attempts and the meta agent's calls."""
    return f"generation/{generation}"
