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
    quotes: bool = False  # its code quotes a failure that it was shown, so that fix proves nothing
    lead: float = 0  # over its parent, on the failures that it was written for
    calls: dict[str, int] = field(default_factory=dict)  # of the meta agent, by kind of change
    validated: list[Design] = field(default_factory=list)  # earlier designs, now validated in full


class Spending(Protocol):
    """`try_out` and `settle` together give the candidate's design an evaluation and an effect."""

    def try_out(self, candidate: Candidate) -> None:
        """Run the first trials, while other generations are running too."""

    def settle(self, candidate: Candidate) -> None:
        """Finish the decision. Called in order, once earlier generations are in the history."""
