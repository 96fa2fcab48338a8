"""Ways to spend trials on a new design."""

from dataclasses import dataclass, field
from typing import Protocol

from adas.records.designs import Design
from adas.records.scores import Trial
from adas.search.change import Plan
from adas.search.structure import Structure
from adas.search.testing import Tester


@dataclass
class Candidate:
    """A generation's design, on its way to the archive."""

    design: Design
    plan: Plan
    tester: Tester
    structure: Structure
    fixed: list[Trial] = field(default_factory=list)  # the parent's failures that it has fixed
    quotes: bool = False  # a failure that it was shown, so that fixing that one proves nothing
    lead: float = 0  # over its parent, on the failures that it was written for
    calls: dict[str, int] = field(default_factory=dict)  # of the meta agent, by kind of change
    validated: list[Design] = field(default_factory=list)  # earlier designs, now validated in full


class Spending(Protocol):
    """Between them, the two steps give the candidate's design an evaluation and an effect."""

    def try_out(self, candidate: Candidate) -> None:
        """Runs beside other generations."""

    def settle(self, candidate: Candidate) -> None:
        """Runs in order of generation, when the tester's history holds all the earlier ones."""
