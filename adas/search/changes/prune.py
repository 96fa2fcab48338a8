"""Shorten prompts that have grown."""

from collections.abc import Sequence

from adas.records.designs import Design
from adas.search.change import Change, Situation
from adas.search.syntax import strings
from adas.templates import render

LONG = 1500  # characters


def _parents(situation: Situation) -> Sequence[Design] | None:
    """Applies once the prompts are long, and have grown by half since they were last pruned."""
    for parent in situation.designs[:1]:
        lineage = situation.history.lineage(parent)
        start = next((design for design in lineage if design.change == "prune"), lineage[-1])
        if _length(parent) > max(LONG, 1.5 * _length(start)):
            return [parent]
    return None


def _length(design: Design) -> int:
    return sum(len(str(text.value)) for text in strings(design.code))


CHANGE = Change("prune", render("meta/changes/prune"), 1, _parents, saves=True)
