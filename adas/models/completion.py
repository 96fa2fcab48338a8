"""The parts of a chat completion that we use, from servers that each leave something out.

Standard library only: it also runs in exported scripts.
"""

import json
import math
from dataclasses import dataclass, field
from typing import Any

from adas.models.failures import TransientError

GAVE_UP = ("error", "abort", "insufficient_system_resource")
THINKING = ("reasoning_content", "reasoning", "reasoning_text", "reasoning_details", "thinking")


@dataclass(frozen=True)
class Completion:
    text: str = ""
    tool_calls: list[dict[str, str]] = field(default_factory=list)  # id, name, arguments
    finish_reason: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None  # thinking included
    cached_tokens: int = 0
    cost_usd: float | None = None  # the service's own figure
    thought: bool = False

    @property
    def cut_off(self) -> bool:
        return self.finish_reason.endswith(("length", "tokens"))

    @property
    def is_broken(self) -> bool:
        """The service gave up midway, or sent nothing without saying why."""
        explained = self.cut_off or self.finish_reason in ("content_filter", "bad_sample")
        return self.finish_reason in GAVE_UP or not (
            self.text.strip() or self.tool_calls or explained
        )


def read_completion(reply: Any) -> Completion:
    if not isinstance(reply, dict):
        raise TransientError("the reply was not a chat completion")
    message, usage = dig(reply, "choices", 0, "message"), reply.get("usage")
    text = text_of(dig(message, "content")) or text_of(dig(message, "refusal"))
    thinking = next(filter(None, (text_of(dig(message, name)) for name in THINKING)), "")
    calls = dig(message, "tool_calls")
    calls = [_tool_call(call) for call in calls] if isinstance(calls, list) else []
    if not text.strip() and not calls and "{" in thinking:
        text = thinking  # given a schema, some servers put the whole reply there
    prompt, written = _tokens(usage, "prompt", "input"), _tokens(usage, "completion", "output")
    details = dig(usage, "completion_tokens_details")
    listed = _tokens(details, "reasoning") or _tokens(usage, "reasoning") or 0
    # Some services leave thinking out of completion_tokens, and bill it all the same.
    unlisted = listed if listed > (written or 0) else 0
    if (total := _tokens(usage, "total")) and prompt is not None:
        unlisted = max(unlisted, total - prompt - (written or 0))
    return Completion(
        text=text,
        tool_calls=[call for call in calls if call["name"]],
        finish_reason=text_of(dig(reply, "choices", 0, "finish_reason")).lower(),
        input_tokens=prompt,
        output_tokens=(written or 0) + unlisted if unlisted else written,
        cached_tokens=_tokens(dig(usage, "prompt_tokens_details"), "cached") or 0,
        cost_usd=_cost(usage),
        thought=bool(thinking or unlisted or listed),
    )


def dig(value: Any, *path: str | int) -> Any:
    """What is at the path, or None."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def text_of(content: Any) -> str:
    """A string, or a list of parts, as valid UTF-8."""
    if isinstance(content, list):
        content = "".join(str(dig(part, "text") or "") for part in content)
    return content.encode(errors="replace").decode() if isinstance(content, str) else ""


def _tool_call(call: Any) -> dict[str, str]:
    arguments = dig(call, "function", "arguments") or {}
    return {
        "id": text_of(dig(call, "id")),
        "name": text_of(dig(call, "function", "name")),
        "arguments": text_of(arguments) if isinstance(arguments, str) else json.dumps(arguments),
    }


def _amount(value: Any) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value < math.inf else None


def _tokens(usage: Any, *kinds: str) -> int | None:
    counts = (_amount(dig(usage, f"{kind}_tokens")) for kind in kinds)
    return next((int(count) for count in counts if count is not None), None)


def _cost(usage: Any) -> float | None:
    figures = (dig(usage, "cost"), dig(usage, "cost", "total_cost"), dig(usage, "estimated_cost"))
    cost = next((figure for figure in map(_amount, figures) if figure is not None), None)
    if cost is not None and dig(usage, "is_byok"):  # the gateway's fee, without the model's bill
        cost += _amount(dig(usage, "cost_details", "upstream_inference_cost")) or 0
    return cost
