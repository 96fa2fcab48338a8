"""Every model call goes through here: replayed if it is in the journal, else paid for once."""

import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from adas.errors import AdasError, BadReply, BudgetReached, PromptTooLong, ServiceError
from adas.models.budget import Budget
from adas.models.caller import NO_ROOM, Caller, Shared
from adas.models.model import Model
from adas.models.request import Request
from adas.models.retry import Halt
from adas.records.calls import Call, Message, Role
from adas.replies import ask_until_valid, read_object
from adas.store.files import explain
from adas.store.journal import Journal
from adas.templates import render

__all__ = ["Client", "Request"]
M = TypeVar("M", bound=BaseModel)


class Client:
    def __init__(
        self,
        journal: Journal,
        models: Mapping[Role, Sequence[Model]],
        budget_usd: float | None = None,
        max_workers: int = 48,
        patience: float = 180,
    ):
        self.journal, self._models, self._halt = journal, models, Halt()
        distinct = dict.fromkeys(model for group in models.values() for model in group)
        self.budget = Budget(budget_usd, journal, distinct)
        slots = threading.Semaphore(max_workers)
        shared = Shared(journal, self.budget, self._halt, slots, patience)
        self.callers = {model: Caller(model, shared) for model in distinct}

    @property
    def agent_models(self) -> list[Model]:
        return list(self._models.get("agent", []))

    def model(self, role: Role, choice: str = "") -> Model:
        """The role's model of that name, or else its first."""
        models = self._models[role]
        return next((model for model in models if model.name == choice), models[0])

    def first_contact(self, with_judge: bool = True) -> None:
        """Check with one small call that each model answers, before any costly work."""
        needed = [item for item in self._models.items() if with_judge or item[0] != "judge"]
        roles = {model: role for role, some in reversed(needed) for model in some}
        with suppress(BudgetReached):  # what is in the journal can still be replayed
            # A model in this process comes last, as it may have gigabytes to download and load.
            for model in sorted(self.callers, key=lambda model: not model.address):
                if model in roles:
                    self.callers[model].first_contact(roles[model])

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
                    raise PromptTooLong(NO_ROOM.format(self.model(role).name)) from error
                if role != "judge":
                    raise
                # A judge's failure stops the run, so resuming must go past the recorded replies.
                if calls[-1].started >= started:
                    problem = f"The judge, {self.model(role).name}, failed. {error}"
                    raise ServiceError(f"{problem} Try again, or change --judge_model.") from error

    def complete(self, request: Request) -> Call:
        """A recorded reply that was cut off is asked for again once the cap has been raised."""
        model = self.model(request.role, request.model)
        recorded = self.journal.get(Call, request.scope, request.key)
        if recorded and not 0 < recorded.cut_off_at < model.max_tokens:
            return recorded
        return self.callers[model].call(request)

    def halt(self, reason: AdasError) -> None:
        """Calls in flight finish; all others raise `reason`."""
        self._halt.set(reason)

    def raise_if_halted(self) -> None:
        self._halt.raise_if_set()
