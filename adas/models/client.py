"""Every model call goes through here: replayed if it is in the journal, else paid for once."""

import itertools
import json
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from adas.errors import AdasError, BadReply, PromptTooLong, ServiceError, Unanswerable
from adas.models.budget import Budget
from adas.models.completion import Completion
from adas.models.dialect import Dialect
from adas.models.failures import Refusal, TransientError
from adas.models.gate import Gate
from adas.models.retry import Retrier
from adas.records.base import digest
from adas.records.calls import Call, Message, Role
from adas.replies import ask_until_valid, read_object
from adas.settings import Settings
from adas.settings.models import OPENAI_URL, is_local
from adas.store.files import explain
from adas.store.journal import Journal
from adas.templates import render

log = logging.getLogger("adas")
M = TypeVar("M", bound=BaseModel)
Transport = Callable[[dict[str, Any]], Any]
MAX_BROKEN_REPLIES = 6  # each may be billed
BYTES_PER_TOKEN = 3  # on the dear side; only for servers that report no usage
NO_ROOM = "A prompt left {} too little of its context to reply in."


@dataclass(frozen=True)
class Request:
    """`step` and `attempt` tell identical prompts apart, so that five samples stay five."""

    role: Role
    scope: str
    step: int
    attempt: int
    messages: list[Message]
    shape: dict[str, Any]
    temperature: float

    @property
    def key(self) -> str:
        return f"{self.step}.{self.attempt}.{digest(self.messages, self.shape, self.temperature)}"


class Client:
    def __init__(self, settings: Settings, journal: Journal, key: str, models: dict[Role, str]):
        self.settings, self.journal, self.models = settings, journal, models
        self.budget = Budget(settings, journal, set(models.values()))
        self.retrier = Retrier(settings.patience)
        self.gate = Gate(settings.max_workers)
        self._key = key
        self._dialects = dict.fromkeys(models.values(), Dialect(settings.max_tokens))
        self._transports: dict[str, Transport] = {}
        self._agents_are_answered = False
        self._told: set[str] = set()
        self._lock = threading.Lock()

    def ask(
        self,
        role: Role,
        scope: str,
        step: int,
        messages: list[Message],
        shape: type[M],
        temperature: float,
    ) -> M:
        """A reply that fits `shape`. If none comes: BadReply, or for the judge ServiceError."""
        schema, started = shape.model_json_schema(), time.time()
        calls: list[Call] = []

        def send(messages: list[Message], _: int) -> tuple[str, bool]:
            request = Request(role, scope, step, len(calls), messages, schema, temperature)
            calls.append(call := self.complete(request))
            return call.text, call.cut_off

        def accept(text: str) -> M:
            try:
                return shape.model_validate(read_object(text, schema.get("required", [])))
            except ValidationError as error:
                raise ValueError(explain(error)) from error

        while True:
            try:
                return ask_until_valid(send, messages, accept, render("correction"))
            except BadReply as error:
                if calls[-1].fills_context:
                    raise PromptTooLong(NO_ROOM.format(self.models[role])) from error
                if role != "judge":
                    raise
                # A judge's failure stops the run, so resuming must go past the recorded replies.
                if calls[-1].started >= started:
                    problem = f"The judge, {self.models[role]}, failed. {error}"
                    raise ServiceError(f"{problem} Try again, or change --judge_model.") from error

    def complete(self, request: Request) -> Call:
        recorded = self.journal.get(Call, request.scope, request.key)
        if recorded and not 0 < recorded.cut_off_at < self.settings.max_tokens:
            return recorded
        broken = itertools.count(1)

        def attempt() -> Call:
            if call := self._negotiate(request):
                return call
            if next(broken) >= MAX_BROKEN_REPLIES:
                raise self._lasting(request, "its replies are empty or broken off")
            raise TransientError("the reply was empty or broken off")

        return self.retrier.run(attempt)

    def halt(self, reason: AdasError) -> None:
        """Calls in flight finish; all others raise `reason`."""
        self.retrier.halt(reason)

    def raise_if_halted(self) -> None:
        self.retrier.raise_if_halted()

    def _lasting(self, request: Request, reason: str) -> AdasError:
        """Where other agents get answers, one design's request must not block the run for good."""
        alone = request.role == "agent" and self._agents_are_answered
        message = (
            f"The model service won't answer a request for {self.models[request.role]}: {reason}."
        )
        return Unanswerable(message) if alone else ServiceError(message)

    def _negotiate(self, request: Request) -> Call | None:
        model = self.models[request.role]
        dialect = self._dialects[model]
        while True:
            try:
                return self._send(request, model, dialect)
            except Refusal as refusal:
                dialect = self._adapt(request, model, dialect, refusal)

    def _adapt(self, request: Request, model: str, refused: Dialect, refusal: Refusal) -> Dialect:
        if refusal.too_long:
            # Some limits count the token cap too. This prompt alone gets a smaller one.
            counts_cap = refusal.status == 429 or str(refused.cap) in refusal.body
            if counts_cap and (smaller := refused.with_smaller_cap()):
                return smaller
            raise PromptTooLong(f"The prompt is too long for {model} ({refusal}).")
        if not (change := refused.after(refusal.body)):
            if refusal.status >= 500:
                raise TransientError(str(refusal))
            raise self._lasting(request, str(refusal))
        self._dialects[model], note = change
        self._tell_once(f"{model} refused a request, so ADAS is {note}.")
        return change[0]

    def _send(self, request: Request, model: str, dialect: Dialect) -> Call | None:
        """None for a reply that the service broke."""
        body = dialect.request(model, request.messages, request.shape, request.temperature)
        size = len(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
        price = self.budget.prices[model]
        # No tokeniser makes more than one token of a byte.
        with self.gate.enter(), self.budget.reserve(price.of(size, dialect.cap) if price else 0):
            self.retrier.raise_if_halted()
            transport, started = self._transport(model), time.time()
            try:
                reply = Completion.read(transport(body))
            except Refusal as refusal:
                if not refusal.filtered:
                    raise
                reply = Completion.filtered(str(refusal))
            tokens = (
                _reported(reply.input_tokens, size),
                _reported(reply.output_tokens, len(reply.text.encode())),
            )
            call = Call(
                scope=request.scope,
                # A broken reply is billed, but must not be replayed.
                key=f"{request.key}.broken.{started}" if reply.is_broken else request.key,
                role=request.role,
                model=model,
                step=request.step,
                messages=request.messages,
                text=reply.text,
                cut_off_at=self.settings.max_tokens if reply.finish_reason == "length" else 0,
                input_tokens=tokens[0],
                output_tokens=tokens[1],
                cost_usd=price.of(*tokens, reply.cached_tokens or 0) if price else None,
                started=started,
                seconds=time.time() - started,
            )
            self.journal.add(call)
        if reply.is_broken:
            return None
        self._agents_are_answered |= request.role == "agent"
        if call.fills_context:
            self._tell_once(NO_ROOM.format(model))
        elif call.cut_off:
            self._tell_once(
                f"A reply from {model} was cut off. If that recurs, raise --max_tokens."
            )
        if size > 10_000 and 0 < call.input_tokens < size / 12:
            self._tell_once(f"{model} counts few prompt tokens. Is its server cutting prompts?")
        return call

    def _transport(self, model: str) -> Transport:
        name = model if is_local(model) else "server"
        with self._lock:
            if name not in self._transports:
                self._transports[name] = self._connect(model)
            return self._transports[name]

    def _connect(self, model: str) -> Transport:
        # Both are slow to import, and a run that is already complete needs neither.
        if is_local(model):
            from adas.models.local import shared_model

            return shared_model(model).complete
        from adas.models.http import Server

        address = self.settings.base_url or OPENAI_URL
        return Server(address, self._key, self.settings.call_timeout).complete

    def _tell_once(self, message: str) -> None:
        with self._lock:
            if message not in self._told:
                self._told.add(message)
                log.warning("%s", message)


def _reported(tokens: int | None, size: int) -> int:
    return size // BYTES_PER_TOKEN if tokens is None or tokens < 0 else tokens
