"""What was said and done in a trial or a conversation, for the terminal and the page alike."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from adas.evaluation import phrases
from adas.records.calls import Call, Message
from adas.records.outcomes import ToolCall
from adas.records.scores import Trial
from adas.records.tasks import as_text
from adas.store.journal import Journal

Event = Call | ToolCall


@dataclass(frozen=True)
class Part:
    name: str
    text: str
    kind: str = "sent"  # or reply, tool, expected, or a patch


@dataclass(frozen=True)
class Turn:
    heading: str
    note: str
    parts: list[Part]


def events_of(journal: Journal, trial: Trial) -> list[Event]:
    calls, uses = journal.all(Call, trial.call_scope), journal.all(ToolCall, trial.call_scope)
    return sorted([*calls, *uses], key=lambda event: (event.step, event.started))


def trial_turns(trial: Trial, events: Sequence[Event]) -> Iterator[Turn]:
    steps = {step.id: step for step in trial.steps}
    last_calls = {event.step: event for event in events if isinstance(event, Call)}
    latest: dict[tuple[str, int], Call] = {}  # in each conversation
    turns = dict.fromkeys(last_calls, 0)
    for event in events:
        step = steps.get(event.step)
        if isinstance(event, ToolCall):
            last = last_calls.get(event.step)
            if not last or last.started < event.started:  # else the next turn was sent its result
                yield _tool_turn(event)
            continue
        turns[event.step] += 1
        who = "judge" if event.role == "judge" else step.name if step else "agent"
        heading = f"Step {event.step}: {who}" if event.step else who.capitalize()
        is_loop = bool(step and step.tools)
        if is_loop or turns[event.step] > 1:
            heading += f", {'turn' if is_loop else 'call'} {turns[event.step]}"
        # An agent with tools remembers its earlier steps.
        conversation = ("agent", step.agent_id) if step and is_loop else ("step", event.step)
        yield _call_turn(heading, event, latest.get(conversation))
        latest[conversation] = event


def conversation_turns(who: str, calls: Sequence[Call]) -> Iterator[Turn]:
    for number, (call, previous) in enumerate(zip(calls, [None, *calls], strict=False), 1):
        yield _call_turn(f"{who}, call {number}", call, previous)


def _call_turn(heading: str, call: Call, previous: Call | None) -> Turn:
    note = (
        f"{call.model}, {call.input_tokens:,} tokens in, {call.output_tokens:,} out, "
        f"cost {phrases.money(call.cost_usd)}, {call.seconds:.1f} s"
    )
    known, were_shortened = _already_shown(call.messages, previous) if previous else (0, False)
    if known:
        note += f"; after {phrases.count(known, 'message')} shown above"
        note += ", shortened to fit the context" * were_shortened
    parts = [part for message in call.messages[known:] for part in _message_parts(message)]
    if call.text or not call.tool_calls:
        parts.append(Part("reply, cut off" if call.cut_off else "reply", call.text, "reply"))
    return Turn(heading, note, [*parts, *map(_request_part, call.tool_calls)])


def _already_shown(messages: Sequence[Message], previous: Call) -> tuple[int, bool]:
    """How many messages only repeat the conversation so far, and whether they were altered."""
    pairs = enumerate(zip(messages, previous.messages, strict=False))
    same = next((at for at, (a, b) in pairs if a != b), min(len(messages), len(previous.messages)))
    for at in reversed(range(same, len(messages))):
        if (message := messages[at])["role"] == "assistant":
            is_echo = message.get("tool_calls") or message["content"] == previous.text
            if same and is_echo:
                return at + 1, same < len(previous.messages)
    return same, False


def _message_parts(message: Message) -> Iterator[Part]:
    name = "tool result" if message["role"] == "tool" else message["role"]
    yield Part(name, as_text(message.get("content") or ""))
    yield from (_request_part(call["function"]) for call in message.get("tool_calls", ()))


def _request_part(request: dict[str, str]) -> Part:
    arguments: Any = request["arguments"]
    with suppress(ValueError, RecursionError):
        arguments = json.loads(arguments, strict=False)
    return Part(f"calls {request['name']}", readable(arguments), "tool")


def _tool_turn(use: ToolCall) -> Turn:
    parts = [
        Part("arguments", readable(use.arguments), "tool"),
        Part("result", readable(use.result)),
    ]
    note = f"{use.seconds:.1f} s" + (f"; changed {', '.join(use.changes)}" if use.changes else "")
    return Turn(f"Step {use.step}: tool {use.tool}", note, parts)


def readable(value: Any) -> str:
    """JSON, but with texts of several lines written out, as files and output are."""
    if isinstance(value, dict) and value:
        return "\n".join(f"{name}:{_field(part)}" for name, part in value.items())
    return _field(value)[1:]


def _field(value: Any) -> str:
    if isinstance(value, str) and "\n" in value:
        return "\n" + value.removesuffix("\n")
    return " " + json.dumps(value, ensure_ascii=False)
