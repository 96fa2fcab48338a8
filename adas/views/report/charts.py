"""Which charts a run gets, and what is on each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from adas.evaluation.phrases import count
from adas.records.designs import Design
from adas.records.scores import RUBRIC_TOTAL, Evaluation, Trial, expenses
from adas.store.journal import Journal
from adas.store.ranking import frontier
from adas.views.report import wording
from adas.views.report.plotting import GENERATION, Axis, Chart, Link, Point

SCORE = Axis("Score", "{:g}%", 100)
MARKS = Axis(f"Judge, out of {RUBRIC_TOTAL}", "{:3g}", RUBRIC_TOTAL)
DOLLARS = "${:,.10g}"
Scored = list[tuple[Point, Evaluation]]


def charts_of(designs: Sequence[Design], link: Link, journal: Journal | None = None) -> list[Chart]:
    """Our scores and imported ones were measured differently, and never share a chart."""
    found = [*_our_charts(designs, link, journal), *_imported_charts(designs, link)]
    charts = [chart for chart in found if chart.points]
    if len(charts) % 2:  # the others go in pairs
        charts[0] = replace(charts[0], is_wide=True)
    return charts


def best_so_far(points: Iterable[Point]) -> list[Point]:
    leaders: list[Point] = []
    for point in sorted(points, key=lambda point: (point.x, -point.y)):
        if point.trusted and (not leaders or point.y > leaders[-1].y):
            leaders.append(point)
    return leaders


def _our_charts(designs: Sequence[Design], link: Link, journal: Journal | None) -> Iterator[Chart]:
    """Only full validations are charted: a score on a few chosen tasks is of another kind."""
    scored = [(d, d.evaluation) for d in designs if d.evaluation and not d.evaluation.partial]
    tested = [
        (Point(d, d.number, 100 * e.score, _ends(e)), e) for d, e in scored if e.score is not None
    ]
    judged = [(Point(d, d.number, e.rubric.total), e) for d, e in scored if e.rubric]
    pairs, y = (tested, SCORE) if tested else (judged, MARKS)
    if not pairs:
        return
    tasks = f"On {count(max(e.n for _, e in scored), 'validation task')}"
    caption = f"{tasks}{', with 95% intervals' * bool(tested)}. 0 is the starting designs."
    points = [point for point, _ in pairs]
    unscored = [d for d in designs if wording.is_partial(d) or wording.is_refused(d)]
    line = best_so_far(points), "best so far"
    yield Chart("Score by generation", caption, points, GENERATION, y, link, *line, unscored)

    if journal and journal.total.calls:
        yield _against_spend(pairs, y, link, journal)

    costs, priced = expenses([evaluation for _, evaluation in pairs])
    x = Axis("Cost of one task", DOLLARS) if priced else Axis("Tokens for one task")
    points = [Point(p.design, cost, p.y) for (p, _), cost in zip(pairs, costs, strict=True)]
    by_label = {point.design.label: point for point in points}
    leaders = [by_label[design.label] for design in frontier([p.design for p in points])]
    caption = f"{tasks}. Nothing beats a design on the frontier on both score and cost."
    yield Chart("Score against cost", caption, points, x, y, link, leaders, "frontier")

    points = [Point(p.design, p.y, e.rubric.total) for p, e in tested if e.rubric]
    caption = f"{tasks}. Where the two agree, the dots rise to the right."
    x = replace(SCORE, name="Tests passed")
    yield Chart("The judge against the tests", caption, points, x, MARKS, link)


def _against_spend(pairs: Scored, y: Axis, link: Link, journal: Journal) -> Chart:
    total, points = journal.total, []
    for point, evaluation in pairs:
        keys = [f"{task}/0/{evaluation.agent_model}" for task in evaluation.task_scores]
        if spent := journal.spent_until(Trial, point.design.scope, keys):
            points.append(Point(point.design, spent[0 if total.cost_usd else 1], point.y))
    title, x = "Best score against money spent", Axis("Spent by the whole search", DOLLARS)
    if not total.cost_usd:
        title, x = "Best score against tokens spent", Axis("Tokens spent by the whole search")
    end = total.cost_usd or total.input_tokens + total.output_tokens
    caption = "Each design stands where its validation was complete."
    return Chart(title, caption, points, x, y, link, best_so_far(points), "best so far", end=end)


def _imported_charts(designs: Sequence[Design], link: Link) -> Iterator[Chart]:
    caption = "From another tool, without split or size. 0 is the starting designs."
    for marked, axis, scale in ((True, MARKS, RUBRIC_TOTAL), (False, SCORE, 100)):
        points = [
            Point(d, d.number, scale * d.imported.score, _ends(d))
            for d in designs
            if d.imported and not d.evaluation and d.imported.is_marks == marked
        ]
        line = best_so_far(points), "best so far"
        yield Chart("Imported score by generation", caption, points, GENERATION, axis, link, *line)


def _ends(source: Evaluation | Design) -> tuple[float, float] | None:
    """An interval in per cent."""
    if isinstance(source, Design):
        low, high = (source.imported and source.imported.interval) or (None, None)
    else:
        low, high = source.low, source.high
    return None if low is None or high is None else (100 * low, 100 * high)
