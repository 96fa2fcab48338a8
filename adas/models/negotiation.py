"""Learns what a server accepts for one model, from its refusals and never from the model's name."""

import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from adas.models.caps import Caps
from adas.models.completion import Completion
from adas.models.dialects import Dialect
from adas.models.failures import Refusal
from adas.models.prompt import Prompt

CAP_GROWTH = 4
OPTIONAL = ("asks_for_usage", "streams", "takes_temperature", "takes_system_role")
NOTES = {
    "cap_name": "sending {}",
    "limit": "capping replies at {} tokens",
    "needs_full_cap": "sending the full token cap",
    "takes_temperature": "leaving out the temperature",
    "takes_system_role": "putting the system prompt in the user's message",
    "streams": "not streaming",
    "asks_for_usage": "leaving out stream_options",
    "native_tools": "describing tools in the prompt",
    "reply_format": "asking for some replies in the {} format",
}
Send = Callable[[Dialect], Completion]


class Negotiator:
    """Use it as `complete(prompt, lambda dialect: dialect.exchange(prompt, post))`."""

    def __init__(self, dialect: Dialect, tell: Callable[[str], None] = lambda note: None):
        self.caps = Caps()
        self._usual, self._tell = dialect, tell
        # By job, so one refused schema doesn't affect the others.
        self._formats: dict[str, str] = {}
        self._refused_once: set[str] = set()  # jobs
        self._worked: set[tuple[str, Any]] = set()
        self._largest_cap = 0
        self._lock = threading.Lock()

    def complete(self, prompt: Prompt, send: Send, cap: int = 0, **changes: Any) -> Completion:
        """Get a reply. Unless `cap` is given, one that is cut off is retried with a higher cap."""
        start = self._first_dialect(prompt, cap)
        dialect = replace(start, **changes)
        while True:
            dialect, reply = self._until_answered(prompt, dialect, send)
            if not reply.is_broken:
                with self._lock:
                    self._learn(prompt, start, dialect, reply)
            if cap or not (reply.cut_off and dialect.cap_can_grow):
                return reply
            start = dialect = replace(dialect, cap=min(dialect.cap * CAP_GROWTH, dialect.limit))

    def _first_dialect(self, prompt: Prompt, cap: int) -> Dialect:
        usual = self._usual
        cap = usual.limit if usual.needs_full_cap else cap or self.caps.first(prompt)
        best = "schema"  # unless this server has only ever taken a plainer format
        for name in ("text", "json_object", "loose", "strict", "schema"):
            if ("reply_format", name) in self._worked:
                best = name if name in ("text", "json_object") else "schema"
        # Some servers take tools and never show them to the model.
        in_doubt = prompt.attempt and ("native_tools", True) not in self._worked
        return replace(
            usual,
            cap=min(cap, usual.limit),
            reply_format=self._formats.get(prompt.job, best),
            native_tools=usual.native_tools and not in_doubt,
        )

    def _until_answered(
        self, prompt: Prompt, dialect: Dialect, send: Send
    ) -> tuple[Dialect, Completion]:
        tried: list[Dialect] = []
        guesses: Iterator[Dialect] = iter(())
        base, unexplained = dialect, None
        while True:
            try:
                return dialect, send(dialect)
            except Refusal as refusal:
                tried.append(dialect)
                if refusal.is_flagged:
                    raise
                if (named := dialect.after(prompt, refusal)) and named not in tried:
                    base, dialect, unexplained = named, named, None
                    continue
                if refusal.is_too_long or refusal.status >= 500:
                    raise
                # A different error means that the last guess cured the old one, so keep that guess.
                is_new = not unexplained or _gist(refusal) != _gist(unexplained)
                if not unexplained or (is_new and dialect.cap_name == base.cap_name):
                    base, unexplained, guesses = dialect, refusal, self._guesses(prompt, dialect)
                if not (guess := next((g for g in guesses if g not in tried), None)):
                    raise unexplained from None
                dialect = guess

    def _guesses(self, prompt: Prompt, dialect: Dialect) -> Iterator[Dialect]:
        """Dialects to try after an unexplained refusal: one change at a time, then all at once."""
        plainest = dialect
        if prompt.involves_tools:
            yield (plainest := replace(dialect, native_tools=False))
        for plainer in plainest.plainer_formats(prompt):
            yield (plainest := plainer)
        for name in OPTIONAL:
            if (name, True) not in self._worked:
                change: dict[str, Any] = {name: False}
                plainest = replace(plainest, **change)
                yield replace(dialect, **change)
        for start in (dialect, plainest):
            yield start
            yield from (low for low in start.with_lower_limits() if 2 * low.cap > self._largest_cap)
            if not self._largest_cap:
                yield start.with_other_cap_name()
        # The error may be an unfamiliar way to report a cut-off reply.
        yield replace(dialect, cap=dialect.limit)

    def _learn(self, prompt: Prompt, start: Dialect, final: Dialect, reply: Completion) -> None:
        """Remember what this request needed, but keep any option that has worked before."""
        self.caps.note(prompt, final.cap, reply)
        if reply.tool_calls and not start.native_tools:
            start = replace(start, native_tools=self._usual.native_tools)
        for name, note in NOTES.items():
            before, now = getattr(start, name), getattr(final, name)
            if before != now:
                self._tell(note.format(now))
                lasts = name in ("limit", "needs_full_cap") or (name, before) not in self._worked
                if lasts and name != "reply_format":
                    self._usual = replace(self._usual, **{name: now})
        self._largest_cap = max(self._largest_cap, final.cap)
        proven = [*OPTIONAL, "cap_name"]
        if reply.tool_calls:
            proven.append("native_tools")
        if prompt.shape and not (prompt.may_call and final.native_tools):
            proven.append("reply_format")
            self._learn_format(prompt.job, start.reply_format, final.reply_format)
        self._worked.update((name, getattr(final, name)) for name in proven)

    def _learn_format(self, job: str, tried: str, taken: str) -> None:
        """Remember a job's format. One that has worked before is dropped only if refused twice."""
        may_be_chance = tried != taken and ("reply_format", tried) in self._worked
        if may_be_chance and job not in self._refused_once:
            self._refused_once.add(job)
        else:
            self._formats.setdefault(job, taken)


def _gist(refusal: Refusal) -> str:
    """Its words, without the counts and ids that differ from one request to the next."""
    return re.sub(r"\S*\d\S*", "", refusal.words)
