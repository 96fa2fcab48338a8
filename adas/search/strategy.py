"""How a search chooses parents and changes, turns proposals away and spends trials."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from adas.records.designs import Design
from adas.search.change import Change
from adas.search.gates import Gate
from adas.search.history import History
from adas.search.odds import learned_odds
from adas.search.spending import Spending
from adas.search.spending.full import FullValidation


@dataclass(frozen=True)
class Strategy:
    choose: Callable[[History, random.Random], Sequence[Design]]  # parents, or designs to show
    changes: Sequence[Change]
    odds: Callable[[History, Sequence[Change]], Sequence[float]] = learned_odds
    gates: Sequence[Gate] = ()
    spending: Spending = FullValidation()  # noqa: RUF009
    failures_shown: int = 0  # with none, the meta agent sees whole designs and nothing else
    finalists: int = 3
    # What a generation usually takes, for --estimate.
    meta_calls: float = 3
    trials: Callable[[int], float] = float  # from the number of trials in one full validation
