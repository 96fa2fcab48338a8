"""A control: the meta agent sees only the starting designs, so no generation builds on another."""

from collections.abc import Sequence

from adas.search.change import Change
from adas.search.changes import anew
from adas.search.strategy import Strategy


def strategy(changes: Sequence[Change]) -> Strategy:
    return Strategy(
        lambda history, rng: [d for d in history.designs if not d.number], [anew.CHANGE]
    )
