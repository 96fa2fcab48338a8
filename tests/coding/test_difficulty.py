"""A default search leaves validation tasks on which all of its starting designs tie."""

import pytest

from adas.store.run import Run

DOMAIN = """
from adas.domains.coding.domain import Coding

class Tied(Coding):
    def score_outcome(self, task, outcome):
        return 0.5 if task.size == "small" else {score}
"""


@pytest.mark.slow
@pytest.mark.parametrize(("score", "wanted", "workspace"), [(1, "harder", 7), (0, "easier", 0)])
def test_it_moves_before_the_first_generation_and_for_good(adas, server, score, wanted, workspace):
    adas.write("tied.py", DOMAIN.format(score=score))
    server.agent = lambda request: {"answer": {"main.py": "print(1)"}}
    search = ("search", "--domain", "tied:Tied", "--seeds", "cot", "--test_size", 2)
    told = adas(*search, "--n_generation", 0).stderr
    assert (
        f"scores {score:.0%}, so these tasks can't tell designs apart. Moving to {wanted}" in told
    )
    run = Run(adas.archive_path)
    moved = run.tasks.valid
    assert moved[0].id == "weather"
    assert sum(task.size == "workspace" for task in moved) == workspace
    assert run.best.evaluation.task_scores.keys() == {task.id for task in moved}

    assert "Moving" not in adas(*search, "--n_generation", 1).stderr
    run = Run(adas.archive_path)
    assert (run.archive.last_generation, run.tasks.valid) == (1, moved)

    held_out = run.tasks.test
    for size in (4, 3):
        adas(*search[:-1], size, "--n_generation", 1)
        tasks = Run(adas.archive_path).tasks
        assert (tasks.valid, tasks.test[:2], len(tasks.test)) == (moved, held_out, size)
    assert "another split" in adas(*search, "--shuffle_seed", 9, status=2).stderr
