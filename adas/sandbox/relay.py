"""Runs a design in a cell and answers its requests. Every message from it is untrusted."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import Executor, Future, wait
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationError

from adas.errors import PromptTooLong
from adas.records.base import Record
from adas.records.calls import Message
from adas.records.outcomes import Outcome, Step
from adas.replies import MAX_ATTEMPTS, storable
from adas.sandbox.pool import Sandbox
from adas.sandbox.process import SandboxProcess, Stopped

Storable = AfterValidator(storable)


@dataclass(frozen=True)
class Job:
    """All that enters the sandbox for one trial. See runtime.Session."""

    code: str
    task: str
    seed: int
    timeout: float
    max_calls: int
    tools: dict[str, str]
    helpers: str
    fields: dict[str, dict[str, Any]]
    system: str
    correction: str
    watch: bool = False


class Ask(Record):
    step: int
    agent: str = ""
    attempt: int = Field(ge=0, lt=MAX_ATTEMPTS)
    system: str
    prompt: str
    shape: Annotated[dict[str, Any], Storable]
    temperature: float = Field(ge=0, le=2)

    @property
    def messages(self) -> list[Message]:
        return [
            {"role": "system", "content": self.system},
            {"role": "user", "content": self.prompt},
        ]


class Use(Record):
    step: int
    tool: str
    args: Annotated[list[Any], Storable]
    keywords: Annotated[dict[str, Any], Storable]


class Ending(Record):
    answer: Annotated[Any, Storable] = None
    fault: str = ""


class FromChild(Record):
    step: Step | None = None
    ask: Ask | None = None
    use: Use | None = None
    done: Ending | None = None


Asker = Callable[[Ask], tuple[str, bool]]
ToolCaller = Callable[[Use], Any]


def relay_design(
    sandbox: Sandbox, job: Job, ask: Asker, use: ToolCaller, pool: Executor
) -> Outcome:
    """A design's fault is in the outcome. Whatever `ask` or `use` raise is raised here."""
    with sandbox.job("design", asdict(job)) as cell:
        relay = _Relay(cell, job, ask, use, pool)
        try:
            ending = relay.until_done()
        except Stopped as stop:
            ending = Ending(fault=f"Stopped: the design {stop}.")
        finally:
            wait(relay.pending)  # these are paid for, and the cell must not get their replies later
        relay.raise_any_failure()
    blank = ending.answer in (None, [], {}) or not str(ending.answer).strip()
    fault = ending.fault or ("The design returned no answer, or an empty one." if blank else "")
    return Outcome.model_validate({"answer": ending.answer, "fault": fault, "steps": relay.steps})


class _Relay:
    def __init__(self, cell: SandboxProcess, job: Job, ask: Asker, use: ToolCaller, pool: Executor):
        self.cell, self.job, self.ask, self.use, self.pool = cell, job, ask, use, pool
        self.steps: list[Step] = []
        self.pending: list[Future[None]] = []
        self.requests: Counter[int] = Counter()

    def until_done(self) -> Ending:
        while True:
            self.raise_any_failure()
            if (line := self.cell.receive(waiting=bool(self.pending))) is None:
                continue
            try:
                message = FromChild.model_validate_json(line)
            except ValidationError as error:
                raise Stopped("sent a message that is not valid") from error
            if message.done:
                return message.done
            if message.step:
                self._note(message.step)
            elif request := message.ask or message.use:
                self._admit(request)
                self.pending.append(self.pool.submit(self._answer, request))
            else:
                raise Stopped("sent a message that is not valid")

    def raise_any_failure(self) -> None:
        for future in [future for future in self.pending if future.done()]:
            future.result()
            self.pending.remove(future)

    def _note(self, step: Step) -> None:
        alike = sum(other.kind == step.kind for other in self.steps)
        earlier = all(0 <= source < step.id for source in step.sources + step.after)
        if step.id != len(self.steps) + 1 or alike >= self.job.max_calls or not earlier:
            raise Stopped("broke the limit or the order of its calls")
        self.steps.append(step)

    def _admit(self, request: Ask | Use) -> None:
        kind, allowed = ("call", MAX_ATTEMPTS) if isinstance(request, Ask) else ("tool", 1)
        self.requests[request.step] += 1
        known = 0 < request.step <= len(self.steps) and self.steps[request.step - 1].kind == kind
        if not known or self.requests[request.step] > allowed:
            raise Stopped("broke the limit or the order of its calls")

    def _answer(self, request: Ask | Use) -> None:
        try:
            result = self.ask(request) if isinstance(request, Ask) else self.use(request)
            self.cell.send({"step": request.step, "result": result})
        except PromptTooLong as error:
            self.cell.send({"step": request.step, "too_long": str(error)})
