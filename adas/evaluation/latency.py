"""How long a user would wait for a design, if none of its calls had to queue."""

from collections import defaultdict
from collections.abc import Sequence

from adas.records.calls import Call
from adas.records.outcomes import Step


def longest_chain(steps: Sequence[Step], calls: Sequence[Call]) -> float:
    """The seconds along the longest chain of model calls that each wait for the one before."""
    seconds: dict[int, float] = defaultdict(float)
    for call in calls:
        seconds[call.step] += call.seconds
    finished: dict[int, float] = defaultdict(float)
    code_reached = 0.0  # reading a reply holds up all the code that follows
    for step in steps:
        code_reached = max([code_reached, *(finished[read] for read in step.after)])
        start = max([code_reached, *(finished[source] for source in step.sources)])
        finished[step.id] = start + seconds[step.id]
    return max(finished.values(), default=0.0)
