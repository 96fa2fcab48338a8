"""What may change when a run resumes, and what may not."""

import logging
from collections.abc import Sequence
from typing import Any

from adas.assembly.tasks import TaskLike, load_tasks
from adas.domains import Domain
from adas.errors import InputError
from adas.records.tasks import Tasks
from adas.settings import Settings
from adas.store.run import Run

log = logging.getLogger("adas")
SCORING = ("domain", "metric", "rubric")
SPLITTING = ("valid_size", "test_size", "shuffle_seed", "input_column", "target_column")
NOTICED = ("model", "agent_model", "judge_model", "base_url", "budget_usd", "strategy", "n_repeat")
CURE = "Use another --expr_name for a new run."


def check_settings(run: Run, settings: Settings) -> None:
    if domains := {d.evaluation.domain for d in run.designs if d.evaluation} - {settings.domain}:
        raise InputError(f"{run.path} is a run with --domain {domains.pop()}. {CURE}")
    is_imported = run.only_imported and any(design.imported for design in run.designs)
    if is_imported and (run.domain == "coding") != (settings.domain == "coding"):
        raise InputError(f"{run.path} is not from --domain {settings.domain}. Pass the right one.")
    if not (recorded := run.settings) or not run.journal.total.calls:
        return
    if not run.path.exists():
        log.warning("Going on from %s. Remove it to start afresh.", run.journal.path)
    for name in (*SCORING, *NOTICED):
        before, now = getattr(recorded, name), getattr(settings, name)
        if before != now and name in SCORING:
            raise InputError(f"{run.path} is a run with --{name} {before}. {CURE}")
        if before != now:
            log.warning("--%s was %s and is now %s.", name, before or "not set", now)


def settle_tasks(
    run: Run, domain: Domain, given: dict[str, Any], own: Sequence[TaskLike] | None
) -> Tasks:
    """The recorded tasks, unless the user points to others, which must turn out the same."""
    recorded, before = run.tasks, run.settings
    if not recorded or not before or not run.journal.total.calls:
        tasks = load_tasks(domain, own)
    elif own is None and not asks_for_other_tasks(given, before):
        return recorded
    else:
        resized = domain.settings.test_size != before.test_size
        tasks = load_tasks(domain, own, valid_size=len(recorded.valid))
        if tasks.valid != recorded.valid or (tasks.test != recorded.test and not resized):
            raise InputError(f"{run.path} is a run on other tasks, or another split. {CURE}")
    names = {task.id for task in tasks.valid}
    if any(d.evaluation and not names >= d.evaluation.task_scores.keys() for d in run.designs):
        raise InputError(f"{run.path} was scored on other tasks, or another split. {CURE}")
    return tasks


def asks_for_other_tasks(given: dict[str, Any], recorded: Settings) -> bool:
    changed = (given.get(name) not in (None, getattr(recorded, name)) for name in SPLITTING)
    return bool(given.get("data_filename")) or any(changed)
