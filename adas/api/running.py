"""Using a design on one task."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from adas.api.archives import ArchiveLike, DesignLike, find_designs
from adas.api.using import resumable, settings_for
from adas.errors import AdasError, InputError
from adas.evaluation.phrases import money, title
from adas.evaluation.trials import SINGLE_TASK
from adas.projects import read_project
from adas.records.tasks import Score, Task

log = logging.getLogger("adas")


@dataclass(frozen=True)
class Output:
    answer: Any
    files: dict[str, str]
    calls: int
    cost_usd: float | None
    why_no_files: str = ""


def run_design(
    design: DesignLike,
    task: str,
    *,
    archive: ArchiveLike = None,
    ask_user: Callable[[str], str] | None = None,
    **settings: Any,
) -> Output:
    """Run a design on one task, in the sandbox. `ask_user` lets it put questions to a person."""
    if not task.strip():
        raise InputError("The task is empty.")
    (found,), run = find_designs([design], archive)
    chosen = settings_for(run, settings)
    with resumable(chosen, ["agent"], None, found.code, task) as evaluator:
        if ask_user:
            evaluator.harness.tools["ask_user"] = _as_tool(ask_user)
        log.info("Running %s on %s.", title(found), chosen.agent_model)
        job = Task(id=SINGLE_TASK, inputs=task)
        trial = evaluator.trials.perform(found, job, 0, lambda _: Score(value=None))
    spent = evaluator.client.journal.total
    if trial.fault:
        raise AdasError(f"The design failed (cost: {money(spent.cost_usd)}). {trial.fault}")
    try:
        return Output(trial.answer, read_project(trial.answer), spent.calls, spent.cost_usd)
    except ValueError as error:
        return Output(trial.answer, {}, spent.calls, spent.cost_usd, str(error))


def _as_tool(ask: Callable[[str], str]) -> Callable[[str], str]:
    def ask_user(question: str) -> str:
        """Put a question to the person who started this run, and get their reply."""
        return ask(str(question))

    return ask_user
