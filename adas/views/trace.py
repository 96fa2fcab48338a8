"""Prompts exactly as they were sent, with the replies, the tool calls and the test results."""

import json
from collections.abc import Sequence

from adas.errors import InputError
from adas.evaluation import phrases
from adas.records.calls import Call, Message
from adas.records.designs import Attempt, Design, generation_scope
from adas.records.outcomes import ToolCall
from adas.records.scores import Trial
from adas.store.run import Run
from adas.views.terminal import say


def show_trial(run: Run, design: Design, task: str | None) -> None:
    trial = _find_trial(run, design, task)
    say(f"{phrases.title(design)}, on task {trial.task}", style="bold")
    steps = {step.id: step for step in trial.steps}
    calls = run.journal.all(Call, trial.call_scope)
    events: list[Call | ToolCall] = [*calls, *run.journal.all(ToolCall, trial.call_scope)]
    for event in sorted(events, key=lambda event: (event.step, event.started)):
        if isinstance(event, ToolCall):
            _heading(f"Step {event.step}: tool {event.tool}, {event.seconds:.1f} s")
            _part("arguments", json.dumps(event.arguments, ensure_ascii=False))
            _part("result", json.dumps(event.result, ensure_ascii=False))
        else:
            step = steps.get(event.step)
            _show_call(
                f"Step {event.step}: {step.name if step else 'agent'}", event, event.messages
            )
    _heading("Result" if trial.score is None else f"Result: {trial.score:.0%}")
    say(trial.feedback)


def show_meta(run: Run, design: Design) -> None:
    scope = generation_scope(design.number)
    _show_conversation("Meta agent", run.journal.all(Call, scope), run, design)
    for attempt in run.journal.all(Attempt, scope):
        say(f"{attempt.outcome.capitalize()}: {attempt.name}. {attempt.reason}".strip())


def show_judge(run: Run, design: Design) -> None:
    _show_conversation("Judge", run.journal.all(Call, design.scope), run, design)


def _find_trial(run: Run, design: Design, task: str | None) -> Trial:
    tasks = [task.id for task in run.tasks.valid + run.tasks.test] if run.tasks else []
    trials = {trial.task: trial for trial in run.trials(design) if trial.repeat == 0}
    traced = [name for name in tasks if name in trials]
    if not traced:
        raise InputError(f"{run.journal.path} has no trial of {phrases.title(design)}.")
    by_number = {str(number): name for number, name in enumerate(traced, 1)}
    name = task if task in trials else by_number.get(task or "1")
    if name is None:
        raise InputError(
            f"No trial is on {task!r}. Give a number, or one of {', '.join(traced[:30])}."
        )
    return trials[name]


def _show_conversation(who: str, calls: Sequence[Call], run: Run, design: Design) -> None:
    if not calls:
        raise InputError(
            f"{run.journal.path} has no {who.lower()} call for {phrases.title(design)}."
        )
    seen: list[Message] = []
    for number, call in enumerate(calls, 1):
        new = [message for message in call.messages if message not in seen]
        repeated = len(call.messages) - len(new)
        note = f" (after {phrases.count(repeated, 'message')} shown above)" if repeated else ""
        _show_call(f"{who}, call {number}{note}", call, new)
        seen += new


def _show_call(heading: str, call: Call, messages: Sequence[Message]) -> None:
    _heading(
        f"{heading}; {call.model}, {call.input_tokens:,} tokens in, {call.output_tokens:,} out, "
        f"cost {phrases.money(call.cost_usd)}, {call.seconds:.1f} s"
    )
    for message in messages:
        _part(message["role"], message["content"])
    _part("reply, cut off" if call.cut_off else "reply", call.text)


def _heading(words: str) -> None:
    say("", f"== {words}", style="bold cyan")


def _part(name: str, content: str) -> None:
    say(f"-- {name}", style="dim")
    say(content)
