"""What an edit does on tasks that it wasn't written for."""

import random
from collections.abc import Sequence

from adas.records.designs import Design
from adas.records.scores import Trial
from adas.search.spending.luck import fixes
from adas.search.testing import Tester, fine_score
from adas.tools.examples import Examples

BATCHES = (2, 4, 10)  # of other failures
FEWEST_TO_TELL = 8
PASSES_TRIED = 5
HARM_PRIOR, HARM_SURE = 0.1, 0.7


def generalises(
    tester: Tester, child: Design, parent: Design, fixed: Sequence[Trial], shown: Sequence[Trial]
) -> bool:
    """False only if it helps on none of many other failures, the most similar tried first."""
    expected, seen = tester.history.expected_scores(parent), {trial.task for trial in shown}
    others = [
        {"inputs": task.inputs, "id": name}
        for name, task in tester.tasks.items()
        if name not in seen and expected.get(name, 1) < 1
    ]
    others = [other for other in others if expected[other["id"]] < 0.5] or others
    like = " ".join(tester.tasks[trial.task].inputs for trial in fixed)
    queue = [other["id"] for other in Examples(others).nearest(like, sum(BATCHES))]
    if len(queue) < FEWEST_TO_TELL:
        return True
    for size in BATCHES:
        batch, queue = queue[:size], queue[size:]
        if any((fine_score(t) or 0) > expected[t.task] for t in tester.once_more(child, batch)):
            return True
    return False


def does_harm(tester: Tester, child: Design, parent: Design) -> bool:
    """Whether it fails, by more than luck, some of a few tasks on which its parent does best."""
    expected, known = tester.history.expected_scores(parent), tester.scores(child)
    tasks = [task for task in tester.tasks if expected.get(task) and task not in known]
    random.Random(child.scope).shuffle(tasks)
    tasks.sort(key=lambda task: -round(expected[task], 1))
    trials = tester.once_more(child, tasks[:PASSES_TRIED])
    worse = [trial for trial in trials if (fine_score(trial) or 0) < expected[trial.task] - 1e-9]
    return bool(fixes(tester, parent, child, worse, HARM_PRIOR, HARM_SURE))
