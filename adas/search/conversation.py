"""One attempt's talk with the meta agent, kept within the model's context."""

import json
import re

from pydantic import BaseModel, Field, field_validator

from adas.errors import PromptTooLong
from adas.models.client import Client
from adas.records.calls import Message
from adas.records.designs import MAX_CODE_CHARS
from adas.search.blueprint import Blueprint
from adas.search.briefing import Briefing
from adas.settings.models import is_local
from adas.templates import render

PROMPT_CHARS = 31_000
LEAST_ROOM = 0.02
LOCAL_ROOM = 0.2  # a model on a laptop reads about a hundred tokens a second
STEPS_PER_ATTEMPT = 1000


class Proposal(BaseModel):
    thought: str
    name: str = Field(min_length=1)
    code: str = Field(min_length=1)

    @field_validator("thought", mode="before")
    @classmethod
    def _as_prose(cls, thought: object) -> str:
        return thought if isinstance(thought, str) else json.dumps(thought, ensure_ascii=False)

    @field_validator("code")
    @classmethod
    def _unfenced(cls, code: str) -> str:
        if len(code) > MAX_CODE_CHARS:
            raise ValueError("the code is too long")
        fenced = re.fullmatch(r"(?s)\s*```\w*\n(.*)```\s*", code)
        return fenced[1] if fenced else code


class Conversation:
    def __init__(self, client: Client, scope: str, attempt: int, system: str, briefing: Briefing):
        self.client, self.scope, self.system, self.briefing = client, scope, system, briefing
        self.settings = settings = client.settings
        self.step = attempt * STEPS_PER_ATTEMPT
        self.turns: list[Message] = []
        self.room = LOCAL_ROOM if is_local(settings.model) else 1.0
        while settings.strategy == "evolve" and self.room > LEAST_ROOM and self._is_oversized():
            self.room *= 0.8

    def draft(self) -> Proposal | Blueprint:
        return self._ask([])

    def revise(self, template: str, **values: object) -> Proposal | Blueprint:
        return self._ask([{"role": "user", "content": render(f"meta/{template}", **values)}])

    def _ask(self, request: list[Message]) -> Proposal | Blueprint:
        shape: type[Proposal | Blueprint] = Blueprint if self.settings.blueprint else Proposal
        self.step += 1
        while True:
            messages = [*self._opening(), *self.turns, *request]
            try:
                reply = self.client.ask("meta", self.scope, self.step, messages, shape, 0.8)
            except PromptTooLong:
                if self.room > LEAST_ROOM:
                    self.room /= 2
                elif len(self.turns) > 1:
                    self.turns = self.turns[-1:]  # its latest design is all that it needs
                else:
                    raise
            else:
                self.turns += [*request, {"role": "assistant", "content": reply.model_dump_json()}]
                return reply

    def _opening(self) -> list[Message]:
        text = self.briefing.text(self.room, with_code=not is_local(self.settings.model))
        return [{"role": "system", "content": self.system}, {"role": "user", "content": text}]

    def _is_oversized(self) -> bool:
        return sum(len(message["content"]) for message in self._opening()) > PROMPT_CHARS
