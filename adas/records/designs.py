"""Designs, and what became of proposals."""

from functools import cached_property
from typing import Literal

from pydantic import Field

from adas.records.base import Line, Record, digest
from adas.records.scores import RUBRIC_TOTAL, Evaluation

MAX_CODE_CHARS = 200_000


class Imported(Record):
    """A score that came with an entry from another tool. It is never ranked with ours."""

    score: float  # from 0 to 1
    is_marks: bool  # a judge's marks, and not a share of tasks
    interval: tuple[float, float] | None = None
    test_score: float | None = None

    def __str__(self) -> str:
        marks = f"{round(self.score * RUBRIC_TOTAL, 1):g} / {RUBRIC_TOTAL}"
        return marks if self.is_marks else f"{self.score:.1%}"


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
    imported: Imported | None = Field(None, exclude=True)

    @property
    def number(self) -> int:
        return self.generation if isinstance(self.generation, int) else 0

    @cached_property
    def scope(self) -> str:
        """Where the journal keeps this design's trials and its judge's calls."""
        return f"design/{self.label}/{digest(self.code)}"


class Attempt(Line):
    """What became of a proposal. Its scope is `generation/N`."""

    outcome: Literal["accepted", "rejected", "failed"]
    name: str = ""
    code: str = ""
    reason: str = ""


def generation_scope(generation: int) -> str:
    """Where the journal keeps a generation's attempts and the meta agent's calls."""
    return f"generation/{generation}"
