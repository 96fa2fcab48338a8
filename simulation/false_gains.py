"""A winner meets two rivals on made-up scores. With no real gain, any claim is false."""

from functools import cache

import numpy as np

from adas.evaluation.statistics import paired_difference


@cache  # few tasks give the same differences again and again
def _is_gain(differences: tuple[float, ...]) -> bool:
    winner, rival = [max(d, 0) for d in differences], [max(-d, 0) for d in differences]
    return paired_difference(winner, rival).finding == "gain"


def claims(n_tasks: int, cases: int, gain: float, runs: int) -> float:
    """The share of runs with a gain over either rival. Rivals pass each case half the time."""
    rng = np.random.default_rng(0)
    winners = rng.binomial(cases, 0.5 + gain, (runs, 1, n_tasks))
    differences = np.sort(winners - rng.binomial(cases, 0.5, (runs, 2, n_tasks))) / cases
    return sum(any(_is_gain(tuple(row)) for row in run) for run in differences.tolist()) / runs
