"""A design's figures, each with a basis, so that only comparable ones are subtracted."""

from collections.abc import Iterator
from dataclasses import dataclass

from adas.evaluation import phrases
from adas.records.base import digest
from adas.records.designs import Design
from adas.records.scores import RUBRIC_TOTAL, Evaluation
from adas.views.wiring import Wiring


@dataclass(frozen=True)
class Measure:
    name: str
    value: float | None
    unit: str = ""
    more_is_better: bool = True
    note: str = ""
    basis: str = ""  # values with different bases are not subtracted

    @property
    def heading(self) -> str:
        return f"{self.name}, {self.unit}" if self.unit else self.name

    @property
    def digits(self) -> int:
        return 6 if self.unit == "$" else 1

    def __str__(self) -> str:
        return "unknown" if self.value is None else f"{round(self.value, self.digits):,.10g}"


def measures_of(design: Design, wiring: Wiring | None) -> Iterator[Measure]:
    if ours := design.evaluation:
        yield from _score("Score on a few tasks" if ours.partial else "Score", ours)
        yield from _score("Held-out score", design.test_evaluation)
        if ours.rubric:
            yield Measure("Judge", ours.rubric.total, f"of {RUBRIC_TOTAL}")
        yield Measure("Calls a task", ours.calls, more_is_better=False)
        yield Measure("Tokens a task", round(ours.tokens), more_is_better=False)
        yield Measure("Cost a task", ours.cost_usd, "$", more_is_better=False)
        marks = ours.rubric.marks.items() if ours.rubric else ()
        yield from (Measure(f"Judge: {item.replace('_', ' ')}", mark) for item, mark in marks)
        return
    if imported := design.imported:
        scale = RUBRIC_TOTAL if imported.is_marks else 100
        yield Measure("Imported score", imported.score * scale, f"of {scale}")
        if imported.test_score is not None:
            yield Measure("Imported test score", imported.test_score * scale, f"of {scale}")
    if wiring and not wiring.has_tool_loop:
        yield Measure("Calls a task", wiring.calls, "", False, "on stand-in replies")


def _score(name: str, evaluation: Evaluation | None) -> Iterator[Measure]:
    if evaluation and evaluation.score is not None:
        note, basis = f"on {phrases.sample(evaluation)}", digest(sorted(evaluation.task_scores))
        yield Measure(name, 100 * evaluation.score, "%", note=note, basis=basis)
