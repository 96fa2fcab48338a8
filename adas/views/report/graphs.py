"""Wiring diagrams and the family tree.

Graphviz places empty boxes and the template fills them, so it never sees model-written text.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pygraphviz import AGraph
from rich.cells import cell_len

from adas.records.designs import Design
from adas.views.folding import TASK
from adas.views.naming import tidy
from adas.views.report import wording
from adas.views.wiring import Wiring

MOST_BOXES = 80
MOST_ARROWS = 300
POINTS_PER_INCH = 72
LETTER_WIDTH, LINE_HEIGHT, WIDEST_BOX = 6.6, 17, 270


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


def draw_wiring(wiring: Wiring) -> Drawing | None:
    """Nothing for a wiring too tangled to read."""
    nodes = wiring.nodes
    if len(nodes) > MOST_BOXES or len(wiring.edges) > MOST_ARROWS:
        return None
    boxes = [
        Box(
            wiring.label(node),
            node.kind + (" copies" if node.copies > 1 else ""),
            key=node.title,
            facts=f"{node.copies} {node.rounds}",
            tooltip="\n".join(node.agents[:20]),
        )
        for node in nodes
    ]
    informed = {edge.target for edge in wiring.edges if edge.source not in (TASK, edge.target)}
    arrows = []
    for edge in wiring.edges:
        if edge.source == edge.target:
            continue  # the frame says as much
        is_aside = edge.source == TASK and edge.target in informed  # nearly all read the task
        style = "steers" if edge.steers else "faint" if is_aside else ""
        key = f"{nodes[edge.source].title} → {nodes[edge.target].title}"
        arrows.append(Arrow(edge.source, edge.target, style, key))
    frames = [Box([loop.heading], "loop", members=loop.nodes) for loop in wiring.loops]
    return _place(Drawing(boxes, arrows, frames), "rankdir=TB ranksep=0.48 nodesep=0.25")


def draw_family(order: Sequence[Design], link: Callable[[Design], str]) -> Drawing | None:
    """The best designs with their ancestors. Nothing where no design names a parent."""
    if not any(design.parents for design in order):
        return None
    by_label = {design.label: design for design in order}
    members: dict[str, Design] = {}
    for design in order:
        members |= _lineage(design, by_label, MOST_BOXES - len(members), members)
    winning = _lineage(order[0], by_label, MOST_BOXES, {})
    places = {label: place for place, label in enumerate(members)}
    boxes = [
        Box(
            [f"{tidy(label)[:20]} · {wording.headline(design)}"],
            "winner" if design is order[0] else "doubtful" if wording.flags(design) else "call",
            link=link(design),
            tooltip=wording.tooltip(design),
        )
        for label, design in members.items()
    ]
    arrows = [
        Arrow(places[parent], places[label], "winning" if label in winning else "faint")
        for label, design in members.items()
        for parent in dict.fromkeys(design.parents)
        if parent in places
    ]
    options = "rankdir=LR ranksep=0.6 nodesep=0.1 edge [tailport=e headport=w]"
    return _place(Drawing(boxes, arrows[:MOST_ARROWS]), options)


def _lineage(
    design: Design, by_label: dict[str, Design], limit: int, known: dict[str, Design]
) -> dict[str, Design]:
    """The design and its ancestors, nearest first, up to the known ones."""
    found: dict[str, Design] = {}
    waiting = [design.label]
    for label in waiting:
        if len(found) < limit and label in by_label and label not in found and label not in known:
            found[label] = by_label[label]
            waiting += by_label[label].parents
    return found


def _place(drawing: Drawing, options: str) -> Drawing:
    for box in drawing.boxes:
        letters = max(1.15 * cell_len(box.lines[0]), *map(cell_len, box.lines))
        box.width = round(min(max(letters * LETTER_WIDTH + 26, 64), WIDEST_BOX))
        box.height = LINE_HEIGHT * len(box.lines) + 14
    layout = json.loads(AGraph(string=_dot(drawing, options)).draw(format="json0", prog="dot"))
    _, _, drawing.width, drawing.height = _numbers(layout["bb"])
    placed = {item["name"]: item for item in layout["objects"]}
    for number, box in enumerate(drawing.boxes):
        x, y = _point(placed[str(number)]["pos"], drawing)
        box.x, box.y = x - box.width / 2, y - box.height / 2
    for number, frame in enumerate(drawing.frames):
        left, bottom, right, top = _numbers(placed[f"cluster{number}"]["bb"])
        frame.x, frame.y = left, drawing.height - top
        frame.width, frame.height = right - left, top - bottom
    for edge in layout.get("edges", []):
        _route(drawing.arrows[int(edge["id"])], edge, drawing)
    return drawing


def _dot(drawing: Drawing, options: str) -> str:
    lines = [options, 'node [shape=box fixedsize=true label=""]', "edge [arrowsize=0.7]"]
    for number, box in enumerate(drawing.boxes):
        width, height = box.width / POINTS_PER_INCH, box.height / POINTS_PER_INCH
        lines.append(f"{number} [width={width:.3f} height={height:.3f}]")
    for number, frame in enumerate(drawing.frames):
        members = " ".join(map(str, frame.members))
        lines.append(f"subgraph cluster{number} {{ margin=20 {members} }}")
    for number, arrow in enumerate(drawing.arrows):
        weight = 1 if arrow.style == "faint" else 8  # the main line runs straight
        lines.append(f"{arrow.source} -> {arrow.target} [id={number} weight={weight}]")
    return "digraph {\n" + "\n".join(lines) + "\n}"


def _route(arrow: Arrow, edge: dict[str, Any], drawing: Drawing) -> None:
    """Graphviz gives the arrow's tip, then the points of a Bézier curve that ends at its base."""
    tip, *curve = (_point(text, drawing) for text in edge["pos"].removeprefix("e,").split())
    start, *rest = (f"{x},{y}" for x, y in curve)
    arrow.path = f"M{start}C{' '.join(rest)}"
    x, y = curve[-1]
    across, along = (tip[1] - y) / 2, (tip[0] - x) / 2
    arrow.head = f"{tip[0]},{tip[1]} {x + across},{y - along} {x - across},{y + along}"


def _point(text: str, drawing: Drawing) -> tuple[int, int]:
    x, y = _numbers(text)
    return x, round(drawing.height) - y  # Graphviz counts upward


def _numbers(text: str) -> list[int]:
    return [round(float(number)) for number in text.split(",")]
