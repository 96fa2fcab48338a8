"""Starting or resuming a search."""

import logging
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, get_args

from adas.api.archives import run_path
from adas.api.results import Run
from adas.api.resuming import check_settings, has_other_models, recorded_setup, settle_tasks
from adas.api.using import choices
from adas.assembly.configure import Environment, configure
from adas.assembly.evaluator import open_evaluator
from adas.assembly.search import build_search
from adas.assembly.tasks import TaskLike
from adas.assembly.trust import signature
from adas.domains.from_python import FromPython, Scorer
from adas.errors import AdasError
from adas.evaluation.evaluator import Evaluator
from adas.evaluation.phrases import count, money
from adas.evaluation.rescoring import update_scores, warn_if_graded_otherwise
from adas.events import Event, Listener, SearchEnded, SearchStarted
from adas.records.base import Setup, Status
from adas.records.calls import Role
from adas.records.tasks import Tasks
from adas.store.files import locked
from adas.views.live import LivePage
from adas.views.progress import progress_bar

log = logging.getLogger("adas")


def run_search(
    tasks: Sequence[TaskLike] | None = None,
    score: Scorer | None = None,
    *,
    archive: Path | str | None = None,
    save_dir: Path | str = "",
    expr_name: str = "",
    rescore: bool = False,
    on_event: Listener | None = None,
    **settings: Any,
) -> Run:
    """Start or resume a search, and write its report. `settings` are the flags of `adas search`.

    `tasks` replace the domain's own. `score(task, answer)` gives a number from 0 to 1, or a Score.
    `on_event(event)` is told of each thing that happens.
    """
    places = {"archive": archive, "save_dir": save_dir, "expr_name": expr_name}
    given, environment = choices(settings, score), Environment.read()
    path = run_path(given | {name: place for name, place in places.items() if place})
    with locked(path):
        run = Run(path)
        chosen = configure(given, recorded_setup(run, given), environment)
        check_settings(run, chosen)
        with open_evaluator(chosen, run.journal, environment, get_args(Role), score) as evaluator:
            split = settle_tasks(run, evaluator.domain, given, tasks)
            evaluator.prepare(split)
            if score or chosen.domain != FromPython.name:  # a Python-scored run needs its `score`
                _update_scores(run, evaluator, split, rescore)
            usable = _without(split, run.left_out)
            page = LivePage(run, evaluator.harness)
            listeners: list[Listener] = [partial(_record_state, run), page]
            listeners += [_guarded(on_event)] if on_event else []
            search = build_search(run, usable, evaluator, rescore, listeners)
            is_new = not (run.designs or run.has_paid_work)
            if not search.is_complete:
                evaluator.check_ready()  # first, so that a mistyped model is never recorded
            # New models are not recorded for a complete run, as they did none of its work.
            if not (search.is_complete and has_other_models(run, chosen)):
                _keep(run, Setup(settings=chosen, owner=signature(chosen, environment)), split)
            if search.is_complete:
                log.info("%s is already complete. Raise --n_generation to go on.", path)
                if not run.report_path.exists():
                    page.finish()
                return run
            log.info("%s %s.", "Starting" if is_new else "Resuming", path)
            _introduce(usable, evaluator)
            with _running(run, evaluator, page):
                search.carry_out()
    return run


@contextmanager
def _running(run: Run, evaluator: Evaluator, page: LivePage) -> Iterator[None]:
    """Show the search's progress, and write its report however it ends."""
    try:
        with progress_bar(run, evaluator.settings.n_generation, evaluator.client.budget):
            yield
    except BaseException:
        evaluator.client.halt(AdasError("The run has stopped."))
        with suppress(AdasError):  # such as the full disk that stopped the run
            page.finish()
        raise
    page.finish()


def _record_state(run: Run, event: Event) -> None:
    if isinstance(event, SearchStarted):
        run.journal.add(Status(state="running"))
    elif isinstance(event, SearchEnded):
        with suppress(AdasError):  # a full disk has stopped the run, and says so itself
            run.journal.add(Status(state=event.ending))


def _guarded(listener: Listener) -> Listener:
    """The listener with its errors logged, so that a failing one can't stop a paid search."""
    reported: set[type] = set()

    def listen(event: Event) -> None:
        try:
            listener(event)
        except Exception as error:
            if type(error) not in reported:
                log.warning("on_event raised %r. The search goes on.", error)
            reported.add(type(error))

    return listen


def _update_scores(run: Run, evaluator: Evaluator, tasks: Tasks, rescore: bool) -> None:
    before = run.settings
    reprice = bool(before and before.prices != evaluator.settings.prices)
    update_scores(run, evaluator, tasks.train + tasks.valid, rescore=rescore, reprice=reprice)
    if evaluator.settings.metric != "judge":  # grading again with a judge would cost money
        warn_if_graded_otherwise(run, evaluator, tasks.valid)


def _keep(run: Run, *lines: Setup | Tasks) -> None:
    for line in lines:
        recorded = run.journal.get(type(line))
        if not recorded or recorded.model_dump_json() != line.model_dump_json():
            run.journal.add(line)


def _without(tasks: Tasks, left_out: Container[str]) -> Tasks:
    sets = {name: getattr(tasks, name) for name in ("train", "valid", "test")}
    kept = {name: [t for t in some if t.id not in left_out] for name, some in sets.items()}
    return tasks.model_copy(update=kept)


def _introduce(tasks: Tasks, evaluator: Evaluator) -> None:
    settings, budget = evaluator.settings, evaluator.client.budget
    log.info(
        "Meta agent: %s. Agents: %s. Judge: %s. %s, %d for training and %d held out.",
        *(settings.model, settings.agent_model, settings.judge_model),
        *(count(len(tasks.valid), "validation task"), len(tasks.train), len(tasks.test)),
    )
    if budget.unpriced:
        log.warning(
            "The price of %s is unknown, so no budget caps it. Give it: --prices MODEL=IN,OUT.",
            " and ".join(budget.unpriced),
        )
    else:
        log.info("Budget: %s, with %s spent.", money(budget.cap), money(budget.spent))
