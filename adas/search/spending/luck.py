"""Tells a fix from luck, by repeating two designs on the tasks that one of them failed."""

from collections.abc import Sequence
from math import exp, lgamma, prod

from adas.records.designs import Design
from adas.records.scores import Trial
from adas.search.testing import Tester, fine_score

FIXED = 5, 1  # the Beta prior of the chance to do better on a task, once its cause is fixed
MOST_LUCK = 0.36  # a cap on `History.luck`, so the prior still allows tasks that always fail
MOST_ROUNDS = 14
TRIES = 3


def fixes(
    tester: Tester,
    ours: Design,
    theirs: Design,
    failures: Sequence[Trial],
    prior: float,
    sure: float,
) -> list[Trial]:
    """The failures of `theirs` that `ours` fixes; none unless a fix has probability `sure`.

    `prior` is the chance beforehand that any one of them is fixed. A task is given up as soon as
    its trials speak against a fix, so a design that does nothing costs about one trial for each.
    """
    open_cases = {trial.task: trial for trial in failures}
    ours_known = tester.scores(ours)
    tester.once_more(ours, [task for task in open_cases if task not in ours_known])
    for number in range(MOST_ROUNDS):
        our_scores, their_scores, chances = tester.scores(ours), tester.scores(theirs), {}
        for task, trial in open_cases.items():
            our_wins, their_wins = (
                [score > (fine_score(trial) or 0) for score in scores.get(task, {}).values()]
                for scores in (our_scores, their_scores)
            )
            ratio = likelihood_ratio(our_wins, their_wins, tester.history.luck)
            if any(our_wins) and ratio > 1:
                chances[task] = prior * ratio / (prior * ratio + 1 - prior)
        open_cases = {task: open_cases[task] for task in chances}
        if not chances:
            break
        if 1 - prod(1 - chance for chance in chances.values()) >= sure:
            return [open_cases[t] for t in chances if chances[t] >= max(chances.values()) / 2]
        # Mostly repeat `ours`, since a failure of it rules out a fix soonest.
        tester.once_more(theirs if number % 2 == 0 and number else ours, open_cases)
    return []


def still_failed(tester: Tester, design: Design, failures: Sequence[Trial]) -> list[Trial]:
    """The design's own failures of these tasks, with a few tries where it may pass by luck."""
    tasks = [trial.task for trial in failures]
    for _ in range(TRIES if tester.history.is_noisy else 1):
        if failed := [trial for trial in tester.once_more(design, tasks) if trial.score != 1]:
            return failed
    return []


def likelihood_ratio(ours: Sequence[bool], theirs: Sequence[bool], luck: float, /) -> float:
    """How much likelier these results are if `ours` fixed the task than if both are alike.

    A task's chance of success has a symmetric Beta prior, such that one failure is followed by a
    success as often as the run has seen: with no luck, tasks are always passed or always failed.
    """
    luck = min(luck, MOST_LUCK)
    usual = (luck / (1 - 2 * luck),) * 2
    apart = _log_chance(ours, *FIXED) + _log_chance(theirs, *usual)
    return exp(min(apart - _log_chance([*ours, *theirs], *usual), 50))


def _log_chance(results: Sequence[bool], a: float, b: float) -> float:
    wins, count = sum(results), len(results)
    after = lgamma(a + wins) + lgamma(b + count - wins) - lgamma(a + b + count)
    return after - (lgamma(a) + lgamma(b) - lgamma(a + b))
