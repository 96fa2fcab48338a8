"""What happens during a search, as records that any listener can take."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from adas.records.base import State
from adas.records.designs import Design
from adas.records.scores import Verdict


@dataclass(frozen=True)
class Event:
    """Each kind of event is a subclass. Listeners get one event at a time."""

    def record(self) -> dict[str, Any]:
        """The event as one flat dict of plain values, as trackers take them."""
        return {"event": type(self).__name__, **vars(self)}


@dataclass(frozen=True)
class SearchStarted(Event):
    generation: int  # the last one in the archive
    n_generation: int


@dataclass(frozen=True)
class DesignArchived(Event):
    """A design is in the archive, or one that was there has been scored on more trials."""

    design: Design
    is_new: bool
    best: str  # the label of the best design so far
    calls: int  # in the whole run so far, as is the cost
    cost_usd: float | None

    def record(self) -> dict[str, Any]:
        design, result = self.design, self.design.evaluation
        scored = {"score": result.score, "partial": result.partial} if result else {}
        named = {"design": design.label, "name": design.name, "generation": design.number}
        return super().record() | named | scored


@dataclass(frozen=True)
class AttemptDropped(Event):
    """A proposal was refused or didn't run, and its generation asks for another."""

    generation: int
    name: str
    reason: str


@dataclass(frozen=True)
class Notice(Event):
    """What the search is about to do, or something that the user should know."""

    message: str
    is_warning: bool = False


@dataclass(frozen=True)
class VerdictGiven(Event):
    verdict: Verdict

    def record(self) -> dict[str, Any]:
        verdict = self.verdict
        scores = {f"{role}_score": result.score for role, result in verdict.evaluations.items()}
        return super().record() | scores | {"verdict": " ".join(verdict.sentences)}


@dataclass(frozen=True)
class SearchEnded(Event):
    ending: State
    generation: int  # the last one in the archive


Listener = Callable[[Event], Any]
