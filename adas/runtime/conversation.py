"""The requests that one call of an agent makes, and whoever answers them.

Standard library only: it runs in the sandbox and in exported files.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from string import Template
from typing import Any, NamedTuple, Protocol

from adas.errors import BadReply, PromptTooLong
from adas.replies import ask_until_valid
from adas.runtime.flow import plain

Messages = list[dict[str, Any]]
MAX_REASKS = 2  # for an answer that the domain can't read


class Reply(NamedTuple):
    text: str
    cut_off: bool = False
    tool_calls: Sequence[dict[str, Any]] = ()  # each has an id, a name and arguments


class Host(Protocol):
    """Whoever answers a design's requests."""

    def note(self, step: dict[str, Any]) -> None: ...
    def ask(self, request: dict[str, Any]) -> Reply: ...
    def use(self, request: dict[str, Any]) -> Any: ...
    def unreadable(self, answer: Any, workspace: int) -> str: ...


@dataclass
class Conversation:
    """`request` has all that stays the same between turns. `accept` reads the agent's fields."""

    host: Host
    job: Mapping[str, Any]
    request: dict[str, Any]
    accept: Callable[[str], dict[str, Any]]
    messages: Messages = field(default_factory=list)
    turn: int = 0  # the replies so far, without those that were asked for again
    fields: dict[str, Any] = field(default_factory=dict)
    text: str = ""  # the last reply

    def send(self, messages: Messages, attempt: int, must_answer: bool = False) -> Reply:
        varying = {"messages": messages, "attempt": attempt, "must_answer": must_answer}
        reply = self.host.ask({**self.request, "turn": self.turn, **varying})
        self.text = reply.text
        return reply

    def get_fields(self) -> dict[str, Any]:
        """Ask until a reply has the agent's fields. It may call no tool."""

        def send(messages: Messages, attempt: int) -> tuple[str, bool]:
            return self.send(messages, attempt, must_answer=True)[:2]

        self.fields = ask_until_valid(send, self.messages, self.accept, self.job["correction"])
        self.turn += 1
        return self.fields

    def tell(self, wording: str, **values: Any) -> None:
        """Add the last reply, and one of the job's fixed messages in answer to it."""
        if self.text.strip():
            self.messages.append({"role": "assistant", "content": self.text})
        self.messages.append({"role": "user", "content": self.worded(wording, **values)})

    def worded(self, wording: str, **values: Any) -> str:
        return Template(self.job["wording"][wording]).safe_substitute(values)


def ask_again_if_unreadable(
    answer: Any, conversations: Mapping[int, Conversation], host: Host, workspace: int
) -> Any:
    """If the domain can't read the answer, tell the agent that wrote it why, and take its next."""
    writers = [
        (conversations[step], name)
        for step in sorted(conversations)
        for name, value in conversations[step].fields.items()
        if plain(value) == answer
    ]
    with suppress(BadReply, PromptTooLong):  # the answer in hand is still better than a fault
        for conversation, name in writers[-1:] * MAX_REASKS:
            if not (reason := host.unreadable(answer, workspace)):
                break
            conversation.tell("unreadable", field=name, reason=reason)
            answer = plain(conversation.get_fields()[name])
    return answer
