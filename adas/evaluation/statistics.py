"""Intervals and comparisons on scores from 0 to 1. Draws are seeded, so results repeat."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from adas.records.scores import Difference

TAIL = 0.025
DRAWS = 10_000
RESAMPLES = 2_000


def interval(scores: Sequence[float]) -> tuple[float, float]:
    """A 95% interval for the mean: Clopper and Pearson's, extended to fractional scores.

    Tasks get random weights, and so does one unseen task, which scores 0 for the lower end and 1
    for the upper. That task keeps the interval wide when scores are few or all alike.
    """
    return _interval(tuple(sorted(scores)))


@lru_cache(maxsize=1024)  # a search meets the same few short lists again and again
def _interval(scores: tuple[float, ...]) -> tuple[float, float]:
    rng = np.random.default_rng(0)
    values, counts = np.unique(scores, return_counts=True)
    weights = rng.standard_gamma(counts, (DRAWS, len(values)))
    unseen = rng.standard_exponential(DRAWS)
    earned, total = (weights * values).sum(axis=1), weights.sum(axis=1) + unseen
    low, high = np.quantile(earned / total, TAIL), np.quantile((earned + unseen) / total, 1 - TAIL)
    return round(float(low), 6), round(float(high), 6)


def paper_fitness(scores: Sequence[float]) -> str:
    """The ADAS paper's sentence. Unlike `interval`, it has no width when all scores are alike."""
    means = np.random.default_rng(0).choice(np.sort(scores), (RESAMPLES, len(scores))).mean(axis=1)
    low, median, high = np.quantile(means, [TAIL, 0.5, 1 - TAIL])
    return f"95% Bootstrap Confidence Interval: ({low:.1%}, {high:.1%}), Median: {median:.1%}"


def paired_difference(winner: Sequence[float], rival: Sequence[float]) -> Difference:
    """The mean difference with a 95% interval, which excludes 0 just when a sign-flip test does.

    That test finds a false gain in at most 2.5% of runs however few the tasks, so the verdict's two
    comparisons stay within 5%. No finding is possible on fewer than six tasks.
    """
    differences = np.array([ours - theirs for ours, theirs in zip(winner, rival, strict=True)])
    low, high = _lower_end(differences), 0 - _lower_end(-differences)
    finding = "gain" if low > 0 else "loss" if high < 0 else "none"
    return Difference(mean=float(differences.mean()), low=low, high=high, finding=finding)


def _lower_end(differences: np.ndarray) -> float:
    """The interval's lower end, from gains on random halves of the tasks (a sign-flip test)."""
    values, counts = np.unique(differences, return_counts=True)
    halves = np.random.default_rng(0).binomial(counts, 0.5, (DRAWS, len(values)))
    gains = (halves * values).sum(axis=1)
    # One unseen task gives the interval width: as bad as it can be without changing the test.
    unseen = np.where(gains > 1e-9, 0, -1)
    return float(np.quantile((gains + unseen) / (halves.sum(axis=1) + 1), TAIL, method="lower"))


def rank_agreement(xs: Sequence[float], ys: Sequence[float]) -> float | None:
    """Kendall's tau-b, from -1 to 1. None if either side has fewer than two distinct values."""
    x, y = np.array(xs, float), np.array(ys, float)
    agreement = untied_x = untied_y = 0
    for i in range(len(x)):  # row by row, to keep memory small
        order_x, order_y = np.sign(x[:i] - x[i]), np.sign(y[:i] - y[i])
        agreement += int(order_x @ order_y)
        untied_x += int(np.count_nonzero(order_x))
        untied_y += int(np.count_nonzero(order_y))
    return agreement / (untied_x * untied_y) ** 0.5 if untied_x and untied_y else None
