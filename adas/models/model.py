"""A model, as the client needs to know it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens."""

    input: float
    output: float
    cached_input: float

    def of(self, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> float:
        cached = min(cached_tokens, input_tokens)
        fresh = (input_tokens - cached) * self.input
        return (fresh + cached * self.cached_input + output_tokens * self.output) / 1e6


@dataclass(frozen=True, eq=False)
class Model:
    name: str  # as the user, designs and records call it
    # Takes the body of an OpenAI chat request and the seconds allowed, and gives the completion.
    # It holds the key, and may raise Refusal, TransientError or ServiceError.
    post: Callable[[dict[str, Any], float], Any]
    price: Price | None = None
    served_as: str = ""  # its server's name for it, if that differs
    address: str = ""
    extra: dict[str, Any] = field(default_factory=dict)
    max_tokens: int = 16384
    max_workers: int = 48
    timeout: float = 600
    native_tools: bool = True
    is_small: bool = False  # it needs short prompts and enforced formats
