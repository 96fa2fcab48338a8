"""Builds the search: its strategy, its meta agent and its listeners."""

from collections.abc import Sequence

from adas.evaluation.evaluator import Evaluator
from adas.events import Listener
from adas.records.tasks import Tasks
from adas.search.loop import Search
from adas.store.run import Run


def build_search(
    run: Run, tasks: Tasks, evaluator: Evaluator, rescore: bool, listeners: Sequence[Listener]
) -> Search:
    return Search(run, tasks, evaluator, rescore)
