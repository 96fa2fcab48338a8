"""When each of a trial's calls ran, in a row for each node of its wiring."""

from collections.abc import Sequence
from dataclasses import dataclass

from adas.records.calls import Call
from adas.views.folding import Node
from adas.views.transcript import Event
from adas.views.wiring import Wiring

MOST_BARS = 120


@dataclass(frozen=True)
class Bar:
    """Across the page in per cent. Calls that overlap are in different lanes."""

    left: float
    width: float
    lane: int
    is_tool: bool
    tooltip: str


@dataclass(frozen=True)
class Timeline:
    rows: list[tuple[Node, list[Bar]]]
    seconds: float
    left_out: int


def timeline_of(events: Sequence[Event], wiring: Wiring) -> Timeline | None:
    steps = {step for node in wiring.nodes for step in node.steps}  # not a scorer's own calls
    events = sorted((event for event in events if event.step in steps), key=lambda e: e.started)
    if len(shown := events[:MOST_BARS]) < 2:
        return None
    start = shown[0].started
    seconds = max(event.started + event.seconds for event in shown) - start
    rows = [
        (node, _bars([event for event in shown if event.step in node.steps], start, seconds or 1))
        for node in wiring.nodes
    ]
    return Timeline(
        [(node, bars) for node, bars in rows if bars], seconds, len(events) - len(shown)
    )


def _bars(events: list[Event], start: float, seconds: float) -> list[Bar]:
    bars = []
    busy_until: dict[int, float] = {}
    for event in events:
        free = (lane for lane, until in busy_until.items() if until <= event.started)
        lane = next(free, len(busy_until))
        busy_until[lane] = event.started + event.seconds
        left, width = 100 * (event.started - start) / seconds, 100 * event.seconds / seconds
        place = round(min(left, 99.5), 1), round(max(width, 0.5), 1), lane
        bars.append(Bar(*place, not isinstance(event, Call), _about(event)))
    return bars


def _about(event: Event) -> str:
    if isinstance(event, Call):
        what = f"{event.input_tokens + event.output_tokens:,} tokens"
    else:
        what = event.tool[:60]
    return f"Step {event.step}: {event.seconds:.2f} s, {what}"
