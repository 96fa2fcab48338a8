"""Places boxes and routes arrows with graphlay, which is given sizes and never any text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import graphlay
from rich.cells import cell_len

LETTER_WIDTH, LINE_HEIGHT, WIDEST_BOX = 6.6, 17, 270
HEAD_LENGTH, CORNER = 7, 9
SPACING = {
    "layer_gap": 28,
    "node_gap": 18,
    "dummy_gap": 12,
    "port_gap": 12,
    "port_stroke_clear": 8,
    "stub": 11,
    "isolated_gap": 12,
    "compound_padding": 6,
    "compound_header": 8,
}
Point = complex  # x + yj, for the arithmetic


@dataclass
class Box:
    """A node, or the frame round a loop. Boxes of two drawings with one `key` are compared."""

    lines: list[str]
    style: str
    key: str = ""
    facts: str = ""  # differs where the box has changed
    link: str = ""
    tooltip: str = ""
    members: Sequence[int] = ()
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0


@dataclass
class Arrow:
    source: int
    target: int
    style: str
    key: str = ""
    path: str = ""
    head: str = ""


@dataclass
class Drawing:
    boxes: list[Box]
    arrows: list[Arrow]
    frames: list[Box] = field(default_factory=list)
    width: float = 0
    height: float = 0


def place(drawing: Drawing, direction: Literal["topbottom", "leftright"]) -> Drawing:
    """Fills in every position."""
    layout = graphlay.layout(_graph(drawing), options={"direction": direction, "spacing": SPACING})
    origin = _point(layout.bounds["min"])
    size = _point(layout.bounds["max"]) - origin
    drawing.width, drawing.height = math.ceil(size.real), math.ceil(size.imag)
    for box, node in zip([*drawing.boxes, *drawing.frames], layout.nodes, strict=True):
        box.width, box.height = round(node["size"]["width"]), round(node["size"]["height"])
        centre = _point(node["center"]) - origin
        box.x, box.y = round(centre.real - box.width / 2), round(centre.imag - box.height / 2)
    for arrow, edge in zip(drawing.arrows, layout.edges, strict=True):
        _route(arrow, [_point(point) - origin for point in edge["points"]])
    return drawing


def _graph(drawing: Drawing) -> graphlay.Graph:
    graph, frames = graphlay.Graph(), enumerate(drawing.frames, len(drawing.boxes))
    frame_of = {member: number for number, frame in frames for member in frame.members}
    for number, box in enumerate(drawing.boxes):
        letters = max(1.15 * cell_len(box.lines[0]), *map(cell_len, box.lines))
        width = 2 * round(min(max(letters * LETTER_WIDTH + 30, 64), WIDEST_BOX) / 2)
        height = LINE_HEIGHT * len(box.lines) + 14
        graph.node(width=width, height=height, parent=frame_of.get(number))
    for _ in drawing.frames:
        graph.node()
    for arrow in drawing.arrows:
        weight = 1 if arrow.style == "faint" else 8  # the main line runs straight
        goes_back = arrow.source > arrow.target  # so that the boxes stay in their order
        graph.edge(arrow.source, arrow.target, weight=weight, reverse_for_ranking=goes_back)
    return graph


def _route(arrow: Arrow, points: list[Point]) -> None:
    """A line with rounded corners, and a triangle at its end."""
    tip = points[-1]
    base = points[-1] = _towards(tip, points[-2], HEAD_LENGTH, share=1)
    arrow.path = f"M{_text(points[0])}"
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        start, end = (_towards(corner, other, CORNER, share=0.5) for other in (before, after))
        arrow.path += f"L{_text(start)}Q{_text(corner)} {_text(end)}"
    arrow.path += f"L{_text(base)}"
    across = (tip - base) * 0.5j
    arrow.head = " ".join(map(_text, (tip, base + across, base - across)))


def _towards(start: Point, goal: Point, distance: float, share: float) -> Point:
    """The point `distance` from `start` towards `goal`, but at most `share` of the way."""
    return start + (goal - start) * min(distance / (abs(goal - start) or 1), share)


def _point(point: dict[str, Any]) -> Point:
    return complex(point["x"], point["y"])


def _text(point: Point) -> str:
    return f"{round(point.real, 1):g},{round(point.imag, 1):g}"
