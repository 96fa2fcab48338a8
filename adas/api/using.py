"""What the commands that use a design outside a search have in common."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from adas.api.resuming import SPLITTING
from adas.assembly.configure import Environment, configure
from adas.assembly.evaluator import open_evaluator
from adas.domains.from_python import Scorer
from adas.evaluation.evaluator import Evaluator
from adas.records.base import Setup, digest
from adas.records.calls import Role
from adas.settings import Settings
from adas.store.files import locked
from adas.store.journal import Journal
from adas.store.run import Run

SIZED_FOR_THE_MODEL = ("max_tokens", "judge_samples", "max_workers")
ABOUT_THE_DATA = (*SPLITTING, "data_filename", "metric", "rubric", "description")


def settings_for(run: Run | None, given: dict[str, Any]) -> Settings:
    """A run lends its settings, but not its budget. Here --model means the designs' model."""
    given = {name: value for name, value in given.items() if value is not None}
    dropped = ["budget_usd", "cluster"]
    if "model" in given:
        given = {"agent_model": given["model"], "judge_model": given["model"]} | given
    if "agent_model" in given:
        dropped += SIZED_FOR_THE_MODEL
    recorded = run.journal.get(Setup) if run else None
    if recorded:
        if given.get("domain", recorded.settings.domain) != recorded.settings.domain:
            dropped += ABOUT_THE_DATA
        elif "data_filename" in given:
            dropped += ["valid_size", "test_size"]
        kept = Settings(**recorded.settings.model_dump(exclude=set(dropped)))
        recorded = recorded.model_copy(update={"settings": kept})
    elif run:
        given = {"domain": run.domain} | given
    return configure(given, recorded, Environment.read())


@contextmanager
def resumable(
    settings: Settings, roles: Sequence[Role], scorer: Scorer | None, *work: object
) -> Iterator[Evaluator]:
    """Its journal lasts until the work is done, so that repeating a stopped command resumes it."""
    same_work = settings.model_dump(exclude={"budget_usd", "prices", "max_workers", "patience"})
    name = digest(str(Path.cwd()), same_work, work)
    path = user_cache_path("adas") / f"{name}.jsonl"
    with locked(path):
        journal = Journal(path)
        with open_evaluator(settings, journal, Environment.read(), roles, scorer) as evaluator:
            yield evaluator
        path.unlink(missing_ok=True)
