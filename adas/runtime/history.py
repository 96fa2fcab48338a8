"""Makes a tool loop's messages fit the model's context.

Standard library only: it runs in the sandbox and in exported files.
"""

import json
from typing import Any

from adas.runtime.conversation import Messages

OPENING = 2  # the system prompt and the task are never touched
OLD_TEXT_CHARS = 300


def history_size(messages: Messages) -> int:
    """In characters, without the first two messages."""
    return _size(messages[OPENING:])


def _size(messages: Messages) -> int:
    calls = (call for message in messages for call in message.get("tool_calls", ()))
    written = sum(len(call["function"]["arguments"]) + 50 for call in calls)
    return written + sum(len(message["content"]) for message in messages)


def clipped(text: str, limit: int) -> str:
    """At most `limit` characters, from both ends."""
    if len(text) <= max(limit, OLD_TEXT_CHARS):
        return text
    half = (max(limit, OLD_TEXT_CHARS) - 50) // 2
    return f"{text[:half]}\n[... {len(text) - 2 * half} characters left out ...]\n{text[-half:]}"


def shorten(messages: Messages, space: int) -> Messages:
    """Cut long texts down, oldest first, and then drop the oldest turns.

    Each cut costs the server's cache of the prompt, so one frees half of the space at once.
    """
    opening, later = messages[:OPENING], messages[OPENING:]
    newest = max((at for at, each in enumerate(later) if each["role"] == "assistant"), default=0)
    old, new = later[:newest], later[newest:]
    for index, message in enumerate(old):
        if _size(old + new) > space // 2:
            old[index] = _brief(message, OLD_TEXT_CHARS)
    if new and _size(new) > space // 2:
        new = [_brief(message, space // 2 // len(new)) for message in new]
    # A turn goes whole, as a server refuses a tool's result without its call.
    while old and (_size(old + new) > space * 3 // 4 or old[0]["role"] != "assistant"):
        old.pop(0)
    return opening + old + new


def _brief(message: dict[str, Any], limit: int) -> dict[str, Any]:
    brief = message | {"content": clipped(message["content"], limit)}
    if "tool_calls" in message:
        brief["tool_calls"] = [_brief_call(call, limit) for call in message["tool_calls"]]
    return brief


def _brief_call(call: dict[str, Any], limit: int) -> dict[str, Any]:
    given = json.loads(call["function"]["arguments"]).items()
    kept = {key: clipped(value, limit) if isinstance(value, str) else value for key, value in given}
    return call | {
        "function": call["function"] | {"arguments": json.dumps(kept, ensure_ascii=False)}
    }
