"""Wiring diagrams and the family tree."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

from adas.records.designs import Design
from adas.views.folding import TASK
from adas.views.naming import tidy
from adas.views.report import wording
from adas.views.report.layout import Arrow, Box, Drawing, place
from adas.views.wiring import Wiring

MOST_BOXES = 80
MOST_ARROWS = 180


@lru_cache(maxsize=256)
def draw_wiring(wiring: Wiring) -> Drawing | None:
    """Nothing for a wiring too tangled to read."""
    nodes = wiring.nodes
    if len(nodes) > MOST_BOXES or len(wiring.edges) > MOST_ARROWS:
        return None
    boxes = [
        Box(
            wiring.label(node),
            node.kind + " copies" * (node.copies > 1) + " looping" * bool(node.tools),
            key=node.title,
            facts=f"{node.copies} {node.rounds} {node.models} {node.tools} {node.max_steps}",
            tooltip="\n".join(node.agents[:20]),
        )
        for node in nodes
    ]
    informed = {edge.target for edge in wiring.edges if edge.source not in (TASK, edge.target)}
    agents = {number for number, node in enumerate(nodes) if node.kind == "call"}
    readers = {edge.target for edge in wiring.edges if edge.source == TASK}
    if all_read_it := agents <= readers and len(agents & informed) > 1:
        boxes[TASK].lines.append("read by every agent")  # in place of a tangle of arrows
    arrows = []
    for edge in wiring.edges:
        is_aside = edge.source == TASK and edge.target in informed
        if edge.source == edge.target or (is_aside and all_read_it and edge.target in agents):
            continue  # the frame says as much, or the task's box does
        style = "steers" if edge.steers else "faint" if is_aside else ""
        key = "" if is_aside else f"{nodes[edge.source].title} → {nodes[edge.target].title}"
        arrows.append(Arrow(edge.source, edge.target, style, key))
    frames = [Box([loop.heading], "loop", members=loop.nodes) for loop in wiring.loops]
    return place(Drawing(boxes, arrows, frames), "topbottom")


def draw_family(
    line: Sequence[Design], best_first: Sequence[Design], link: Callable[[Design], str]
) -> Drawing | None:
    """The best designs with their ancestors. `line` goes from the best back to its start."""
    order = [*line, *(d for d in best_first if not wording.is_refused(d))]
    if not line or not any(design.parents for design in order):
        return None
    by_label = {design.label: design for design in order}
    members: dict[str, Design] = {}
    for design in order:
        members |= _lineage(design, by_label, MOST_BOXES - len(members), members)
    members = dict(sorted(members.items(), key=lambda member: member[1].number))
    winning = {(parent.label, child.label) for child, parent in pairwise(line)}
    places = {label: number for number, label in enumerate(members)}
    boxes = [
        Box(
            [f"{tidy(label)[:20]} · {wording.headline(design)}"],
            "winner"
            if design is order[0]
            else "call"
            if wording.is_trusted(design)
            else "doubtful",
            link=link(design),
            tooltip=wording.tooltip(design),
        )
        for label, design in members.items()
    ]
    arrows = [
        Arrow(places[parent], places[label], "winning" if (parent, label) in winning else "faint")
        for label, design in members.items()
        for parent in dict.fromkeys(design.parents)
        if parent in places
    ]
    return place(Drawing(boxes, arrows[:MOST_ARROWS]), "leftright")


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
