"""Runs a design on a task, with each model call and tool call kept in the journal."""

import logging
import time
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from adas.errors import PromptTooLong
from adas.evaluation.harness import WORKSPACE_TOOLS, Harness
from adas.evaluation.phrases import count, money
from adas.evaluation.slots import Slots
from adas.models.client import Client, Request
from adas.records.base import digest
from adas.records.calls import Call
from adas.records.outcomes import Outcome, ToolCall
from adas.records.tasks import Task
from adas.runtime.conversation import Reply
from adas.sandbox.messages import Ask, Use
from adas.sandbox.relay import Answerer
from adas.sandbox.workspaces.trial import Workspaces
from adas.tools.toolbox import FORK, Toolbox

log = logging.getLogger("adas")


class DesignRunner:
    def __init__(self, harness: Harness, client: Client):
        self.harness, self.client = harness, client

    def run(
        self, code: str, task: Task, scope: str, seed: int, workspaces: Workspaces | None = None
    ) -> tuple[Outcome, list[Call]]:
        """The outcome, and the replies that the design accepted, in the order of its steps.

        A caller that gives its own `workspaces` still has their files afterwards.
        """
        self.client.raise_if_halted()
        harness = self.harness
        with nullcontext(workspaces) if workspaces else harness.open_workspaces(task) as opened:
            trial = _Journalled(harness, self.client, harness.toolbox(task, opened), scope)
            answerer = Answerer(trial.ask, trial.use, begin=trial.begin)
            outcome = harness.run(opened, code, task, answerer, seed)
        return outcome, [trial.accepted[turn] for turn in sorted(trial.accepted)]


class _Journalled:
    """Answers one trial's requests from the journal, or else does the work and records it."""

    def __init__(self, harness: Harness, client: Client, toolbox: Toolbox, scope: str):
        self.harness, self.client, self.toolbox, self.scope = harness, client, toolbox, scope
        self.journal = client.journal
        self.accepted: dict[tuple[int, int], Call] = {}  # by step and turn
        self._slots = Slots(self._recorded_keys)
        self._histories: dict[int, list[str]] = {}  # a digest of its changes, for each workspace

    def begin(self) -> None:
        self._slots = Slots(self._recorded_keys)
        self._histories.clear()
        self.accepted.clear()

    def ask(self, ask: Ask) -> Reply:
        messages = [dict(message) for message in ask.messages]
        request = Request(
            "agent",
            self.scope,
            ask.step,
            ask.attempt,
            messages,
            ask.shape,
            ask.temperature,
            model=ask.model,
            tools=[tool.schema for tool in map(self.harness.tool, ask.tools) if tool],
            must_answer=ask.must_answer and bool(ask.tools),
        )
        request = replace(request, slot=self._slots.take(ask.place, request.key.partition(".")[2]))
        call = self.accepted[ask.step, ask.turn] = self.client.complete(request)
        if log.isEnabledFor(logging.DEBUG):
            said = " ".join(call.text.split()) or f"uses {count(len(call.tool_calls), 'tool')}"
            cost = self.journal.total.cost_usd
            room = 1000 if ask.tools else 100  # a tool loop ends with its account of the work
            log.debug(
                "%.60s: %s%s", ask.agent, said[:room], f" ({money(cost)} so far)" * bool(cost)
            )
        if ask.tools and call.cut_off and call.fills_context:  # a loop can shorten its prompt
            raise PromptTooLong("The prompt left the model too little of its context to reply in.")
        return Reply(call.text, call.cut_off, [dict(each) for each in call.tool_calls])

    def use(self, use: Use) -> Any:
        if use.tool == FORK:  # it costs nothing, and a replay needs it done too
            self._histories[use.step] = self._histories.get(use.workspace, [])
            return self.toolbox.use(**use.arguments)[0]
        # A rerun may take another path, so the key includes the workspace's earlier changes.
        tool = self.harness.tool(use.tool)
        sees_files = use.tool in WORKSPACE_TOOLS or (tool and tool.takes_context)
        history = self._histories.get(use.workspace, []) if sees_files else []
        content = digest(use.tool, use.args, use.keywords, *history)
        key = f"{self._slots.take(use.place, content)}.{content}"
        if call := self.journal.get(ToolCall, self.scope, key):
            self.toolbox.workspaces.replay(use.workspace, call.changes)
        else:
            call = self.journal.add(self._perform(use, key))
        if call.changes:
            self._histories[use.workspace] = [digest(history, call.changes)]
        return call.result

    def _recorded_keys(self) -> list[str]:
        lines = [*self.journal.all(Call, self.scope), *self.journal.all(ToolCall, self.scope)]
        return [line.key for line in lines]

    def _perform(self, use: Use, key: str) -> ToolCall:
        self.client.raise_if_halted()
        self.journal.require_writable()
        started = time.time()
        result, changes = self.toolbox.use(**use.arguments)
        if log.isEnabledFor(logging.DEBUG):
            subject = next(iter([*use.args, *use.keywords.values()]), "")
            log.debug("  %s(%.70s): %.100s", use.tool, subject and repr(subject), _gist(result))
        return ToolCall(
            scope=self.scope,
            key=key,
            step=use.step,
            tool=use.tool,
            arguments={str(index): value for index, value in enumerate(use.args)} | use.keywords,
            result=result,
            workspace=use.workspace,
            changes=changes,
            started=started,
            seconds=time.time() - started,
        )


def _gist(result: Any) -> str:
    if isinstance(result, dict) and "ok" in result:
        return "ok" if result["ok"] else "failed"
    if isinstance(result, list):
        return count(len(result), "item")
    lines = str(result).splitlines()
    is_short = len(lines) == 1 or str(result).startswith("Error:")
    return lines[0] if is_short else count(len(lines), "line")
