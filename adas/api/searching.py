"""Starting or resuming a search."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from adas.api.archives import SAVE_DIR, archive_path
from adas.api.resuming import check_settings, settle_tasks
from adas.assembly.configure import Environment, configure
from adas.assembly.evaluator import open_evaluator
from adas.assembly.search import build_search
from adas.assembly.tasks import TaskLike
from adas.domains.from_python import FromPython, Scorer
from adas.errors import BudgetReached
from adas.evaluation.evaluator import Evaluator
from adas.evaluation.phrases import count, money
from adas.records.base import Setup
from adas.records.calls import Role
from adas.records.tasks import Tasks
from adas.store.files import locked
from adas.store.run import Run
from adas.views.progress import progress_bar

log = logging.getLogger("adas")


def run_search(
    tasks: Sequence[TaskLike] | None = None,
    score: Scorer | None = None,
    *,
    archive: Path | str | None = None,
    save_dir: Path | str = SAVE_DIR,
    expr_name: str = "",
    rescore: bool = False,
    **settings: Any,
) -> Run:
    """Start or resume a search, and write its report. `settings` are the flags of `adas search`.

    `tasks` replace the domain's own. `score(task, answer)` gives a number from 0 to 1, or a Score.
    """
    given = settings | ({"domain": FromPython.name} if score else {})
    environment = Environment.read()
    path = Path(archive) if archive else default_path(save_dir, expr_name, given)
    with locked(path):
        run = Run(path)
        chosen = configure(given, _record(run, given), environment)
        check_settings(run, chosen)
        with open_evaluator(chosen, run.journal, environment, get_args(Role), score) as evaluator:
            split = settle_tasks(run, evaluator.harness.domain, given, tasks)
            search = build_search(run, split, evaluator, rescore, [])
            if search.is_complete:
                log.info("%s is already complete. Raise --n_generation to go on.", path)
                if not run.report_path.exists():
                    _report(run, evaluator)
                return run
            _introduce(run, split, evaluator)
            for line in (Setup(settings=chosen, owner=environment.owner), split):
                if run.journal.get(type(line)) != line:
                    run.journal.add(line)
            try:
                with progress_bar(run, chosen.n_generation, evaluator.client.budget):
                    search.carry_out()
            except BudgetReached:
                _report(run, evaluator)
                raise
            _report(run, evaluator)
    return run


def default_path(save_dir: Path | str, expr_name: str, given: dict[str, Any]) -> Path:
    fresh = configure(given, None, Environment.read())
    return archive_path(save_dir, expr_name, fresh.domain, fresh.model)


def _record(run: Run, given: dict[str, Any]) -> Setup | None:
    """If no call ever worked, the old model was a mistake, and the other roles must not keep it."""
    setup = run.journal.get(Setup)
    if not setup or run.journal.total.calls or not given.get("model"):
        return setup
    models = setup.settings.model_dump(include={"agent_model", "judge_model"})
    followers = {name: "" for name, model in models.items() if model == setup.settings.model}
    return setup.model_copy(update={"settings": setup.settings.model_copy(update=followers)})


def _introduce(run: Run, tasks: Tasks, evaluator: Evaluator) -> None:
    settings, budget = evaluator.settings, evaluator.client.budget
    log.info("%s %s.", "Resuming" if run.designs or run.settings else "Starting", run.path)
    log.info(
        "Meta agent: %s. Agents: %s. Judge: %s. %s, and %d held out.",
        *(settings.model, settings.agent_model, settings.judge_model),
        *(count(len(tasks.valid), "validation task"), len(tasks.test)),
    )
    if budget.unpriced:
        log.warning(
            "The price of %s is unknown, so no budget caps it. Give it: --prices MODEL=IN,OUT.",
            " and ".join(budget.unpriced),
        )
    else:
        log.info("Budget: %s, with %s spent.", money(budget.cap), money(budget.spent))
    _ = evaluator.harness.sandbox.isolation  # without a sandbox, stop before paying


def _report(run: Run, evaluator: Evaluator) -> None:
    from adas.views.report import write_report  # slow to import

    if run.designs:
        write_report(run, evaluator.harness, run.report_path)
