"""Makes one model's calls: within the budget, with retries, and each kept in the journal."""

import json
import logging
import threading
import time
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Any

from adas.errors import AdasError, PromptTooLong, ServiceError, Unanswerable
from adas.models.budget import Budget
from adas.models.completion import Completion
from adas.models.costs import Costs
from adas.models.dialects import Dialect
from adas.models.failures import Refusal, TransientError
from adas.models.gate import Gate
from adas.models.model import Model
from adas.models.negotiation import Negotiator
from adas.models.prompt import Prompt
from adas.models.request import Request
from adas.models.retry import Halt, Retrier
from adas.models.truncation import TruncationWatch
from adas.records.base import digest
from adas.records.calls import CONTACT, Call, Role
from adas.store.journal import Journal
from adas.templates import render

log = logging.getLogger("adas")
UNSTREAMED: dict[str, Any] = {"streams": False}
IN_WORDS: dict[str, Any] = {"reply_format": "text"}
# How to ask after each reply that was empty or broken off. Each may be billed.
AFTER_BROKEN_REPLIES = [{}, {}, {}, UNSTREAMED, IN_WORDS, UNSTREAMED | IN_WORDS]
CONTACT_CAP = 32
CONTACT_HOLDS_SECONDS = 600
CONTACT_SHAPE = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
BROKEN = ".broken."
NO_ROOM = "A prompt left {} too little of its context to reply in."


@dataclass(frozen=True)
class Shared:
    """What the calls of all models have in common."""

    journal: Journal
    budget: Budget
    halt: Halt
    slots: threading.Semaphore
    patience: float


class Caller:
    def __init__(self, model: Model, shared: Shared):
        self.model = model
        self.gate = Gate(model.max_workers)
        self._journal, self._budget = shared.journal, shared.budget
        self._halt, self._slots = shared.halt, shared.slots
        self._retrier = Retrier(model.name, shared.patience, shared.halt)
        self._negotiator = Negotiator(
            Dialect(
                model.served_as or model.name,
                model.max_tokens,
                model.extra,
                native_tools=model.native_tools,
            ),
            lambda note: self._tell_once(f"To suit {model.name}'s server, ADAS is {note}."),
        )
        self._truncation = TruncationWatch()
        self._costs = Costs(model.price)
        self._told: dict[str, object] = {}

    def first_contact(self, role: Role) -> None:
        """One small call, unless this model at this address answered one minutes ago."""
        request, now = self._contact(role), time.time()
        calls = self._journal.all(Call, request.scope)[-1:]
        if calls and BROKEN not in calls[0].key and now - calls[0].started < CONTACT_HOLDS_SECONDS:
            self._note_cost(calls[0])
        else:
            self.call(request)

    def call(self, request: Request) -> Call:
        is_contact, broken = request.scope.startswith(CONTACT), 0

        def attempt() -> Call:
            nonlocal broken
            if call := self._negotiate(request, is_contact, AFTER_BROKEN_REPLIES[broken]):
                return call
            if (broken := broken + 1) == len(AFTER_BROKEN_REPLIES):
                raise _Refused("its replies are empty or broken off")
            raise TransientError("the reply was empty or broken off")

        def ask_more_plainly() -> Call | None:
            with suppress(TransientError, _Refused):
                return self._negotiate(request, is_contact, {}, failure_is_refusal=True)
            return None

        try:
            return self._retrier.run(attempt, ask_more_plainly, is_contact)
        except _Refused as refused:
            raise self._explain(request, str(refused), is_contact) from refused

    def _explain(self, request: Request, reason: str, is_contact: bool) -> AdasError:
        """The error to raise, after a small call shows whether the service refuses everything."""
        if is_contact:
            error = ServiceError(
                f"The service won't answer even a small request for {self.model.name}: {reason}. "
                "Check the model's name, address and key, and any extra fields."
            )
            self._halt.set(error)
            return error
        self.call(self._contact(request.role))
        return Unanswerable(f"The service won't answer a request for {self.model.name}: {reason}.")

    def _contact(self, role: Role) -> Request:
        model, messages = self.model, [{"role": "user", "content": render("contact")}]
        scope = f"{CONTACT}{digest(model.name, model.served_as, model.address)}"
        return Request(role, scope, 0, time.time_ns(), messages, CONTACT_SHAPE, 0.5)

    def _negotiate(
        self,
        request: Request,
        is_contact: bool,
        changes: dict[str, Any],
        failure_is_refusal: bool = False,
    ) -> Call | None:
        """The recorded call, or None if the reply was empty or broken off."""
        asked = (request.messages, request.shape, request.temperature, request.tools)
        prompt = Prompt(
            request.role, *asked, request.must_answer, 0 if is_contact else request.attempt
        )
        size = len(json.dumps(asked, ensure_ascii=False).encode(errors="replace"))
        calls: list[Call] = []

        def send(dialect: Dialect) -> Completion:
            too_short = self._journal.get(Call, request.scope, f"{request.key}.cut.{dialect.cap}")
            if too_short and dialect.cap_can_grow:  # an earlier run was cut off at this cap
                return Completion(finish_reason="length")
            with self.gate.enter(), self._slots, self._reserve(size, dialect.cap):
                self._halt.raise_if_set()
                self._journal.require_writable()
                try:
                    reply, call = self._pay(request, prompt, dialect, size, is_contact)
                except TransientError as error:
                    if failure_is_refusal and error.is_unexplained:
                        raise Refusal(400, "") from error
                    raise
            calls.append(call)
            return reply

        try:
            reply = self._negotiator.complete(prompt, send, CONTACT_CAP * is_contact, **changes)
        except TransientError as error:
            self._negotiator.caps.rate_limited |= error.throttled
            raise
        except Refusal as refusal:
            if refusal.is_too_long and not is_contact:
                problem = f"The prompt is too long for {self.model.name} ({refusal})."
                raise PromptTooLong(problem) from refusal
            raise (TransientError if refusal.status >= 500 else _Refused)(str(refusal)) from refusal
        if not (reply.is_broken or is_contact):
            self._warn_about(calls[-1], size)
        return None if reply.is_broken else calls[-1]

    def _reserve(self, size: int, cap: int) -> AbstractContextManager[None]:
        return self._budget.reserve(self._costs.most(size, cap), self._costs.needed(size, cap))

    def _pay(
        self, request: Request, prompt: Prompt, dialect: Dialect, size: int, is_contact: bool
    ) -> tuple[Completion, Call]:
        model, started = self.model, time.time()
        timeout = min(model.timeout, max(model.timeout / 20, 10)) if is_contact else model.timeout
        reply = dialect.exchange(prompt, lambda body: model.post(body, timeout))
        was_cut = self._truncation.was_cut(request.messages, reply.input_tokens or size)
        input_tokens, output_tokens, cost = self._costs.of(reply, size)
        key = request.key  # a call under any other key counts as spent, but is never replayed
        if reply.is_broken or was_cut:
            key += f"{BROKEN}{started}"
        elif reply.cut_off and dialect.cap_can_grow and not is_contact:
            key += f".cut.{dialect.cap}"
        call = Call(
            scope=request.scope,
            key=key,
            role=request.role,
            model=model.name,
            step=request.step,
            messages=request.messages,
            text=reply.text,
            tool_calls=reply.tool_calls,
            cut_off_at=model.max_tokens if reply.cut_off else 0,
            input_tokens=input_tokens,
            output_tokens=output_tokens,
            cost_usd=cost,
            started=started,
            seconds=time.time() - started,
        )
        self._journal.add(call)
        self._note_cost(call)
        if was_cut:
            self._tell_once(
                f"{model.name}'s server drops part of a long prompt without saying so. ADAS "
                "shortens what it can. Give the server a longer context (OLLAMA_CONTEXT_LENGTH)."
            )
            raise PromptTooLong(f"The prompt is too long for {model.name}, whose server cut it.")
        return reply, call

    def _note_cost(self, call: Call) -> None:
        self._costs.note(call)
        if call.cost_usd is not None:
            self._budget.unpriced = [name for name in self._budget.unpriced if name != call.model]

    def _warn_about(self, call: Call, size: int) -> None:
        name = self.model.name
        if call.fills_context:
            self._tell_once(NO_ROOM.format(name))
        elif call.cut_off:
            self._tell_once(f"A reply from {name} was cut off. If that recurs, raise --max_tokens.")
        if size > 10_000 and 0 < call.input_tokens < size / 12:
            self._tell_once(f"{name} counts few prompt tokens. Is its server cutting prompts?")

    def _tell_once(self, message: str) -> None:
        if self._told.setdefault(message, mine := object()) is mine:
            log.warning("%s", message)


class _Refused(Exception):
    """No way of asking gets an answer to this request."""
