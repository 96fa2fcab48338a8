"""Which designs are the best, and which give the most for their cost."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean

from adas.records.designs import Design
from adas.records.scores import RUBRIC_TOTAL, Evaluation, expenses

MEASURABLE = 1.645  # standard errors: a one-sided test at 5%


def ranked(designs: Sequence[Design]) -> list[Design]:
    """Best first, earliest first among equals. Imported scores count only if none are ours."""
    scored = [(design, design.evaluation) for design in designs if design.evaluation]
    prices = costs([evaluation for _, evaluation in scored])
    ours = [((*e.rank, -price), d) for (d, e), price in zip(scored, prices, strict=True)]
    imported = [((d.imported.score,), d) for d in designs if d.imported]
    pairs = sorted(ours or imported, key=lambda pair: pair[0], reverse=True)
    return [design for _, design in pairs]


def tied_with_best(designs: Sequence[Design], errors: float = MEASURABLE) -> list[Design]:
    """The best design, and those that validation can't tell from it, best first."""
    scored = _comparable(designs)
    return [design for design, ours in scored if not is_worse(ours, scored[0][1], errors)]


def cheapest(designs: Sequence[Design]) -> Design | None:
    """The cheapest design that is not measurably worse than the best."""
    tied = _comparable(tied_with_best(designs))
    prices = costs([evaluation for _, evaluation in tied])
    return tied[prices.index(min(prices))][0] if tied else None


def frontier(designs: Sequence[Design]) -> list[Design]:
    """The designs that no other beats on both score and cost, cheapest first."""
    scored = _comparable(designs)
    prices = costs([evaluation for _, evaluation in scored])
    points = [(merit(ours), cost, d) for (d, ours), cost in zip(scored, prices, strict=True)]
    kept: list[tuple[float, float, Design]] = []
    for point in sorted(points, key=lambda point: (point[1], -point[0])):
        if not kept or point[0] > kept[-1][0] or point[:2] == kept[-1][:2]:
            kept.append(point)
    return [design for _, _, design in kept]


def merit(evaluation: Evaluation) -> float:
    """From 0 to 1: the score, or the judge's marks where there are no tests."""
    if evaluation.score is not None:
        return round(evaluation.score, 9)
    return evaluation.rubric.total / RUBRIC_TOTAL if evaluation.rubric else 0


def is_worse(ours: Evaluation, theirs: Evaluation, errors: float = MEASURABLE) -> bool:
    """Whether we trail by more than so many standard errors, paired by task."""
    gaps = [
        other - score
        for task, score in ours.task_scores.items()
        if score is not None and (other := theirs.task_scores.get(task)) is not None
    ]
    if not gaps:  # only the judge scored them, so use the range of its samples
        overlap = ours.rubric and theirs.rubric and max(ours.rubric.totals) >= theirs.rubric.total
        return ours.rank[1] < theirs.rank[1] or not (overlap or merit(ours) >= merit(theirs))
    mean = fmean(gaps)
    return mean > errors * sqrt(fmean((gap - mean) ** 2 for gap in gaps) / len(gaps)) + 1e-9


def _comparable(designs: Sequence[Design]) -> list[tuple[Design, Evaluation]]:
    """Best first, leaving out partial scores and designs with answers in their code."""
    scored = ((design, design.evaluation) for design in ranked(designs))
    return [(d, ours) for d, ours in scored if ours and not (ours.partial or ours.leaks_answers)]


def costs(evaluations: Sequence[Evaluation]) -> list[float]:
    """All in dollars, or all in tokens."""
    return expenses(evaluations)[0]
