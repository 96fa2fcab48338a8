"""A kind of change that a generation may ask for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from adas.records.designs import Design
from adas.search.evidence import Evidence
from adas.search.history import History
from adas.search.proposal import Draft


@dataclass(frozen=True)
class Situation:
    """What a change looks at to decide whether it applies, and to which parents."""

    history: History
    designs: Sequence[Design]  # as the strategy chose them, the one to build on first
    evidence: Evidence  # about the first of `designs`
    is_first_in_flight: bool  # true of just one of any generations that run side by side


def the_first(situation: Situation) -> Sequence[Design] | None:
    return situation.designs[:1] or None


@dataclass(frozen=True)
class Change:
    name: str
    prompt: str
    odds: float  # relative to the other changes', until the run shows which ones pay
    parents: Callable[[Situation], Sequence[Design] | None] = the_first  # None: it doesn't apply
    rewires: bool = False  # it changes which calls are made, so --only prompts leaves it out
    saves: bool = False  # it aims at a lower cost, so the meta agent sees where the parent spends
    # If set, it writes the design and the meta agent is not asked.
    write: Callable[[History, Sequence[Design]], Draft] | None = None


@dataclass(frozen=True)
class Plan:
    change: Change
    parents: Sequence[Design]
    shown: Sequence[Design]  # in full: the parents, or else what a new start should differ from
    evidence: Evidence
