"""Making coding tasks from a repository."""

import logging
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field
from tqdm import tqdm

from adas.assembly.configure import Environment, configure
from adas.assembly.models import open_client
from adas.domains.coding.grading import Grader
from adas.errors import AdasError, InputError
from adas.evaluation.phrases import count, money
from adas.mining.making import Maker, Tally, TaskFile
from adas.mining.project import open_project, require_running_tests, warn_of_installed_copy
from adas.mining.verifying import Verifier
from adas.models.client import Client
from adas.records.base import digest
from adas.sandbox.machine import cores
from adas.sandbox.pool import Sandbox
from adas.store.files import locked
from adas.store.journal import Journal
from adas.templates import render

log = logging.getLogger("adas")


class Issue(BaseModel):
    issue: str = Field(min_length=1)


def make_tasks(repo: Path, out: Path, limit: int, test_command: str, **given: Any) -> Tally:
    """Add tasks to `out` until it has `limit` from this repository. `given` are settings."""
    if limit < 1:
        raise InputError("--limit must be at least 1.")
    if out.suffix.lower() != ".jsonl":
        raise InputError(f"--out must end in .jsonl, as in {out.stem or 'tasks'}.jsonl.")
    environment = Environment.read()
    settings = configure(given, None, environment)
    project = open_project(repo, test_command, settings.packages)
    with locked(out), Sandbox(settings.sandbox, python=settings.python) as sandbox:
        file, journal = TaskFile(out, project.repo), Journal(out.with_name(f"{out.name}.journal"))
        if len(file.ids) >= limit:
            log.info(
                "%s already has %s. Raise --limit for more.", out, count(len(file.ids), "task")
            )
            return Tally()
        reword: Callable[[str], str] = str
        if given.get("model"):
            client = open_client(settings, journal, environment, ["meta"])
            client.first_contact()
            reword = _rewording(client)
        log.info("Running `%s` on the newest commit.", project.test_command)
        verifier = Verifier(project, Grader(sandbox.run))
        require_running_tests(verifier.at_head[0], project.test_command)
        warn_of_installed_copy(project, sandbox.run)
        scope = digest(str(project.repo), test_command, settings.packages, settings.python)
        maker = Maker(project, verifier, journal, scope, cores(), reword)
        with tqdm(total=limit, initial=len(file.ids), unit="task", disable=None) as bar:
            tally = maker.fill(file, limit, lambda tally: _show(bar, len(file.ids), tally))
    _summarise(tally, file, limit, settings.python)
    if journal.total.calls:
        log.info("Cost: %s.", money(journal.total.cost_usd))
    return tally


def _rewording(client: Client) -> Callable[[str], str]:
    def reword(report: str) -> str:
        messages = [{"role": "user", "content": render("mining/reword", report=report)}]
        scope = f"reword/{digest(client.model('meta').name, report)}"
        return client.ask("meta", scope, 0, messages, Issue, temperature=0).issue

    return reword


def _show(bar: "tqdm[Any]", tasks: int, tally: Tally) -> None:
    if bar.disable and tasks > bar.n:  # not a terminal
        log.info("%d of %d tasks, with %d dropped.", tasks, bar.total, tally.dropped.total())
    bar.n = tasks
    bar.set_postfix_str(f"{tally.dropped.total()} dropped")


def _summarise(tally: Tally, file: TaskFile, limit: int, python: str) -> None:
    tried = count(tally.kept.total() + tally.dropped.total(), "candidate")
    kept = " and ".join(f"{number} from {origin}" for origin, number in tally.kept.items())
    log.info("Of %s, kept %s and dropped %d.", tried, kept or "none", tally.dropped.total())
    for reason, number in tally.dropped.most_common():
        log.info("%5d: %s", number, reason)
    if not file.ids:
        raise AdasError("No task could be made from this repository.")
    short = f", and this repository offers no more towards {limit}" * (len(file.ids) < limit)
    log.info("%s has %s%s.", file.path, count(len(file.ids), "task"), short)
    flags = ["--data_filename", str(file.path), "--expr_name", file.path.stem]
    flags += ["--python", python] if python else []
    log.info("Search with them: adas search %s", shlex.join(flags))
