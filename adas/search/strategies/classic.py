"""The ADAS paper's search: the meta agent sees the whole archive, and starts anew each time."""

from collections.abc import Sequence

from adas.search.change import Change
from adas.search.changes import anew
from adas.search.strategy import Strategy


def strategy(changes: Sequence[Change]) -> Strategy:
    return Strategy(lambda history, rng: history.designs, [anew.CHANGE])
