"""Evaluating in stages, and stopping a design that is unlikely to overtake the leader."""

from collections.abc import Sequence
from math import ceil, sqrt
from statistics import fmean

MIN_TASKS = 20
FIRST_STAGE = 10
GROWTH = 1.4
DOUBT = 1.2  # standard errors granted to a design that trails


def stages(n_tasks: int) -> list[int]:
    """How many tasks are done after each stage."""
    sizes, size = [], max(FIRST_STAGE, n_tasks // 16)
    while n_tasks >= MIN_TASKS and size * 1.2 < n_tasks:
        sizes.append(size)
        size = ceil(size * GROWTH)
    return [*sizes, n_tasks]


def can_still_lead(
    scores: Sequence[float], leader: Sequence[float], by: float = 0, patience: float = 1
) -> bool:
    """Whether the design may yet end `by` so much above the leader's mean.

    `scores` are on the first tasks; the leader's are on all of them, in the same order.
    `patience` scales the benefit of the doubt.
    """
    done, left = len(scores), len(leader) - len(scores)
    if sum(scores) >= sum(leader[:done]) + by * done - 1e-9:  # even a tie may lead, by costing less
        return True
    if sum(scores) + left < sum(leader) + by * len(leader) - 1e-9:
        return False
    # The leader's scores tell whether the first tasks were easy, as far as the two designs agree.
    # The added constants stand for one more task, so that a few equal scores prove little.
    mean, leader_mean = fmean(scores), fmean(leader[:done])
    ours, theirs = [s - mean for s in scores], [s - leader_mean for s in leader[:done]]
    pairs = list(zip(ours, theirs, strict=True))
    slope = (sum(a * b for a, b in pairs) + 0.5) / (sum(b * b for b in theirs) + 1)
    forecast = mean + slope * (fmean(leader) - leader_mean)
    variance = (sum((a - slope * b) ** 2 for a, b in pairs) + 0.25) / done
    error = sqrt(variance / done * left / len(leader))
    return forecast + patience * DOUBT * error >= fmean(leader) + by
