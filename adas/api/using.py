"""What the commands that use a design outside a search have in common."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from adas.api.resuming import SET_SIZES, SPLITTING, TASK_FILES
from adas.assembly.configure import Environment, configure, with_config
from adas.assembly.evaluator import open_evaluator
from adas.assembly.tasks import load_tasks
from adas.domains.from_python import FromPython, Scorer
from adas.evaluation.evaluator import Evaluator
from adas.evaluation.harness import Harness
from adas.records.base import Setup, digest
from adas.records.calls import Role
from adas.settings import Settings
from adas.store.files import Busy, locked
from adas.store.journal import Journal
from adas.store.run import Run

SIZED_FOR_THE_MODEL = ("max_tokens", "judge_samples", "max_workers")
ABOUT_THE_SPLIT = (*TASK_FILES, *SET_SIZES, "split_column")
ABOUT_THE_DATA = (*TASK_FILES, *SPLITTING, "metric", "rubric", "answer_schema", "description")


def choices(options: dict[str, Any], scorer: Scorer | None = None) -> dict[str, Any]:
    """All that the user chose, in a config file too. A scoring function is a domain of its own."""
    return with_config(options | ({"domain": FromPython.name} if scorer else {}))


def settings_for(
    run: Run | None, options: dict[str, Any], scorer: Scorer | None = None, own_tasks: bool = False
) -> Settings:
    """The options over the run's settings, except its budget. --model sets the agents' model."""
    if models := options.get("model"):
        first = models.partition(",")[0]
        roles = {"agent_model": models, "judge_model": first}
        options = options | {name: options.get(name) or roles[name] for name in roles}
        options["model"] = first
    given = choices(options, scorer)
    dropped = ["budget_usd", "cluster", *(SIZED_FOR_THE_MODEL if "agent_model" in given else ())]
    recorded = run.journal.get(Setup) if run else None
    if recorded:
        if given.get("domain", recorded.settings.domain) != recorded.settings.domain:
            dropped += ABOUT_THE_DATA
        elif own_tasks or names_other_files(given, recorded.settings):
            dropped += ABOUT_THE_SPLIT
        kept = Settings(**recorded.settings.model_dump(exclude=set(dropped)))
        recorded = recorded.model_copy(update={"settings": kept})
    elif run:
        given = {"domain": run.domain} | given
    return configure(given, recorded, Environment.read())


def lend_tasks(harness: Harness, run: Run | None) -> None:
    """Give a design the labels, answer shape and examples of its run, or of the user's files."""
    domain, recorded = harness.domain, run.settings if run else None
    files = {name: file for name in TASK_FILES if (file := getattr(domain.settings, name))}
    if files and (not recorded or names_other_files(files, recorded)):
        harness.train = load_tasks(domain, None).train
    elif run and run.domain == domain.settings.domain and (tasks := run.tasks):
        domain.use_tasks(tasks)
        harness.train = tasks.train


@contextmanager
def resumable(
    settings: Settings, roles: Sequence[Role], scorer: Scorer | None, *work: object
) -> Iterator[Evaluator]:
    """An evaluator whose journal is kept until the work is done, so a stopped command resumes."""
    may_differ = {"budget_usd", "prices", "max_workers", "patience"}
    same_work = settings.model_dump(mode="json", exclude=may_differ)
    name = digest(str(Path.cwd()), same_work, work)
    with _free_journal(name) as path:
        journal, environment = Journal(path), Environment.read()
        with open_evaluator(settings, journal, environment, roles, scorer) as evaluator:
            yield evaluator
        path.unlink(missing_ok=True)


@contextmanager
def _free_journal(name: str) -> Iterator[Path]:
    """Two commands with the same arguments may run at once, each with a journal of its own."""
    with ExitStack() as stack:
        for number in itertools.count():
            path = user_cache_path("adas") / f"{name}{f'.{number}' if number else ''}.jsonl"
            with suppress(Busy):
                stack.enter_context(locked(path, patience=0))
                break
        yield path


def names_other_files(given: dict[str, Any], recorded: Settings) -> bool:
    return any(str(given[name]) != getattr(recorded, name) for name in given.keys() & TASK_FILES)
