"""Remove the cause of the parent's failures with a small edit."""

from collections.abc import Sequence

from adas.records.designs import Design
from adas.search.change import Change, Situation
from adas.templates import render


def _parents(situation: Situation) -> Sequence[Design] | None:
    return situation.designs[:1] if situation.evidence.failures else None


CHANGE = Change("repair", render("meta/changes/repair"), 10, _parents)
