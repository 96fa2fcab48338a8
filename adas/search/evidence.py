"""Chooses the parent's trials that the meta agent will study."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from adas.records.designs import Design
from adas.records.scores import Trial
from adas.records.tasks import Task
from adas.search.testing import Tester, fine_score

MOST_TRIALS = 16  # the most new trials to run in search of failures
POOL = 12  # how many failures to gather before choosing those to show
PAID_FOR = 5  # how much likelier a task is to be drawn if a failed trial of it is already recorded


@dataclass(frozen=True)
class Evidence:
    failures: Sequence[Trial] = ()
    success: Trial | None = None  # a training task's; any other would give its answer away
    dearest: Trial | None = None
    first_trials: Sequence[Trial] = ()  # of all the training tasks that were looked at


def gather(tester: Tester, parent: Design, count: int, rng: random.Random) -> Evidence:
    """Failures come from training tasks, and from validation tasks only if those show none."""
    if not parent.evaluation:
        return Evidence()
    studied = _look(tester, parent, tester.train, count, rng)
    others = [] if _failures(studied) else _look(tester, parent, tester.valid, count, rng)
    failures = _by_kind(_failures(studied + others), count)
    successes = [trial for trial in studied if trial.score == 1]
    trials = studied + others or tester.sample(parent, [(tester.valid[0], 0)])
    return Evidence(
        failures=failures,
        success=successes[0] if successes and failures else None,
        dearest=max(trials, key=lambda trial: trial.tokens, default=None),
        first_trials=[trial for trial in studied if trial.repeat == 0],
    )


def _look(
    tester: Tester, parent: Design, tasks: Sequence[Task], count: int, rng: random.Random
) -> list[Trial]:
    """The parent's trials on randomly drawn tasks, run until `count` of them have failed."""
    known, order = tester.scores(parent), _likely_failures_first(tester, parent, tasks, rng)
    enough_passes = 2 if tester.history.is_noisy and not tester.has_few_tasks else 1
    failed = {task for task, repeats in known.items() if min(repeats.values()) < 1}
    queue = [t for t in order if t in failed or len(known.get(t, ())) < enough_passes]
    trials: list[Trial] = []
    spent = 0
    while queue and spent < MOST_TRIALS and (missing := count - len(_failures(trials))) > 0:
        size = missing + spent // 4
        batch, queue = queue[:size], queue[size:]
        trials += tester.worst(parent, [task for task in batch if task in failed])
        trials += tester.once_more(parent, fresh := [t for t in batch if t not in failed])
        spent += len(fresh)
    # Trials that are already paid for add failures to choose from, and a success.
    free = [task for task in queue if task in failed][: POOL - count]
    free += [task for task in order if task in known and task not in failed][:1]
    return trials + tester.worst(parent, free)


def _likely_failures_first(
    tester: Tester, parent: Design, tasks: Sequence[Task], rng: random.Random
) -> list[str]:
    """A random order that favours likely failures, and tasks that have been shown less."""
    history, known = tester.history, tester.scores(parent)
    expected, usual = history.expected_scores(parent), history.estimates.get(parent.label, 0.5)

    def place(task: str) -> float:
        weight = (1.1 - expected.get(task, usual)) ** 2 / (1 + history.times_shown[task]) ** 2
        is_known = min(known.get(task, {}).values(), default=1) < 1
        return rng.expovariate(weight * (PAID_FOR if is_known else 1))

    return sorted((task.id for task in tasks), key=place)


def _failures(trials: Sequence[Trial]) -> list[Trial]:
    return [trial for trial in trials if fine_score(trial) not in (1, None)]


def _by_kind(failures: Sequence[Trial], count: int) -> list[Trial]:
    """`count` failures, mostly of the first one's kind, so that their common cause shows."""
    kinds = list(dict.fromkeys(trial.failure_kind for trial in failures))
    alike = [trial for trial in failures if trial.failure_kind == kinds[0]][: count - 1]
    chosen = [*alike, *(trial for trial in failures if trial not in alike)][:count]
    return sorted(chosen, key=lambda trial: kinds.index(trial.failure_kind))
