"""Scoring designs outside a search."""

import logging
from collections.abc import Sequence
from typing import Any

from adas.api.archives import ArchiveLike, DesignLike, find_designs
from adas.api.resuming import TASK_FILES, asks_for_other_tasks
from adas.api.using import choices, names_other_files, resumable, settings_for
from adas.assembly.tasks import TaskLike, load_for_scoring, load_tasks
from adas.domains.from_python import Scorer
from adas.errors import InputError, ServiceError
from adas.evaluation.evaluator import Evaluator, Scored
from adas.evaluation.phrases import count, money
from adas.records.base import digest
from adas.records.designs import Design
from adas.records.scores import Evaluation, Split
from adas.records.tasks import Task, Tasks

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

    The default split is a run's held-out tasks, or all of any other tasks. Training tasks are
    scored only if `split` is "train" or "all".
    """
    results = score_designs(designs, tasks, score, archive=archive, split=split, **settings)
    return [result.evaluation for result in results]


def score_designs(
    designs: Sequence[DesignLike],
    tasks: Sequence[TaskLike] | None = None,
    score: Scorer | None = None,
    *,
    archive: ArchiveLike = None,
    split: Split | None = None,
    **settings: Any,
) -> list[Scored]:
    found, run = find_designs(designs, archive)
    chosen = settings_for(run, settings, score, own_tasks=tasks is not None)
    given = choices(settings)
    before = run.settings if run else None
    recorded = run.tasks if run and before and before.domain == chosen.domain else None
    if before and not settings.keys() & TASK_FILES and not names_other_files(given, before):
        given = {name: given[name] for name in given.keys() - TASK_FILES}  # the run's own config
    is_new_data = tasks is not None or not before or asks_for_other_tasks(given, before)
    with resumable(chosen, ["agent", "judge"], score, [d.code for d in found]) as evaluator:
        if recorded and not is_new_data:
            sets, has_own_split = recorded, True
        else:
            has_own_split = bool(chosen.test_file or chosen.split_column)
            if recorded:  # a run's design keeps the labels that it was scored with
                evaluator.domain.use_tasks(recorded)
            load = load_for_scoring if split in (None, "all") else load_tasks
            sets = load(evaluator.domain, tasks)
            if run and recorded and split == "test":
                sets = _without_seen(sets, recorded, run.studied())
        everything = sets.valid + sets.test + (sets.train if split else [])
        sets = _with_examples(sets, recorded)
        evaluator.prepare(sets)
        split = split or ("test" if has_own_split and sets.test else "all")
        if not (picked := everything if split == "all" else getattr(sets, split)):
            raise InputError(
                f"There are no such tasks. Use --split valid, or raise --{split}_size."
            )
        evaluator.check_ready(evaluator.domain.builds_projects or chosen.metric == "judge")
        log.info("Scoring on %s with %s.", count(len(picked), "task"), chosen.agent_model)
        results = _score(evaluator, found, picked, split)
    spent = evaluator.journal.total
    log.info("Made %s. Cost: %s.", count(spent.calls, "call"), money(spent.cost_usd))
    return results


def _with_examples(sets: Tasks, recorded: Tasks | None) -> Tasks:
    """A run's design keeps the examples that it was scored with."""
    if sets.train or not recorded:
        return sets
    asked = {task.inputs for task in sets.valid + sets.test}
    return sets.model_copy(update={"train": [t for t in recorded.train if t.inputs not in asked]})


def _without_seen(sets: Tasks, recorded: Tasks, studied: set[str]) -> Tasks:
    """Drop held-out tasks that the run's search has seen, as new sizes draw a new split."""
    seen = {task.inputs for task in recorded.valid}
    seen |= {task.inputs for task in recorded.train if task.id in studied}
    unseen = [task for task in sets.test if task.inputs not in seen]
    if left_out := len(sets.test) - len(unseen):
        log.warning("Left out %s that the search had seen.", count(left_out, "task"))
    return sets.model_copy(update={"test": unseen})


def _score(
    evaluator: Evaluator, designs: Sequence[Design], tasks: Sequence[Task], split: Split
) -> list[Scored]:
    # The scope tells these tasks from others that an interrupted command knew by the same ids.
    name = digest([task.model_dump(mode="json") for task in tasks])
    scoped = [Design(label=f"{design.label}/{name}", code=design.code) for design in designs]
    if not (tasks := evaluator.answerable(scoped, tasks)):
        raise ServiceError("The model service refused every task.")
    judged = not any(task.has_tests for task in tasks)
    pairs = [(task, repeat) for task in tasks for repeat in range(evaluator.n_repeat)]
    return [
        Scored(
            design,
            evaluator.evaluate(copy, tasks, split, judged=judged),
            list(zip((task for task, _ in pairs), evaluator.run(copy, pairs), strict=True)),
        )
        for design, copy in zip(designs, scoped, strict=True)
    ]
