"""How a design came to be: what it was made from, the edit, and what that fixed or broke."""

from collections.abc import Mapping
from dataclasses import dataclass

from adas.records.designs import Design
from adas.search.spending.effects import MOST_NAMED, flips
from adas.views.report.edits import Edit, edit_between

Designs = Mapping[str, Design]  # by label


@dataclass(frozen=True)
class Flips:
    """Tasks, or single cases of them, beside another design."""

    beside: Design
    compared: int
    fixed: list[str]
    broke: list[str]

    @staticmethod
    def tally(names: list[str]) -> str:
        """The count, marked "or more" if it reached the most that the search records."""
        return f"{len(names)}{' or more' * (len(names) == MOST_NAMED)}"


@dataclass(frozen=True)
class Origin:
    design: Design
    parents: list[Design]  # that the change was made to
    base: Design | None  # that the code is an edit of: the first parent, or else `carried_to`
    carried_to: Design | None  # the leader, if the search moved the edit there
    flips: Flips | None

    @property
    def edit(self) -> Edit | None:
        return edit_between(self.base.code, self.design.code) if self.base else None


def story_of(winner: Design, designs: Designs) -> list[Origin]:
    """From the first design of the winner's line to the winner."""
    line: dict[str, Origin] = {}
    design: Design | None = winner
    while design and design.label not in line:
        line[design.label] = origin = origin_of(design, designs)
        design = origin.base
    return list(reversed(line.values()))


def origin_of(design: Design, designs: Designs) -> Origin:
    parents = [designs[label] for label in dict.fromkeys(design.parents) if label in designs]
    beside = designs.get(design.effect.beside) if design.effect else None
    if beside and parents and beside is not parents[0]:
        own = parents[: max(len(parents) - 1, 2 if design.change == "cross" else 1)]
        return Origin(design, own, beside, beside, _flips(design, beside))
    base = parents[0] if parents else None
    return Origin(design, parents, base, None, _flips(design, base or beside))


def _flips(design: Design, other: Design | None) -> Flips | None:
    """As the search recorded them, unless the two designs' scores now cover more tasks."""
    if not (other and design.evaluation):
        return None
    theirs = other.evaluation.task_scores if other.evaluation else {}
    pairs = {
        task: (before, score)
        for task, score in design.evaluation.task_scores.items()
        if score is not None and (before := theirs.get(task)) is not None
    }
    if (effect := design.effect) and effect.compared >= max(len(pairs), 1):
        return Flips(other, effect.compared, effect.fixed, effect.broke)
    return Flips(other, len(pairs), *flips(pairs)) if pairs else None
