"""Build on the leader with small edits based on its failures, and sometimes a larger change."""

from collections.abc import Sequence

from adas.search.change import Change
from adas.search.gates.copies import no_copies
from adas.search.gates.new_starts import new_starts_are_new
from adas.search.parents import leader_and_rival
from adas.search.spending.targeted import Targeted
from adas.search.strategy import Strategy


def strategy(changes: Sequence[Change]) -> Strategy:
    gates = no_copies, new_starts_are_new
    return Strategy(
        leader_and_rival,
        changes,
        gates=gates,
        spending=Targeted(),
        failures_shown=3,
        meta_calls=1.5,
        trials=lambda full: min(1.25 * full, 8 + 0.25 * full),
    )
