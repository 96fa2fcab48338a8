"""Requests to models, and what they cost."""

from typing import Any, Literal

from adas.records.base import Line

Message = dict[str, Any]
Role = Literal["meta", "agent", "judge"]
CONTACT = "contact/"  # starts the scope of the small calls that only show that a model answers


class Call(Line):
    """One paid request. Its scope is `generation/N`, a design's (the judge) or a trial's."""

    role: Role
    model: str
    step: int = 0
    messages: list[Message]
    text: str
    tool_calls: list[dict[str, str]] = []  # each has an id, a name, and arguments as JSON text
    cut_off_at: int = 0  # --max_tokens at the time, if the reply was cut off
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    started: float
    seconds: float

    @property
    def cut_off(self) -> bool:
        return self.cut_off_at > 0

    @property
    def fills_context(self) -> bool:
        """Whether the reply ended far below the cap after a long prompt, as at a full context."""
        return self.output_tokens < min(self.cut_off_at / 2, self.input_tokens / 4)
