"""Keeps an archive's scores in step with today's scorer and prices, by using its kept answers."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from adas.errors import AdasError
from adas.evaluation.evaluator import Evaluator, fitness
from adas.evaluation.phrases import count
from adas.records.designs import Design
from adas.records.scores import Evaluation, Trial
from adas.records.tasks import Task
from adas.store.run import Run

log = logging.getLogger("adas")
NOT_FROM_THE_SCORER = {"partial", "leaks_answers", "rubric", "agent_model"}
MOST_PROJECTS_CHECKED = 12  # each has to be run
MOST_ANSWERS_CHECKED = 5000
Kept = list[tuple[Trial, Task]]


def update_scores(
    run: Run, evaluator: Evaluator, tasks: Sequence[Task], *, rescore: bool, reprice: bool
) -> None:
    """`rescore` and `reprice` apply even where nothing shows that the stored value is stale."""
    by_id, trials = {task.id: task for task in tasks}, evaluator.trials
    update = partial(trials.updated, rescore=rescore, reprice=reprice)
    revisions: dict[str, dict[str, Any]] = defaultdict(dict)
    rescored = set()
    for design in run.designs:
        for key, old in run.archive.evaluations(design).items():
            is_stale = rescore or old.scorer not in ("", evaluator.domain.scorer_id)
            lacks_price = old.cost_usd is None and bool(trials.prices)
            if not (is_stale or reprice or lacks_price):
                continue
            if not (kept := _kept(evaluator, design, old, by_id)):
                continue
            new = evaluator.summarise(evaluator.map(lambda pair: update(*pair), kept), old.split)
            new = new.model_copy(update={name: getattr(old, name) for name in NOT_FROM_THE_SCORER})
            revisions[design.label][key] = new.model_dump(mode="json")
            if key == "evaluation" and not design.imported:
                revisions[design.label]["fitness"] = fitness(new)
            rescored |= {design.label} if is_stale else set()
    if rescored:
        log.warning(
            "%sThe kept answers of %s were scored again, with no new agent call.",
            "" if rescore else "The scorer has changed. ",
            count(len(rescored), "design"),
        )
    run.archive.revise(revisions)


def warn_if_graded_otherwise(run: Run, evaluator: Evaluator, tasks: Sequence[Task]) -> None:
    """Scores from format 1 name no scorer, so only grading again can tell if they still hold."""
    by_id = {task.id: task for task in tasks}
    old = [(d, d.evaluation) for d in run.designs if d.evaluation and not d.evaluation.scorer]
    kept = (pair for entry in old for pair in _kept(evaluator, *entry, by_id))
    most = MOST_PROJECTS_CHECKED if evaluator.domain.builds_projects else MOST_ANSWERS_CHECKED
    checked = list(islice(kept, most))
    with suppress(AdasError):  # a scorer that fails will say so when it is needed
        again = evaluator.map(lambda pair: evaluator.trials.scored(*pair), checked)
        if differ := sum(a.score != b.score for (a, _), b in zip(checked, again, strict=True)):
            log.warning(
                "Today's grader scores %d of %s differently from the one that made this run. "
                "Stored scores are kept, and new designs get today's. --rescore grades all kept "
                "answers alike, with no new agent call.",
                differ,
                count(len(checked), "kept answer"),
            )


def _kept(
    evaluator: Evaluator, design: Design, evaluation: Evaluation, tasks: dict[str, Task]
) -> Kept:
    """The trials behind an evaluation, or none if the journal lacks any of them."""
    ids = evaluation.task_scores
    repeats = -(-max(evaluation.trials, 1) // len(ids))
    pairs = [(tasks[name], repeat) for name in ids if name in tasks for repeat in range(repeats)]
    found = [(evaluator.trials.kept(design, *p, evaluation.agent_model), p[0]) for p in pairs]
    kept = [(trial, task) for trial, task in found if trial]
    return kept if {task.id for _, task in kept} == ids.keys() else []
