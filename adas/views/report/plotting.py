"""Draws a chart with leather. The style sheet colours it."""

import math
import re
import xml.etree.ElementTree as ET
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import leather
from markupsafe import Markup

from adas.records.designs import Design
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
        return not (self.design.evaluation and self.design.evaluation.leaks_answers)


@dataclass(frozen=True)
class Axis:
    name: str
    pattern: str = "{:,.10g}"
    top: float | None = None  # the most that a value can be

    def label(self, value: float, *_: int) -> str:
        return re.sub(r"^\$\d+\.\d$", r"\g<0>0", self.pattern.format(float(value)))  # $0.50


GENERATION = Axis("Generation")


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    points: list[Point]
    x: Axis
    y: Axis
    link: Link
    leaders: Sequence[Point] = ()
    line: str = ""  # what the line through them is called
    unscored: Sequence[Design] = ()  # marked on the axis of generations, as they have no height
    end: float = 0  # how far the line goes on, if that is past the last point
    is_wide: bool = False

    @property
    def right(self) -> float:
        return max(self.end, *(p.x for p in self.points), *(d.number for d in self.unscored))

    def svg(self, *, phone: bool) -> Markup:
        """Drawn for each width, since text can't be read in a picture that is scaled down."""
        width = NARROW if phone else WIDE if self.is_wide else HALF
        chart = leather.Chart()
        xs = [self.right, *(point.x for point in self.points)]
        ys = [y for point in self.points for y in (point.y, *(point.interval or ()))]
        across = _Scale(*_domain(xs, self.x))
        chart.set_x_scale(across)
        chart.add_y_scale(*_domain(ys, self.y))
        ticks = across.round_values(10 if width == WIDE else 5, whole=self.x is GENERATION)
        chart.add_x_axis(ticks, self.x.label, self.x.name)
        chart.add_y_axis(None, self.y.label, self.y.name)
        chart.add_series(leather.Series([(p.x, p.y) for p in self.points]), _Dots(self))
        # leather's margin grows with the width, so it is added here and cropped below.
        margin = width * leather.theme.margin
        group = chart.to_svg_group(width, HEIGHT + 2 * margin)
        box = f"{margin - 12:g} {margin - 12:g} {width - 2 * margin + 36:g} {HEIGHT + 20}"
        svg = ET.Element("svg", {"viewBox": box, "role": "img", "aria-label": self.title})
        svg.append(group)
        return Markup(ET.tostring(svg, encoding="unicode", method="html"))


def _domain(values: Sequence[float], axis: Axis) -> tuple[float, float]:
    """Scores start from zero, so that small differences look small."""
    return min(0, *values), max(*values, axis.top or 0) or 1


class _Scale(leather.Scale):  # type: ignore[misc]
    """A scale that ends at the last value. leather's would show 22 generations on an axis of 30."""

    def __init__(self, left: float, right: float):
        self.left, self.right = left, right

    def contains(self, value: float) -> bool:
        return True

    def project(self, value: float, start: float, end: float) -> float:
        return start + (end - start) * (float(value) - self.left) / (self.right - self.left)

    def round_values(self, most: int, whole: bool) -> list[float]:
        least = max((self.right - self.left) / most, 1 if whole else 1e-9)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * times for times in (1, 2, 5, 10) if power * times >= least)
        numbers = range(math.ceil(self.left / step), math.floor(self.right / step + 1e-9) + 1)
        return [number * step for number in numbers]


class _Dots(leather.Shape):  # type: ignore[misc]
    """Dots that lead to their designs, with intervals and a staircase through the leaders."""

    def __init__(self, chart: Chart):
        self.chart = chart

    def validate_series(self, series: object) -> None:
        """Accept any series."""

    def to_svg(self, width: float, height: float, xs: Any, ys: Any, *_: object) -> ET.Element:
        def x(value: float) -> str:
            return f"{xs.project(value, 0, width):.1f}"

        def y(value: float) -> str:
            return f"{ys.project(value, height, 0):.1f}"

        points, leaders = self.chart.points, self.chart.leaders
        group = ET.Element("g", {"class": "crowded" if len(points) > 120 else ""})
        bars = (f"M{x(p.x)},{y(p.interval[0])}V{y(p.interval[1])}" for p in points if p.interval)
        ET.SubElement(group, "path", {"class": "intervals", "d": "".join(bars)})
        if leaders:
            steps = "".join(f"H{x(point.x)}V{y(point.y)}" for point in leaders)
            stairs = f"M{x(leaders[0].x)},{y(leaders[0].y)}{steps}H{x(self.chart.right)}"
            ET.SubElement(group, "path", {"class": "front", "d": stairs})
        leading = {point.design.label for point in leaders}
        for design in self.chart.unscored:
            style = "kept" if design.effect and design.effect.outcome == "kept" else "dropped"
            mark = f"M{x(design.number)},{height - 9:g}v9"
            self._add(group, design, "path", {"class": f"unscored {style}", "d": mark})
        for point in sorted(points, key=lambda point: point.design.label in leading):
            style = "" if point.trusted else "doubtful"
            style = "leading" if point.design.label in leading else style
            dot = {"class": style, "cx": x(point.x), "cy": y(point.y), "r": "5"}
            self._add(group, point.design, "circle", dot)
        return group

    def _add(self, group: ET.Element, design: Design, tag: str, shape: dict[str, str]) -> None:
        if href := self.chart.link(design):  # the table has the same links, for keys
            holder = ET.SubElement(group, "a", href=href, tabindex="-1")
            ET.SubElement(ET.SubElement(holder, tag, shape), "title").text = wording.tooltip(design)
        else:
            ET.SubElement(group, tag, shape)
