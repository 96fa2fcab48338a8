"""Sorts a server's error by what can be done about it."""

import json
import re
from contextlib import suppress
from typing import Any

TOO_LONG = (
    "context.(length|size|window|limit)|(prompt|input) is too long|request too large|too large for"
    "|maximum number of tokens|maximum (prompt|model) length|reduce the length|too many tokens"
)
CAP_FIELD = "max_(completion_|output_|new_)?tokens"
CUT_OFF = (
    "(could not|unable to) (finish|complete the (response|reply))|ran out of tokens"
    "|(output|response|reply) (was|is) (truncated|cut off|incomplete)"
    "|(max.(completion.|output.)?tokens|(output|completion) (token )?limit).{0,40} (reached|hit)"
    "|(output|generation) (stopped|hit|reached).{0,30} limit"
)
FORMATS = "response_format|json_object|schema|grammar|structured.output"
FEATURES = rf"{FORMATS}|\btools?\b|\bstream(ing|_options)?\b"
# Where a message starts to quote the model: at an object that is not another server's error.
QUOTED_REPLY = re.compile(
    r"""\{\s*\\?["'](?!error|message|msg|detail|type|code|object|loc|status)"""
)


class TransientError(Exception):
    """The same request may work later."""

    def __init__(
        self,
        reason: str,
        wait: float | None = None,
        throttled: bool = False,
        busy: bool = False,
        timed_out: bool = False,
        unreachable: bool = False,
    ):
        super().__init__(reason)
        self.wait, self.throttled, self.busy = wait, throttled, busy
        self.timed_out, self.unreachable = timed_out, unreachable
        self.had_company = False  # other calls were in flight on the same model

    @property
    def is_crowding(self) -> bool:
        """Whether having fewer calls in flight may cure it."""
        return self.throttled or self.timed_out or (self.busy and self.had_company)

    @property
    def is_unexplained(self) -> bool:
        """Whether no cause is known, as with a bare 500, which may also be a refusal."""
        return not (self.wait or self.throttled or self.busy or self.timed_out or self.unreachable)


class Refusal(Exception):
    """A server's error. Only its error fields are read, as others may quote a prompt or reply."""

    def __init__(self, status: int, body: str):
        message, labels = _own_fields(body)
        # A gateway may paste the whole of the error behind it into its message.
        message = " ".join(message.partition("failed_generation")[0].split())[:2000]
        super().__init__(f"HTTP {status}, {message[:500].rstrip('.')}".rstrip(", "))
        self.status, self.message, self.labels = status, message, " ".join(labels)
        self.words = f"{QUOTED_REPLY.split(message)[0]} {self.labels}"
        self.is_bad_sample = "failed_generation" in body or self.says("(validate|use)_failed")

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.words, re.I))

    @property
    def is_too_long(self) -> bool:
        if self.status == 429 and not self.says("too (large|long)"):
            return False  # in a 429, "too many tokens" means the rate limit
        only_the_cap = self.says(CAP_FIELD) and not self.says("prompt|input|messages|requested")
        return self.status == 413 or (self.says(TOO_LONG) and not only_the_cap)

    @property
    def is_cut_off(self) -> bool:
        return self.says(CUT_OFF) and not self.says("at most|must be|allowed")

    @property
    def is_flagged(self) -> bool:
        coded = re.search("policy|filter|invalid_prompt", self.labels, re.I)
        return bool(coded) or self.says("was flagged|usage polic|content (management )?polic")


def _own_fields(error: Any, depth: int = 0) -> tuple[str, list[str]]:
    """An error's message, with any reason that a gateway wrapped, and its code, type and param."""
    if isinstance(error, str):
        with suppress(ValueError, RecursionError):
            error = json.loads(error)
    if isinstance(error, str):
        return error, []
    if isinstance(error, list):
        parts, labels = error[:5], []
    elif isinstance(error, dict):
        metadata = error.get("metadata")
        parts = [error.get(name) for name in ("message", "msg", "detail", "error")]
        parts.append(metadata.get("raw") if isinstance(metadata, dict) else None)
        labels = [str(error[name]) for name in ("code", "type", "param", "loc") if error.get(name)]
    else:
        return "", []
    inner = [_own_fields(part, depth + 1) for part in parts if part and depth < 6]
    labels += [label for _, more in inner for label in more]
    return ": ".join(message for message, _ in inner if message), labels
