"""One way to word a request, and the other ways to try when a server refuses it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from adas.models.completion import Completion, read_completion
from adas.models.failures import CAP_FIELD, FORMATS, Refusal
from adas.models.prompt import Prompt, with_tool_call_read, without_system_role
from adas.models.schemas import strict_schema

SMALLEST_CAP = 256
UNKNOWN_FIELD = "unsupported|not (supported|permitted)|unknown|unrecogni|max_completion_tokens"
NO_SYSTEM_ROLE = r"(system|developer).{0,20} not (support|enabled|allowed)|not support \W?system"
Post = Callable[[dict[str, Any]], Any]  # a request's body to a chat completion; raises Refusal


@dataclass(frozen=True)
class Dialect:
    model: str
    limit: int  # the largest cap that may be sent
    extra: dict[str, Any] = field(default_factory=dict)
    cap: int = 0
    cap_name: str = "max_tokens"
    squeezed: bool = False  # this prompt leaves no room for a larger cap
    needs_full_cap: bool = False  # as when a budget for thinking must fit under it
    takes_temperature: bool = True
    takes_system_role: bool = True
    streams: bool = True
    asks_for_usage: bool = True
    native_tools: bool = True
    # "schema" is tried first, and is sent as strict if that loses nothing. The fallbacks are
    # "strict", "loose", "json_object" and "text".
    reply_format: str = "schema"

    @property
    def cap_can_grow(self) -> bool:
        return self.cap < self.limit and not self.squeezed

    def exchange(self, prompt: Prompt, post: Post) -> Completion:
        try:
            reply = read_completion(post(self.body(prompt)))
        except Refusal as refusal:  # some servers report a poor reply as the caller's error
            if refusal.is_cut_off:
                return Completion(finish_reason="length", output_tokens=self.cap)
            if refusal.is_bad_sample:
                return Completion(finish_reason="bad_sample")
            raise
        if reply.output_tokens == self.cap and not (reply.text.strip() or reply.tool_calls):
            reply = replace(reply, finish_reason="length")  # thinking used it all
        if prompt.tools and not self.native_tools and not reply.cut_off:
            reply = with_tool_call_read(reply)
        calls = [
            call | {"id": call["id"] or f"call{len(prompt.messages):03}{number:02}"}
            for number, call in enumerate(reply.tool_calls)
        ]
        return replace(reply, tool_calls=calls) if calls else reply

    def body(self, prompt: Prompt) -> dict[str, Any]:
        prompt = self._worded(prompt)
        body: dict[str, Any] = {"model": self.model, self.cap_name: self.cap}
        if self.takes_temperature:
            body["temperature"] = prompt.temperature
        if prompt.tools:
            body["tools"] = list(prompt.tools)
            body |= {"tool_choice": "none"} if prompt.must_answer else {}
        # Given a schema too, most servers would never call a tool.
        is_shaped = prompt.shape and not prompt.may_call
        if is_shaped and self.reply_format in ("json_object", "text"):
            prompt = prompt.with_shape_in_words()
            if self.reply_format == "json_object":
                body["response_format"] = {"type": "json_object"}
        elif is_shaped:
            strict = self._strict(prompt)
            schema = {"name": "reply", "strict": bool(strict), "schema": strict or prompt.shape}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if self.streams and self.extra.get("stream", True):
            body["stream"] = True
            if self.asks_for_usage:
                body["stream_options"] = {"include_usage": True}
        said = prompt.messages if self.takes_system_role else without_system_role(prompt.messages)
        return body | self.extra | {"messages": said}

    def after(self, prompt: Prompt, refusal: Refusal) -> "Dialect | None":
        """The dialect to try next, if the refusal says what is wrong."""
        says, halved = refusal.says, self.cap // 2
        names_cap = says(rf"{CAP_FIELD}|\b{self.cap}\b")
        if refusal.is_too_long:  # some limits count the cap too, and not all say so
            may_help = names_cap or self.cap > len(str(prompt.messages)) / 8
            can_halve = may_help and halved >= SMALLEST_CAP
            return replace(self, cap=halved, squeezed=True) if can_halve else None
        if prompt.involves_tools and self.native_tools and says(r"\btools?(_\w+)?\b|function.call"):
            return replace(self, native_tools=False)
        if says(FORMATS):
            hinted = says("strict|additionalProperties|enum")
            if formats := self.plainer_formats(prompt, try_loose=hinted):
                return formats[0]
        # With a value after it, the word may come from a quoted reply.
        if self.takes_temperature and says(r"\btemperature\b(?!\W{0,3}[=:]\s*\d)"):
            return replace(self, takes_temperature=False)
        if self.takes_system_role and says(NO_SYSTEM_ROLE):
            return replace(self, takes_system_role=False)
        if self.streams and self.asks_for_usage and says("stream_options|include_usage"):
            return replace(self, asks_for_usage=False)
        if self.streams and says(r"\bstream(ing)?\b"):
            return replace(self, streams=False)
        if names_cap and says("must be (greater|larger|at least)|too (small|low)|minimum"):
            return self.with_full_cap() if self.cap_can_grow else None
        if names_cap and says("too (large|high)|at most|(less|greater) than|exceed|range|maximum"):
            stated = map(int, re.findall(r"\b\d{3,7}\b", refusal.message))
            if limit := max((n for n in stated if halved < n < self.cap), default=0):
                return replace(self, cap=limit, limit=limit)
            return next(self.with_lower_limits(), None)
        if self.cap_name == "max_tokens" and says("max_tokens") and says(UNKNOWN_FIELD):
            return self.with_other_cap_name()
        return None

    def plainer_formats(self, prompt: Prompt, try_loose: bool = False) -> "list[Dialect]":
        prompt = self._worded(prompt)
        if prompt.may_call or not prompt.shape or self.reply_format == "text":
            return []
        formats = ["text"] if self.reply_format == "json_object" else ["json_object", "text"]
        if self.reply_format == "schema" and self._strict(prompt):
            formats[:0] = ["loose"] if try_loose else []
        elif self.reply_format == "schema" and strict_schema(prompt.shape, lossy=True):
            formats[:0] = ["strict"]
        return [replace(self, reply_format=name) for name in formats]

    def with_lower_limits(self) -> "Iterator[Dialect]":
        cap = self.cap
        while (cap := cap // 2) >= SMALLEST_CAP:
            yield replace(self, cap=cap, limit=cap)

    def with_full_cap(self) -> "Dialect":
        return replace(self, cap=self.limit, needs_full_cap=True)

    def with_other_cap_name(self) -> "Dialect":
        return replace(self, cap_name="max_completion_tokens")

    def _worded(self, prompt: Prompt) -> Prompt:
        as_json = not self.native_tools and prompt.involves_tools
        return prompt.with_tools_as_json() if as_json else prompt

    def _strict(self, prompt: Prompt) -> dict[str, Any] | None:
        if self.reply_format == "loose":
            return None
        return strict_schema(prompt.shape, lossy=self.reply_format == "strict")
