"""One thing to ask of a model, and its place in the journal."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from adas.records.base import digest
from adas.records.calls import Message, Role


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
    model: str = ""  # an agent's choice; any other name means the first
    tools: Sequence[dict[str, Any]] = ()  # OpenAI function schemas
    must_answer: bool = False  # the tools are still shown, but the reply must fit the shape
    slot: str = ""  # stands for `step` in the key, where step numbers depend on timing

    @cached_property
    def key(self) -> str:
        asked = digest(self.messages, self.shape, self.temperature, *self.tools)
        return f"{self.slot or self.step}.{self.attempt}.{asked}"
