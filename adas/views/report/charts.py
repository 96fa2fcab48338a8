"""The report's charts, drawn by leather and coloured by the style sheet."""

import xml.etree.ElementTree as ET
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import leather
from markupsafe import Markup

from adas.evaluation.phrases import count
from adas.records.designs import Design
from adas.records.scores import RUBRIC_TOTAL, Evaluation
from adas.views.report import wording

Link = Callable[[Design], str]
HEIGHT = 270
WIDE, HALF, NARROW = 1060, 510, 350


@dataclass(frozen=True)
class Point:
    design: Design
    x: float
    y: float
    interval: tuple[float, float] | None = None

    @property
    def trusted(self) -> bool:
        evaluation = self.design.evaluation
        return not (evaluation and (evaluation.partial or evaluation.leaks_answers))


@dataclass(frozen=True)
class Axis:
    name: str
    pattern: str = "{:,.10g}"
    top: float | None = None  # the most that a value can be

    def label(self, value: float, *_: int) -> str:
        return self.pattern.format(float(value))


GENERATION = Axis("Generation")
SCORE = Axis("Score", "{:g}%", 100)
MARKS = Axis(f"Judge, out of {RUBRIC_TOTAL}", "{:3g}", RUBRIC_TOTAL)


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    points: list[Point]
    x: Axis
    y: Axis
    link: Link
    line: str = ""  # what the line through the leading points is called, if there is one

    @property
    def is_wide(self) -> bool:
        return self.x is GENERATION

    def svg(self, *, phone: bool) -> Markup:
        """Drawn for each width, since text can't be read in a picture that is scaled down."""
        width = NARROW if phone else WIDE if self.is_wide else HALF
        chart = leather.Chart()
        xs = [point.x for point in self.points]
        ys = [y for point in self.points for y in (point.y, *(point.interval or ()))]
        left, right = _domain(xs, self.x)
        chart.add_x_scale(left, right)
        chart.add_y_scale(*_domain(ys, self.y))
        ticks = leather.Linear(left, right).ticks()
        if self.x is GENERATION:
            ticks = [tick for tick in ticks if tick % 1 == 0]
        elif len(ticks) > 5:
            ticks = ticks[::2]
        chart.add_x_axis(ticks, self.x.label, self.x.name)
        chart.add_y_axis(None, self.y.label, self.y.name)
        leaders = front(self.points) if self.line else []
        chart.add_series(leather.Series([(p.x, p.y) for p in self.points]), _Dots(self, leaders))
        # leather's margin grows with the width, so it is added here and cropped below.
        margin = width * leather.theme.margin
        group = chart.to_svg_group(width, HEIGHT + 2 * margin)
        box = f"{margin - 12:g} {margin - 12:g} {width - 2 * margin + 36:g} {HEIGHT + 20}"
        svg = ET.Element("svg", {"viewBox": box, "role": "img", "aria-label": self.title})
        svg.append(group)
        return Markup(ET.tostring(svg, encoding="unicode", method="html"))


def charts_of(designs: Sequence[Design], link: Link) -> list[Chart]:
    """Our scores and imported ones were measured differently, and never share a chart."""
    charts = [*_our_charts(designs, link), *_imported_charts(designs, link)]
    return [chart for chart in charts if chart.points]


def front(points: Iterable[Point]) -> list[Point]:
    """Those that beat all to their left: the best so far, or the Pareto front."""
    leaders: list[Point] = []
    for point in sorted(points, key=lambda point: (point.x, -point.y)):
        if point.trusted and (not leaders or point.y > leaders[-1].y):
            leaders.append(point)
    return leaders


def _our_charts(designs: Sequence[Design], link: Link) -> Iterator[Chart]:
    scored = [(design, design.evaluation) for design in designs if design.evaluation]
    if not scored:
        return
    tested = [
        (Point(d, d.number, 100 * e.score, _ends(e)), e) for d, e in scored if e.score is not None
    ]
    judged = [(Point(d, d.number, e.rubric.total), e) for d, e in scored if e.rubric]
    pairs, y = (tested, SCORE) if tested else (judged, MARKS)
    tasks = count(max(e.n for _, e in scored), "validation task")
    intervals = ", with 95% intervals" if tested else ""
    caption = f"On {tasks}{intervals}. Generation 0 is the starting designs."
    points = [point for point, _ in pairs]
    yield Chart("Score by generation", caption, points, GENERATION, y, link, "best so far")

    # One unit for all: dollars only if every design that called a model has a price.
    priced = all(e.cost_usd or not e.tokens for _, e in pairs) and any(e.cost_usd for _, e in pairs)
    x = Axis("Cost of one task", "${:,.10g}") if priced else Axis("Tokens for one task")
    points = [replace(p, x=(e.cost_usd or 0) if priced else e.tokens) for p, e in pairs]
    caption = f"On {tasks}. The front is the best score at each price."
    yield Chart("Score against cost", caption, points, x, y, link, "Pareto front")

    points = [Point(p.design, p.y, e.rubric.total) for p, e in tested if e.rubric]
    caption = f"On {tasks}. Where the two agree, the dots rise to the right."
    x = replace(SCORE, name="Tests passed")
    yield Chart("The judge against the tests", caption, points, x, MARKS, link)


def _imported_charts(designs: Sequence[Design], link: Link) -> Iterator[Chart]:
    caption = "From another tool, without split or size. Generation 0 is the starting designs."
    for marked, axis, scale in ((True, MARKS, RUBRIC_TOTAL), (False, SCORE, 100)):
        points = [
            Point(d, d.number, scale * d.imported.score, _ends(d))
            for d in designs
            if d.imported and not d.evaluation and d.imported.is_marks == marked
        ]
        title = "Imported score by generation"
        yield Chart(title, caption, points, GENERATION, axis, link, "best so far")


def _ends(source: Evaluation | Design) -> tuple[float, float] | None:
    """An interval in per cent."""
    if isinstance(source, Design):
        low, high = (source.imported and source.imported.interval) or (None, None)
    else:
        low, high = source.low, source.high
    return None if low is None or high is None else (100 * low, 100 * high)


def _domain(values: Sequence[float], axis: Axis) -> tuple[float, float]:
    """Scores start from zero, so that small differences look small."""
    return min(0, *values), max(*values, axis.top or 0) or 1


class _Dots(leather.Shape):  # type: ignore[misc]
    """Dots that lead to their designs, with intervals and a staircase through the leaders."""

    def __init__(self, chart: Chart, leaders: list[Point]):
        self.chart, self.leaders = chart, leaders

    def validate_series(self, series: object) -> None:
        """Any will do."""

    def to_svg(self, width: float, height: float, xs: Any, ys: Any, *_: object) -> ET.Element:
        def x(value: float) -> str:
            return f"{xs.project(value, 0, width):.1f}"

        def y(value: float) -> str:
            return f"{ys.project(value, height, 0):.1f}"

        points, leaders = self.chart.points, self.leaders
        group = ET.Element("g", {"class": "crowded" if len(points) > 120 else ""})
        bars = (f"M{x(p.x)},{y(p.interval[0])}V{y(p.interval[1])}" for p in points if p.interval)
        ET.SubElement(group, "path", {"class": "intervals", "d": "".join(bars)})
        if leaders:
            steps = "".join(f"H{x(point.x)}V{y(point.y)}" for point in leaders)
            stairs = f"M{x(leaders[0].x)},{y(leaders[0].y)}{steps}H{x(max(p.x for p in points))}"
            ET.SubElement(group, "path", {"class": "front", "d": stairs})
        leading = {point.design.label for point in leaders}
        for point in sorted(points, key=lambda point: point.design.label in leading):
            holder = group
            if href := self.chart.link(point.design):  # the table has the same links, for keys
                holder = ET.SubElement(group, "a", href=href, tabindex="-1")
            style = (
                "leading" if point.design.label in leading else "" if point.trusted else "doubtful"
            )
            dot = ET.SubElement(
                holder, "circle", {"class": style}, cx=x(point.x), cy=y(point.y), r="5"
            )
            if href:
                ET.SubElement(dot, "title").text = wording.tooltip(point.design)
        return group
