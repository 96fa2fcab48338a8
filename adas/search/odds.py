"""Learns during a run which kinds of change pay for their calls."""

from adas.search.change import Change
from adas.search.history import History, is_kept

RECENT = 40  # generations; what pays early in a run may not pay later
PRIOR = 2  # each change starts as if it had had this many average generations
LEAST_GAIN = 0.01  # credited to any design that was kept, such as a cheaper one
LEAST, MOST = 0.1, 4.0  # times a change's own odds, so that none is ever given up


def learned_odds(history: History, change: Change) -> float:
    """The change's odds, scaled by its gain for each call against that of all changes."""
    recent = list(history.progress)[-RECENT:]
    calls = [pair for number in recent for pair in history.progress[number].calls.items()]
    if not (all_calls := sum(count for _, count in calls)):
        return change.odds
    gains, estimates = [], history.estimates
    for design in (history.by_label[str(n)] for n in recent if str(n) in history.by_label):
        if design.effect and is_kept(design):
            gain = estimates.get(design.label, 0) - estimates.get(design.effect.beside, 1)
            gains.append((design.change, max(gain, LEAST_GAIN)))
    all_gains, prior = sum(gain for _, gain in gains) + LEAST_GAIN, PRIOR / len(recent)
    gained = sum(gain for name, gain in gains if name == change.name) / all_gains
    spent = sum(count for name, count in calls if name == change.name) / all_calls
    return change.odds * min(max((gained + prior) / (spent + prior), LEAST), MOST)
