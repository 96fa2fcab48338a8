"""Using a design on one task."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from adas.api.archives import ArchiveLike, DesignLike, find_designs
from adas.api.destination import Destination
from adas.api.team_tests import last_test_run, unsaved_tests
from adas.api.using import lend_tasks, resumable, settings_for
from adas.errors import AdasError, InputError
from adas.evaluation.phrases import money, title
from adas.evaluation.trials import SINGLE_TASK, seed_for
from adas.projects import read_project
from adas.records.outcomes import Outcome, ToolCall
from adas.records.tasks import Task
from adas.sandbox.packages import MISSING, missing_package_advice
from adas.sandbox.pool import Sandbox
from adas.sandbox.workspaces.delivery import some
from adas.sandbox.workspaces.git import place_in_checkout
from adas.sandbox.workspaces.patches import patch
from adas.sandbox.workspaces.repositories import ignored_from_outside
from adas.sandbox.workspaces.starts import start_folder
from adas.sandbox.workspaces.tree import Tree, with_files
from adas.sandbox.workspaces.trial import FIRST, Workspaces
from adas.sandbox.workspaces.workspace import MAX_COMMAND_SECONDS
from adas.store.journal import Journal
from adas.templates import render
from adas.tools.person import Person
from adas.views.export.carried.records import record_text

log = logging.getLogger("adas")


@dataclass(frozen=True)
class Output:
    answer: Any
    files: dict[str, str]  # the text files that are new or changed
    calls: int
    cost_usd: float | None
    why_no_files: str = ""
    patch: str = ""
    tests: dict[str, Any] | None = None  # {ok, stdout, stderr, command, changed_since}
    advice: str = ""  # what would supply a module that was missing


def run_design(
    design: DesignLike,
    task: Any,
    *,
    archive: ArchiveLike = None,
    ask_user: Callable[[str], str] | None = None,
    repo: Path | str | None = None,
    test_command: str | None = None,
    apply: bool = False,
    out: Path | str | None = None,
    force: bool = False,
    **settings: Any,
) -> Output:
    """Run a design on one task, in the sandbox. `ask_user` lets it put questions to a person.

    With `repo` it works on a copy of that folder. An error that comes after work was done holds
    that work in its `output`.
    """
    if test_command is not None and not test_command.strip():
        raise InputError("--test_command is empty.")
    destination = Destination.checked(repo, apply, out, force)
    (found,), run = find_designs([design], archive)
    chosen = settings_for(run, settings)
    text = record_text(chosen.input_columns, task)
    text = render("test_command", task=text, command=test_command) if test_command else text
    job = Task(id=SINGLE_TASK, inputs=text, repo=str(destination.repo or ""))
    start = start_folder(job)
    work = (found.code, text, start.name) if repo else (found.code, text)

    with resumable(chosen, ["agent"], None, *work) as evaluator:
        harness, trials = evaluator.harness, evaluator.trials
        if repo and run and not archive and not harness.domain.builds_projects:
            raise InputError(
                f"{run.path}, the newest archive, is a run with --domain {run.domain}, whose "
                "designs don't change repositories. Name a coding run with --archive."
            )
        lend_tasks(harness, run)
        if ask_user:
            harness.add_tool(Person(ask_user).ask_user)
        if len(evaluator.client.agent_models) > 1:  # with one, the first call shows as much
            evaluator.client.first_contact()
        log.info("Running %s on %s.", title(found), chosen.agent_model)
        scope, seed = f"{found.scope}/{job.id}", seed_for(chosen.shuffle_seed, job.id, 0)
        with Workspaces(lambda: start, harness.sandbox.shell) as workspaces:
            try:
                outcome, _ = trials.runner.run(found.code, job, scope, seed, workspaces)
            except AdasError as error:  # the journal stays, so that the run can resume
                error.output, project = _collect(None, workspaces, trials.journal, scope, job)
                destination.keep_partial(project)
                raise
            output, project = _collect(outcome, workspaces, trials.journal, scope, job)
        if test_command and not outcome.fault:
            tests = _test(project, test_command, harness.sandbox)
            output = replace(output, tests=tests, advice=_advice(tests, [], project))

    try:
        if outcome.fault:
            destination.keep_partial(project)
            raise AdasError(f"The design failed (cost: {money(output.cost_usd)}). {outcome.fault}")
        destination.deliver(project, output.patch, output.why_no_files)
    except AdasError as error:
        error.output = output
        raise
    return output


def _collect(
    outcome: Outcome | None, workspaces: Workspaces, journal: Journal, scope: str, job: Task
) -> tuple[Output, Tree]:
    """The workspace, with the answer's files and the team's tests over it."""
    calls = sorted(journal.all(ToolCall, scope), key=lambda call: call.step)
    answer, changes = (outcome.answer, outcome.changes) if outcome else (None, {})
    if not outcome or outcome.fault:  # no fork was chosen, so take the last that has any work
        used = dict.fromkeys(call.workspace for call in reversed(calls))
        partial = (workspaces.changes(id) for id in used if id in workspaces.ids)
        changes = changes or next(filter(None, partial), {})
    handed_in = [id for id in workspaces.ids if workspaces.changes(id) == changes] or [FIRST]
    try:
        files, why_no_files = read_project(answer), ""
    except ValueError as error:
        files, why_no_files = {}, "" if changes else str(error)

    project = Tree(workspaces.start, with_files(workspaces.start, changes, files))
    if job.repo:
        outside = ignored_from_outside(
            Path(job.repo), project.changed.keys() - project.starting_paths
        )
        project.changed = {
            path: file for path, file in project.changed.items() if path not in outside
        }
        if ignored := outside | set(filter(project.ignoring(), files)):
            log.warning("Left out, as ignored or private files: %s.", some(ignored))
    else:  # a new project may hold any file
        project.update(project.writing(files))
    if project.changed:
        project.update(project.writing(unsaved_tests(calls, project)))

    texts = {path: file.text for path, file in project.changed.items() if file}
    prefix = place_in_checkout(Path(job.repo)) if job.repo else ""
    tests = last_test_run(calls, handed_in)
    output = Output(
        answer=answer,
        files=files | {path: text for path, text in texts.items() if text is not None},
        calls=journal.total.calls,
        cost_usd=journal.total.cost_usd,
        why_no_files=why_no_files,
        patch=patch(project.start, project.all_changes(), prefix),
        tests=tests,
        advice=_advice(tests, calls, project),
    )
    return output, project


def _test(project: Tree, command: str, sandbox: Sandbox) -> dict[str, Any]:
    """Run the tests in a fresh workspace that has exactly the files that the user gets."""
    log.info("Running %s", command)
    with Workspaces(lambda: project.start, sandbox.shell) as fresh:
        fresh.replay(FIRST, project.all_changes())
        ran, _ = fresh.perform(FIRST, "run", [command, MAX_COMMAND_SECONDS])
    return {**ran, "command": command, "changed_since": False}


def _advice(tests: dict[str, Any] | None, calls: list[ToolCall], project: Tree) -> str:
    if tests and tests["ok"]:
        return ""
    results = [tests, *(call.result for call in calls)]
    ran = [each for each in results if isinstance(each, dict) and "stderr" in each]
    printed = "\n".join(f"{each.get('stdout')}\n{each['stderr']}" for each in ran)
    return missing_package_advice(printed, project.paths()) or _path_advice(tests, project)


def _path_advice(tests: dict[str, Any] | None, project: Tree) -> str:
    """Advice on PYTHONPATH, as an editable install points at a folder the sandbox can't see."""
    for module in MISSING.findall(f"{tests['stdout']}\n{tests['stderr']}" if tests else ""):
        for path in project.paths():
            folder, _, rest = path.rpartition(f"/{module}")
            if folder not in ("", "src") and rest in (".py", "/__init__.py"):
                return f"To import {module}, start --test_command with PYTHONPATH={folder}"
    return ""
