"""Learns during a run which kinds of change gain the most for their model calls."""

from collections.abc import Sequence

from adas.search.change import Change
from adas.search.history import History, is_kept

RECENT = 30  # generations; what pays early in a run may not pay later
HOPE = 0.04  # each change starts as if it had gained this in one generation
EDIT_TRIALS = 20  # the usual cost of a small edit; any other costs about two validations
LEAST_GAIN = 0.01  # credited to any design that was kept, such as a cheaper one
LEAST = 0.1  # the lowest rate that a change gets, as a share of the best, so none is ruled out


def learned_odds(history: History, changes: Sequence[Change]) -> list[float]:
    """Each change's own odds, times what it has gained for each call."""
    rates = [_rate(history, change) for change in changes]
    return [c.odds * max(rate, LEAST * max(rates)) for c, rate in zip(changes, rates, strict=True)]


def fixed_odds(history: History, changes: Sequence[Change]) -> list[float]:
    return [change.odds for change in changes]


def _rate(history: History, change: Change) -> float:
    validation = history.leader and history.validation(history.leader)
    trials, calls_each = (validation.n, max(validation.calls, 1)) if validation else (1, 1)
    is_edit = not (change.rewires or change.write)
    gained, calls = HOPE, calls_each * (min(trials, EDIT_TRIALS) if is_edit else 2 * trials) + 1
    for number in list(history.progress)[-RECENT:]:
        calls += history.progress[number].calls.get(change.name, 0)
        design = history.by_label.get(str(number))
        if design and design.effect and design.change == change.name and is_kept(design):
            before = history.estimates.get(design.effect.beside, 1)
            gained += max(history.estimates.get(design.label, 0) - before, LEAST_GAIN)
    return gained / calls
