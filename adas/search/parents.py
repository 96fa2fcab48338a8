"""Choosing what the next generation starts from, and what kind of change to ask for."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from adas.records.designs import Design
from adas.records.scores import RUBRIC_TOTAL, Evaluation
from adas.search.sketch import sketch
from adas.store.ranking import ranked

Change = Literal["repair", "cross", "simplify", "recast", "anew"]
ODDS: dict[Change, int] = {"repair": 7, "cross": 4, "simplify": 3, "recast": 3, "anew": 3}
CONTESTS = 16  # drawn afresh for each plan, so a large archive is never read whole
SHORTLIST = 8  # of the designs that tie


@dataclass(frozen=True)
class Plan:
    change: Change
    parents: tuple[Design, ...]


def choose_plan(designs: Sequence[Design], rng: random.Random) -> Plan:
    """`cross` has two parents, `anew` has none, and the other changes have one."""
    children = Counter(label for design in designs for label in design.parents)
    by_label = {design.label: design for design in designs}
    merits = _merits(designs, rng)
    weights = {label: merit / (1 + children[label]) for label, merit in merits.items()}

    def draw() -> Design:
        (label,) = rng.choices(list(weights), list(weights.values()))
        del weights[label]
        return by_label[label]

    if not weights:
        return Plan("anew", ())
    parent = draw()
    possible = {"repair": _fails(parent), "cross": bool(weights), "simplify": _calls(parent) > 1}
    changes = [change for change in ODDS if possible.get(change, True)]
    (change,) = rng.choices(changes, [ODDS[change] for change in changes])
    if change == "anew":
        return Plan(change, ())
    return Plan(change, (parent, draw()) if change == "cross" else (parent,))


def _merits(designs: Sequence[Design], rng: random.Random) -> dict[str, float]:
    """Each contest gives one point. Designs that tie share it, the better overall taking more."""
    order = ranked(designs)
    if not order:
        return {design.label: 1 for design in designs}
    trusted = {
        design.label: ours
        for design in order
        if (ours := design.evaluation) and not (ours.partial or ours.leaks_answers)
    }
    everyone = list(trusted) if order[0].evaluation else [design.label for design in order]
    merits: dict[str, float] = defaultdict(float)
    for winners in list(islice(_contests(trusted, rng), CONTESTS)) or [everyone]:
        shares = {label: 1 / place for place, label in enumerate(winners[:SHORTLIST], 1)}
        for label, share in shares.items():
            merits[label] += share / sum(shares.values())
    return merits


def _contests(evaluations: dict[str, Evaluation], rng: random.Random) -> Iterator[list[str]]:
    """The best designs on each task that tells designs apart, in a random order of tasks."""
    tables = {label: _results(evaluation) for label, evaluation in evaluations.items()}
    tasks = max((list(table) for table in tables.values()), key=len, default=[])
    for task in rng.sample(tasks, len(tasks)):
        scores = [table.get(task) or 0 for table in tables.values()]
        if (best := max(scores)) > min(scores):
            yield [label for label, score in zip(tables, scores, strict=True) if score == best]


def _results(evaluation: Evaluation) -> dict[str, float | None]:
    """The rubric's total and items stand in for tasks that only the judge can score."""
    rubric = evaluation.rubric
    if not rubric or None not in evaluation.task_scores.values():
        return evaluation.task_scores
    marks = {"total": rubric.total, **rubric.marks}
    return evaluation.task_scores | {f"rubric/{item}": mark for item, mark in marks.items()}


def _fails(design: Design) -> bool:
    """Whether there are failures to show. An imported score comes without any."""
    if not (ours := design.evaluation):
        return False
    if ours.score is not None:
        return ours.score < 1
    return bool(ours.faults or (ours.rubric and ours.rubric.total < RUBRIC_TOTAL))


def _calls(design: Design) -> float:
    if design.evaluation:
        return design.evaluation.calls
    found = sketch(design.code)
    return len(found.agent_calls) if found else 0
