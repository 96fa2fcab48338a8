"""What an edit does on tasks that it wasn't written for."""

import random
from collections.abc import Sequence
from itertools import islice

from adas.records.designs import Design
from adas.records.scores import Trial
from adas.search.history import History, is_kept
from adas.search.spending import Candidate
from adas.search.spending.luck import fixes
from adas.search.testing import Tester, fine_score
from adas.tools.examples import Examples

BATCHES = (2, 4, 10)  # of other failures
UNTRIED = 2  # training tasks
FEWEST_TO_TELL = 8
PASSES_TRIED = 4
SPREAD_PRIOR = 0.3  # the chance that it fixes any task of a batch, divided among the batch's tasks
HARM_PRIOR, HARM_SURE = 0.05, 0.9


def share_of_others_fixed(
    candidate: Candidate, child: Design, parent: Design, sure: float
) -> float:
    """The share of the parent's other failures that the edit fixes; 1 if too few to test.

    Batches are tried, the most similar tasks first, until one has a fix.
    """
    tester, tried = candidate.tester, 0
    expected, batches = tester.history.expected_scores(parent), _others(candidate, child, parent)
    for batch in filter(None, batches):
        trials, tried = tester.once_more(child, batch), tried + len(batch)
        better = [t.task for t in trials if (fine_score(t) or 0) > expected.get(t.task, 0)]
        # Where scores are noisy, one better trial is enough, unless the edit quotes a failure.
        if candidate.quotes or not tester.history.is_noisy:
            failures, prior = _failures(tester, parent, better), SPREAD_PRIOR / len(batch)
            proof = fixes(tester, child, parent, failures, prior, sure if candidate.quotes else 0)
            better = [trial.task for trial in proof]
        if better:
            return len(better) / tried
    return 0 if batches else 1


def _others(candidate: Candidate, child: Design, parent: Design) -> list[list[str]]:
    """Batches of tasks that the meta agent did not see, and that the parent may fail."""
    tester, shown = candidate.tester, {trial.task for trial in candidate.plan.evidence.failures}
    like = " ".join(tester.tasks[trial.task].inputs for trial in candidate.fixed)

    def nearest(tasks: Sequence[str], count: int) -> list[str]:
        examples = Examples([{"inputs": tester.tasks[task].inputs, "id": task} for task in tasks])
        return [example["id"] for example in examples.nearest(like, count)]

    expected = tester.history.expected_scores(parent)
    failed = [task for task in tester.tasks if task not in shown and expected.get(task, 1) < 1]
    failed = [task for task in failed if expected[task] < 0.5] or failed
    random.Random(child.scope).shuffle(failed)  # to break ties
    if len(failed) < FEWEST_TO_TELL and not candidate.quotes:
        return []
    queue = iter(nearest(failed, sum(BATCHES)))
    sizes = _batches(tester.history, candidate.quotes)
    # The failures known so far may include none of this kind.
    met = expected.keys() | shown | tester.scores(parent).keys()
    untried = [task.id for task in tester.train if task.id not in met]
    return [*(list(islice(queue, size)) for size in sizes), nearest(untried, UNTRIED)]


def _failures(tester: Tester, design: Design, tasks: Sequence[str]) -> list[Trial]:
    """The design's own failed trials of these tasks, which may be fewer than its ancestors'."""
    known = tester.scores(design)
    tester.once_more(design, [task for task in tasks if task not in known])
    return [trial for trial in tester.worst(design, tasks) if trial.score != 1]


def _batches(history: History, quotes: bool) -> Sequence[int]:
    """The batch sizes to try: fewer batches if similar fixes have mostly been dropped.

    An edit that quotes no failure always gets at least two.
    """
    alike = (str(n) for n, each in history.progress.items() if each.fixed and each.quotes == quotes)
    kept = [is_kept(history.by_label[label]) for label in alike if label in history.by_label]
    spared = max(kept.count(False) - kept.count(True), 0) // 2
    return BATCHES[: max(len(BATCHES) - spared, 1 if quotes else 2)]


def does_harm(tester: Tester, child: Design, parent: Design) -> bool:
    """Whether it fails, by more than luck, some of a few tasks on which its parent does best."""
    expected, known = tester.history.expected_scores(parent), tester.scores(child)
    tasks = [task for task in tester.tasks if expected.get(task) and task not in known]
    random.Random(child.scope).shuffle(tasks)
    # A task that an earlier edit fixed is known to be passed by more than luck.
    effects = (each.effect for each in tester.history.lineage(parent) if each.effect)
    proven = {task for effect in effects if effect.gain for task in effect.fixed}
    tasks.sort(key=lambda task: (-round(expected[task], 1), task not in proven))
    trials = tester.once_more(child, tasks[:PASSES_TRIED])
    worse = [trial for trial in trials if (fine_score(trial) or 0) < expected[trial.task] - 1e-9]
    return bool(fixes(tester, parent, child, worse, HARM_PRIOR, HARM_SURE))
