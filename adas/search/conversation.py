"""The meta agent, and one attempt's conversation with it, kept within the model's context."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from adas.errors import BadReply, PromptTooLong
from adas.models.client import Client
from adas.records.base import digest
from adas.records.calls import Message
from adas.search.briefing import Briefing
from adas.search.proposal import Draft, Form
from adas.templates import render

PROMPT_CHARS = 31_000
LEAST_ROOM = 0.02
STEPS_PER_ATTEMPT = 1000
EDIT_RETRIES = 2
TEMPERATURE = 0.8


@dataclass(frozen=True)
class MetaAgent:
    client: Client
    system: str
    form: Callable[[Briefing], type[Form]]
    hint: str = ""
    room: float = 1  # the share of a whole briefing that it is sent
    reads_code: bool = True
    reflects: bool = True
    reminder: str = ""  # ends each briefing


class Conversation:
    def __init__(self, agent: MetaAgent, scope: str, attempt: int, briefing: Briefing):
        self.agent, self.scope, self.briefing = agent, scope, briefing
        self.first_step = self.step = attempt * STEPS_PER_ATTEMPT
        self.turns: list[Message] = []
        self.room, self.latest = agent.room, ""
        self._opening = cache(self._open)
        while briefing.is_bounded and self.room > LEAST_ROOM and self._size() > PROMPT_CHARS:
            self.room *= 0.8
        self.digest = digest(self._opening(self.room))

    @property
    def calls(self) -> int:
        return self.step - self.first_step

    def draft(self) -> Draft:
        return self._ask([])

    def revise(self, template: str, **values: object) -> Draft:
        return self._ask(_request(template, **values))

    def take_up(self, draft: Draft) -> None:
        """Go on as if the meta agent had just given this draft."""
        self.latest = draft.code
        self.turns = [{"role": "assistant", "content": render("meta/taken_up", draft=draft)}]

    def _ask(self, request: list[Message]) -> Draft:
        for _ in range(1 + EDIT_RETRIES):
            form = self._reply(request)
            own = "" if self.briefing.plan.parents else self.latest  # a new start has no parent
            try:
                self.latest = form.as_code(own or self.briefing.code_to_edit, self.latest)
            except ValueError as error:
                problem, request = error, _request("bad_edit", problem=error)
            else:
                return Draft(form.thought, form.name, self.latest)
        raise BadReply(str(problem))

    def _reply(self, request: list[Message]) -> Form:
        self.step += 1
        client, shape = self.agent.client, self.agent.form(self.briefing)
        while True:
            messages = [*self._opening(self.room), *self.turns, *request]
            try:
                form = client.ask("meta", self.scope, self.step, messages, shape, TEMPERATURE)
            except PromptTooLong:
                if self.room > LEAST_ROOM:
                    self.room /= 2
                elif len(self.turns) > 1:
                    self.turns = self.turns[-1:]  # its latest design is all that it needs
                else:
                    raise
            else:
                said = form.model_dump_json(exclude_defaults=True)
                self.turns += [*request, {"role": "assistant", "content": said}]
                return form

    def _open(self, room: float) -> list[Message]:
        agent = self.agent
        text = f"{self.briefing.text(room, agent.reads_code, agent.hint)}\n{agent.reminder}".strip()
        return [{"role": "system", "content": agent.system}, {"role": "user", "content": text}]

    def _size(self) -> int:
        return sum(len(message["content"]) for message in self._opening(self.room))


def _request(template: str, **values: object) -> list[Message]:
    return [{"role": "user", "content": render(f"meta/{template}", **values)}]
