"""Runs a design on a task, with each model call and tool call kept in the journal."""

import logging
import time
from functools import partial
from typing import Any

from adas.evaluation.harness import Harness
from adas.evaluation.phrases import money
from adas.models.client import Client, Request
from adas.records.base import digest
from adas.records.calls import Call
from adas.records.outcomes import Outcome, ToolCall
from adas.records.tasks import Task
from adas.sandbox.relay import Ask, Use

log = logging.getLogger("adas")


class DesignRunner:
    def __init__(self, harness: Harness, client: Client):
        self.harness, self.client, self.journal = harness, client, client.journal

    def run(self, code: str, task: Task, scope: str, seed: int) -> tuple[Outcome, list[Call]]:
        """The outcome, and the replies that the design accepted, in the order of its steps."""
        self.client.raise_if_halted()
        accepted: dict[int, Call] = {}

        def ask(ask: Ask) -> tuple[str, bool]:
            details = (ask.step, ask.attempt, ask.messages, ask.shape, ask.temperature)
            call = accepted[ask.step] = self.client.complete(Request("agent", scope, *details))
            spent = money(self.journal.total.cost_usd)
            log.debug("%.60s: %.100s (spent: %s)", ask.agent, " ".join(call.text.split()), spent)
            return call.text, call.cut_off

        outcome = self.harness.run(code, task.inputs, ask, partial(self._use, scope), seed=seed)
        return outcome, [accepted[step] for step in sorted(accepted)]

    def _use(self, scope: str, use: Use) -> Any:
        key = f"{use.step}.{digest(use.tool, use.args, use.keywords)}"

        def call() -> ToolCall:
            started = time.time()
            result = self.harness.use_tool(use)
            log.debug("%s(%.60s): %.100r", use.tool, [*use.args, *use.keywords.values()], result)
            return ToolCall(
                scope=scope,
                key=key,
                step=use.step,
                tool=use.tool,
                arguments={str(index): value for index, value in enumerate(use.args)}
                | use.keywords,
                result=result,
                started=started,
                seconds=time.time() - started,
            )

        return self.journal.once(ToolCall, scope, key, call).result
