"""What the search tried and did not keep."""

from collections import Counter
from dataclasses import dataclass

from adas.records.designs import Attempt, Design, generation_scope
from adas.store.run import Run

MOST_GENERATIONS = 300  # the latest


@dataclass(frozen=True)
class Setback:
    generation: int
    name: str
    change: str
    outcome: str
    reason: str
    design: Design | None = None  # none for a proposal that never reached the archive


@dataclass(frozen=True)
class Dropped:
    setbacks: list[Setback]  # the latest first
    tried: Counter[str]  # generations, by kind of change
    kept: Counter[str]
    since: int  # the first generation listed, if earlier ones are left out


def dropped_in(run: Run) -> Dropped:
    generations = [design for design in run.designs if design.number and design.change]
    listed, setbacks = generations[-MOST_GENERATIONS:], []
    for design in listed:
        setbacks += _lost_attempts(run, design)
        if (effect := design.effect) and effect.outcome != "kept":
            told = design.number, design.name, design.change, effect.outcome
            setbacks.append(Setback(*told, _first_line(effect.reason), design))
    judged = [(design.change, design.effect.outcome) for design in generations if design.effect]
    tried = Counter(change for change, _ in judged)
    kept = Counter(change for change, outcome in judged if outcome == "kept")
    since = listed[0].number if len(listed) < len(generations) else 0
    return Dropped(setbacks[::-1], tried, kept, since)


def _lost_attempts(run: Run, design: Design) -> list[Setback]:
    scope = generation_scope(design.number)
    if design.evaluation and run.journal.count(Attempt, scope) <= 1:  # its own
        return []
    lost = [a for a in run.journal.all(Attempt, scope) if a.outcome in ("refused", "failed")]
    if design.effect and design.effect.outcome == "refused":
        lost = [a for a in lost if a.outcome == "failed" or a.code != design.code]
    return [
        Setback(design.number, a.name, a.change, a.outcome, _first_line(a.reason)) for a in lost
    ]


def _first_line(reason: str) -> str:
    return reason.strip().partition("\n")[0][:240]
