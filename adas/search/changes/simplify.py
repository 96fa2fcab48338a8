"""Keep the parent's score with fewer calls."""

from collections.abc import Sequence

from adas.records.designs import Design
from adas.search.change import Change, Situation
from adas.templates import render


def _parents(situation: Situation) -> Sequence[Design] | None:
    return [d for d in situation.designs[:1] if d.evaluation and d.evaluation.calls > 1] or None


CHANGE = Change("simplify", render("meta/changes/simplify"), 2, _parents, rewires=True, saves=True)
