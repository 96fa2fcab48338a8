"""What an edit does on tasks that it wasn't written for."""

import random
from collections.abc import Sequence

from adas.records.designs import Design
from adas.records.scores import Trial
from adas.search.history import History, is_kept
from adas.search.spending.luck import fixes
from adas.search.testing import Tester, fine_score
from adas.tools.examples import Examples

BATCHES = (2, 4, 10)  # of other failures
UNTRIED = 2  # training tasks
FEWEST_TO_TELL = 8
PASSES_TRIED = 4
HARM_PRIOR, HARM_SURE = 0.05, 0.9


def share_of_others_fixed(
    tester: Tester, child: Design, parent: Design, fixed: Sequence[Trial], shown: Sequence[Trial]
) -> float:
    """Tries other failures, the most similar first, until one is fixed. 1 if there are few."""
    expected, seen = tester.history.expected_scores(parent), {trial.task for trial in shown}
    others = [
        {"inputs": task.inputs, "id": name}
        for name, task in tester.tasks.items()
        if name not in seen and expected.get(name, 1) < 1
    ]
    others = [other for other in others if expected[other["id"]] < 0.5] or others
    random.Random(child.scope).shuffle(others)  # to break ties
    like = " ".join(tester.tasks[trial.task].inputs for trial in fixed)
    queue = [other["id"] for other in Examples(others).nearest(like, sum(BATCHES))]
    if len(queue) < FEWEST_TO_TELL:
        return 1
    tried = 0
    for size in BATCHES[:-1] if _are_mostly_narrow(tester.history) else BATCHES:
        batch, queue = queue[:size], queue[size:]
        trials, tried = tester.once_more(child, batch), tried + len(batch)
        better = [trial for trial in trials if (fine_score(trial) or 0) > expected[trial.task]]
        if any(_beats(tester, trial, parent) for trial in better):
            return len(better) / tried
    # The failures known so far may include none of this kind.
    met = expected.keys() | seen | tester.scores(parent).keys()
    untried = [{"inputs": t.inputs, "id": t.id} for t in tester.train if t.id not in met]
    batch = [other["id"] for other in Examples(untried).nearest(like, UNTRIED)]
    passed = [trial.task for trial in tester.once_more(child, batch) if trial.score == 1]
    failed = sum(trial.score != 1 for trial in tester.once_more(parent, passed))
    return failed / (tried + len(batch))


def _beats(tester: Tester, trial: Trial, parent: Design) -> bool:
    """The failure may have been an ancestor's, and the parent may have fixed it since."""
    if tester.history.is_noisy:  # one trial would settle nothing
        return True
    if trial.task not in tester.scores(parent):
        tester.once_more(parent, [trial.task])
    theirs = tester.scores(parent).get(trial.task, {})
    return (fine_score(trial) or 0) > min(theirs.values(), default=0)


def _are_mostly_narrow(history: History) -> bool:
    """If so, a short test will do, as `combine` tries those that it drops again, together."""
    fixing = (str(number) for number, progress in history.progress.items() if progress.fixed)
    kept = [is_kept(history.by_label[label]) for label in fixing if label in history.by_label]
    return kept.count(False) > kept.count(True) + 1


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
