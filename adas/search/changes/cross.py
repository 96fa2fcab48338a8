"""Have the meta agent join the strengths of two designs."""

from collections.abc import Sequence

from adas.records.designs import Design
from adas.search.change import Change, Situation
from adas.templates import render


def _parents(situation: Situation) -> Sequence[Design] | None:
    return situation.designs[:2] if len(situation.designs) > 1 else None


CHANGE = Change("cross", render("meta/changes/cross"), 2, _parents, rewires=True)
