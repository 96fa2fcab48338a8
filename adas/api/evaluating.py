"""Scoring designs outside a search."""

import logging
import sys
from collections.abc import Sequence
from typing import Any

from adas.api.archives import ArchiveLike, DesignLike, find_designs
from adas.api.resuming import asks_for_other_tasks
from adas.api.using import resumable, settings_for
from adas.assembly.tasks import TaskLike, load_tasks
from adas.domains.from_python import FromPython, Scorer
from adas.errors import InputError
from adas.evaluation.evaluator import Evaluator
from adas.evaluation.phrases import count, money
from adas.records.base import digest
from adas.records.designs import Design
from adas.records.scores import Evaluation, Split
from adas.records.tasks import Task

log = logging.getLogger("adas")


def evaluate(
    designs: Sequence[DesignLike],
    tasks: Sequence[TaskLike] | None = None,
    score: Scorer | None = None,
    *,
    archive: ArchiveLike = None,
    split: Split | None = None,
    **settings: Any,
) -> list[Evaluation]:
    """Score designs on any domain, data or model. No archive is changed.

    The default split is a run's held-out tasks, or all of any other tasks.
    """
    found, run = find_designs(designs, archive)
    given = settings | ({"domain": FromPython.name} if score else {})
    chosen = settings_for(run, given)
    before = run.settings if run and tasks is None else None
    same = before and before.domain == chosen.domain and not asks_for_other_tasks(given, before)
    recorded = run.tasks if run and same else None
    work = [design.code for design in found]
    with resumable(chosen, ["agent", "judge"], score, work) as evaluator:
        split = split or ("test" if recorded and recorded.test else "all")
        if split == "all":  # not just as many as a search takes by default
            evaluator.harness.domain.test_size = sys.maxsize
        parts = recorded or load_tasks(evaluator.harness.domain, tasks)
        picked = {"valid": parts.valid, "test": parts.test, "all": parts.valid + parts.test}[split]
        if not picked:
            raise InputError("No tasks are held out. Use --split valid, or raise --test_size.")
        log.info("Scoring on %s with %s.", count(len(picked), "task"), chosen.agent_model)
        results = [_evaluate(evaluator, design, picked, split) for design in found]
    spent = evaluator.client.journal.total
    log.info("Made %s. Cost: %s.", count(spent.calls, "call"), money(spent.cost_usd))
    return results


def _evaluate(evaluator: Evaluator, design: Design, tasks: list[Task], split: Split) -> Evaluation:
    # The scope tells these tasks from others that an interrupted command knew by the same ids.
    label = f"{design.label}/{digest([task.model_dump(mode='json') for task in tasks])}"
    judged = not any(task.cases or task.tests for task in tasks)
    return evaluator.evaluate(Design(label=label, code=design.code), tasks, split, judged=judged)
