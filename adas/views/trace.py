"""Prompts exactly as they were sent, with the replies, the tool calls and the test results."""

import shlex
from collections.abc import Iterable

from adas.errors import InputError
from adas.evaluation import phrases
from adas.records.calls import Call
from adas.records.designs import Attempt, Design, generation_scope
from adas.records.scores import Trial
from adas.store.run import Run
from adas.views.grading import answer_beside_target, failed_cases, work_of
from adas.views.terminal import say
from adas.views.transcript import Part, Turn, conversation_turns, events_of, trial_turns
from adas.views.trials import RESCORE, TrialFinder, builds_projects

HELD_OUT = (
    "This is a held-out task. If you change a design or give a hint because of what you read here, "
    "the verdict is no longer a fair test."
)
MOST_NAMED = 30


def show_trial(run: Run, design: Design, wanted: str | None, repeat: int = 1) -> None:
    finder = TrialFinder(run)
    trial = _find_trial(finder, design, wanted, repeat)
    task, is_project = finder.task(trial), builds_projects(run)
    which = f", repeat {repeat}" if repeat > 1 else ""
    say(f"{phrases.title(design)}, on {finder.kind(trial)} {trial.task}{which}", style="bold")
    if finder.split(trial) == "test":
        say(HELD_OUT, style="yellow")
    _show(trial_turns(trial, events_of(run.journal, trial)))
    handed_in = answer_beside_target(trial, task, is_project) + work_of(trial, task, is_project)
    _show([Turn("Handed in", "", handed_in)] if handed_in else [])
    _show(Turn(f"Failed: {c.heading}", c.note, c.parts) for c in failed_cases(trial, task))
    _show([Turn("Result" if trial.score is None else f"Result: {trial.score:.0%}", "", [])])
    say(trial.feedback)


def show_meta(run: Run, design: Design) -> None:
    scope = generation_scope(design.number)
    if design.change == "combine" and not run.journal.all(Call, scope):
        say("The search wrote this design itself, with no call to the meta agent.", design.thought)
    else:
        _show_conversation("Meta agent", scope, run, design)
    # A proposal that is rejected may then end its attempt, for the same reason.
    for attempt in {(a.code, a.reason): a for a in run.journal.all(Attempt, scope)}.values():
        say(f"{attempt.outcome.capitalize()}: {attempt.name}. {attempt.reason}".strip())


def show_judge(run: Run, design: Design) -> None:
    _show_conversation("Judge", design.scope, run, design)


def _find_trial(finder: TrialFinder, design: Design, wanted: str | None, repeat: int) -> Trial:
    trials = {(trial.task, trial.repeat + 1): trial for trial in finder.of(design)}
    tried = dict.fromkeys(task for task, _ in trials)
    traced = [task for task in finder.tasks if task in tried] or list(tried)
    if not traced:
        raise _no_trace(finder.run, design, "trial of")
    by_number = {str(number): name for number, name in enumerate(traced, 1)}
    # A task's id is never taken for a number, even if this design wasn't tried on that task.
    name = wanted if wanted in tried or wanted in finder.tasks else by_number.get(wanted or "1")
    if name is None or name not in tried:
        names = ", ".join(traced[:MOST_NAMED])
        raise InputError(f"No trial is on {wanted!r}. Give a number, or one of {names}.")
    if (name, repeat) not in trials:
        repeats = ", ".join(str(number) for task, number in sorted(trials) if task == name)
        raise InputError(f"Task {name} has no repeat {repeat}. It has: {repeats}.")
    return trials[name, repeat]


def _show_conversation(who: str, scope: str, run: Run, design: Design) -> None:
    if not (calls := run.journal.all(Call, scope)):
        raise _no_trace(run, design, f"{who.lower()} call for")
    _show(conversation_turns(who, calls))


def _no_trace(run: Run, design: Design, missing: str) -> InputError:
    title = phrases.title(design)
    if design.effect and design.effect.outcome == "refused":
        return InputError(f"The search refused {title}, and never ran it. See why with --meta.")
    if not design.evaluation and any(design is each for each in run.designs):
        command = shlex.join(["adas", "search", "--archive", str(run.path), *RESCORE])
        return InputError(
            f"{title[0].upper()}{title[1:]} was imported from another tool, so it has no trace. "
            f"To record one, add the flags for your tasks and models to: {command}"
        )
    return InputError(f"{run.journal.path} has no {missing} {title}.")


def _show(turns: Iterable[Turn]) -> None:
    for turn in turns:
        say("", "; ".join(filter(None, [f"== {turn.heading}", turn.note])), style="bold cyan")
        for part in turn.parts:
            _show_part(part)


def _show_part(part: Part) -> None:
    say(f"-- {part.name}", style="dim")
    say(part.text)
