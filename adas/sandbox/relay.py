"""Runs a design in the sandbox, answers its requests, and holds it to its limits."""

from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from adas.errors import PromptTooLong
from adas.records.outcomes import Changes, Fault, Outcome, Step
from adas.replies import MAX_ATTEMPTS
from adas.runtime.conversation import MAX_REASKS
from adas.runtime.limits import limit_on
from adas.runtime.loop import MAX_TOOLS_IN_A_TURN
from adas.sandbox.channel import Channel
from adas.sandbox.messages import Ask, Ending, FromDesign, Job, Use
from adas.sandbox.pool import Sandbox
from adas.sandbox.usage import Stopped

Asker = Callable[[Ask], tuple[Any, ...]]  # gives the fields of a runtime Reply
ToolCaller = Callable[[Use], Any]
OUT_OF_ORDER = "broke the limit or the order of its calls"
NO_ANSWER = "The design returned no answer, or an empty one."


@dataclass(frozen=True)
class Answerer:
    """What the parent does for a design. Whatever these raise ends the trial, unscored."""

    ask: Asker
    use: ToolCaller
    changes: Callable[[int], Changes] = lambda _: {}  # of a workspace, since the start
    unreadable: Callable[[Any], str] = lambda _: ""
    # Called at the start, and whenever the design has to start again in another process.
    begin: Callable[[], None] = lambda: None


def relay_design(sandbox: Sandbox, job: Job, answerer: Answerer, pool: Executor) -> Outcome:
    return sandbox.run_design(vars(job), lambda channel: _Relay(channel, job, answerer, pool).run())


class _Relay:
    def __init__(self, channel: Channel, job: Job, answerer: Answerer, pool: Executor):
        self.channel, self.job, self.answerer, self.pool = channel, job, answerer, pool
        self.steps: list[Step] = []
        self.pending: list[Future[None]] = []
        self.kinds: Counter[str] = Counter()
        self.asks: Counter[int] = Counter()  # by step
        self.used: dict[int, list[str]] = defaultdict(list)
        self.workspaces = {0}

    def run(self) -> Outcome:
        self.answerer.begin()
        try:
            ending = self._until_done()
        except Stopped as stop:
            ending = Ending(fault=Fault(kind="limit", message=f"Stopped: the design {stop}."))
        finally:
            wait(self.pending)  # these are paid for, and no later job may get their replies
        self._raise_any_failure()
        changes, fault = self.answerer.changes(ending.workspace), ending.fault
        if not fault and not changes and _is_blank(ending.answer):
            certain = not any(step.after for step in self.steps)
            fault = ending.loop_fault or Fault(kind="no_answer", message=NO_ANSWER, certain=certain)
        steps = [
            s.model_copy(update={"used": self.used[s.id]}) if s.tools else s for s in self.steps
        ]
        return Outcome(answer=ending.answer, changes=changes, fault=fault, steps=steps)

    def _until_done(self) -> Ending:
        while True:
            self._raise_any_failure()
            if (line := self.channel.receive(waiting=bool(self.pending))) is None:
                continue
            try:
                message = FromDesign.model_validate_json(line)
            except ValidationError as error:
                raise Stopped("sent a message that is not valid") from error
            named = message.done or message.read or message.use
            if named and named.workspace not in self.workspaces:
                raise Stopped("named a workspace that it does not have")
            if message.done:
                return message.done
            if message.step:
                self._note(message.step)
            elif message.read:
                self.channel.send({"step": 0, "result": self._why_unreadable(message.read)})
            elif request := message.ask or message.use:
                self._admit(request)
                self.pending.append(self.pool.submit(self._answer, request))
            else:
                raise Stopped("sent a message that is not valid")

    def _raise_any_failure(self) -> None:
        for future in [future for future in self.pending if future.done()]:
            future.result()
            self.pending.remove(future)

    def _note(self, step: Step) -> None:
        kind, limit = limit_on(step.kind, step.name, self.job.max_calls)
        self.kinds[kind] += 1
        earlier = all(0 <= source < step.id for source in step.sources + step.after)
        in_order = earlier and step.id == len(self.steps) + 1
        if not in_order or self.kinds[kind] > limit:
            raise Stopped(OUT_OF_ORDER)
        self.steps.append(step)

    def _admit(self, request: Ask | Use) -> None:
        if not 0 < request.step <= len(self.steps):
            raise Stopped(OUT_OF_ORDER)
        step = self.steps[request.step - 1]
        if isinstance(request, Ask):
            self.asks[step.id] += 1
            most = MAX_ATTEMPTS * (self.job.max_calls + MAX_REASKS)
            allowed = step.kind == "call" and self.asks.total() <= most
        else:
            self.used[step.id].append(request.tool)
            is_its_tool = step.kind == "tool" and step.name == request.tool
            most = 1 if is_its_tool else MAX_TOOLS_IN_A_TURN * self.asks[step.id]
            allowed = len(self.used[step.id]) <= most
        if not allowed:
            raise Stopped(OUT_OF_ORDER)

    def _answer(self, request: Ask | Use) -> None:
        try:
            if isinstance(request, Ask):
                result: Any = self.answerer.ask(request)
            else:
                result = self.answerer.use(request)
                if request.tool == "workspace.fork" and result == request.step:
                    self.workspaces.add(request.step)
            self.channel.send({"step": request.step, "result": result})
        except PromptTooLong as error:
            self.channel.send({"step": request.step, "too_long": str(error)})

    def _why_unreadable(self, ending: Ending) -> str:
        """With the work in a workspace, the answer may be anything."""
        changed = self.answerer.changes(ending.workspace)
        return "" if changed else self.answerer.unreadable(ending.answer)


def _is_blank(answer: Any) -> bool:
    return answer in (None, [], {}) or not str(answer).strip()
