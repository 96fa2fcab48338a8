"""What may change when a run resumes, and what may not."""

import logging
from collections.abc import Sequence
from typing import Any

from adas.assembly.tasks import TaskLike, load_tasks
from adas.domains import Domain
from adas.errors import InputError
from adas.records.base import Setup
from adas.records.tasks import Task, Tasks
from adas.settings import Settings
from adas.settings.models import FLAGS
from adas.store.run import Run

log = logging.getLogger("adas")
SCORING = ("domain", "metric", "rubric")
TASK_FILES = ("data_filename", "train_file", "valid_file", "test_file")
SET_SIZES = ("train_size", "valid_size", "test_size")
READING = ("input_column", "target_column", "split_column", "encoding", "skip_bad_rows")
SPLITTING = (*SET_SIZES, *READING, "shuffle_seed")
NOTICED = ("model", "agent_model", "judge_model", "base_url", "budget_usd", "strategy", "n_repeat")
SERVING = {"name", "base_url", "extra"}
CURE = "Use another --expr_name for a new run."


def recorded_setup(run: Run, given: dict[str, Any]) -> Setup | None:
    """The run's recorded setup, without a --model that never worked and is now replaced.

    Roles that only followed that model are cleared, so that they follow the new one.
    """
    setup = run.journal.get(Setup)
    if not setup or run.has_paid_work or not given.get("model"):
        return setup
    models = setup.settings.model_dump(include={"agent_model", "judge_model"})
    followers = {name: "" for name, model in models.items() if model == setup.settings.model}
    return setup.model_copy(update={"settings": setup.settings.model_copy(update=followers)})


def check_settings(run: Run, settings: Settings) -> None:
    if domains := {d.evaluation.domain for d in run.designs if d.evaluation} - {settings.domain}:
        raise InputError(f"{run.path} is a run with --domain {domains.pop()}. {CURE}")
    is_imported = run.only_imported and any(design.imported for design in run.designs)
    if is_imported and (run.domain == "coding") != (settings.domain == "coding"):
        raise InputError(f"{run.path} is not from --domain {settings.domain}. Pass the right one.")
    if not (recorded := run.settings) or not run.has_paid_work:
        return
    if not run.path.exists():
        log.warning("Going on from %s. Remove it to start afresh.", run.journal.path)
    stored, chosen = (s.model_dump() for s in (recorded, settings))  # with no secrets
    for name in (*SCORING, *NOTICED):
        before, now = stored[name], chosen[name]
        if before != now and name in SCORING:
            raise InputError(f"{run.path} is a run with --{name} {before}. {CURE}")
        if before != now:
            mixing = f" This goes on with the same archive. {CURE}" if name == "strategy" else ""
            log.warning("--%s was %s and is now %s.%s", name, before or "not set", now, mixing)
    for role, flag in FLAGS.items():
        old, new = recorded.models_of(role), settings.models_of(role)
        for name in old.keys() & new.keys() if stored["base_url"] == chosen["base_url"] else ():
            if len({specs[name].model_dump_json(include=SERVING) for specs in (old, new)}) > 1:
                log.warning("--%s %s is now another model, or is served otherwise.", flag, name)
    if settings.conditions > 1 and settings.description != recorded.description and run.designs:
        log.warning("--description has changed, so new designs' agents are told something else.")


def has_other_models(run: Run, settings: Settings) -> bool:
    before = run.settings
    names = (*FLAGS.values(), "base_url")
    return bool(before) and any(getattr(before, name) != getattr(settings, name) for name in names)


def settle_tasks(
    run: Run, domain: Domain, given: dict[str, Any], own: Sequence[TaskLike] | None
) -> Tasks:
    """The recorded tasks, unless the user points to others, which must turn out the same."""
    recorded, before = run.tasks, run.settings
    if not recorded or not before or not run.has_paid_work:
        tasks = load_tasks(domain, own)
    elif own is None and not asks_for_other_tasks(given, before):
        return recorded
    else:
        try:
            tasks = load_tasks(domain, own, recorded, run.studied())
        except InputError as error:
            note = f"This command resumes {run.path}, and takes its settings."
            raise InputError(f"{error}\n{note} {CURE}") from error
        fixed = {"valid", "train", "test"}
        if _resized("test", domain.settings, before):  # at the expense of training tasks
            fixed = {"valid"}
        elif _resized("train", domain.settings, before):
            fixed = {"valid", "test"}
        if not all(_same(getattr(tasks, name), getattr(recorded, name)) for name in fixed):
            raise InputError(f"{run.path} is a run on other tasks, or another split. {CURE}")
    if not tasks.valid:
        raise InputError("There are no validation tasks. Give --valid_file or --train_file too.")
    names = {task.id for task in tasks.valid}
    scored = (d.evaluation for d in run.designs if d.evaluation and d.evaluation.split != "train")
    if any(not names >= evaluation.task_scores.keys() for evaluation in scored):
        raise InputError(f"{run.path} was scored on other tasks, or another split. {CURE}")
    return tasks


def asks_for_other_tasks(given: dict[str, Any], recorded: Settings) -> bool:
    chosen = {name: given[name] for name in SPLITTING if given.get(name) is not None}
    asked = Settings(**chosen)  # which spells each value as the record does
    changed = (getattr(asked, name) != getattr(recorded, name) for name in chosen)
    return any(given.get(name) for name in TASK_FILES) or any(changed)


def _resized(name: str, now: Settings, before: Settings) -> bool:
    return bool(getattr(now, f"{name}_size") != getattr(before, f"{name}_size"))


def _same(now: Sequence[Task], recorded: Sequence[Task]) -> bool:
    """Whether the tasks are equal, allowing for format 1, which didn't record `meta`."""
    return len(now) == len(recorded) and all(
        task == old or (not old.meta and task.model_copy(update={"meta": {}}) == old)
        for task, old in zip(now, recorded, strict=True)
    )
