"""What a server accepts for one model, learned from its refusals and never from the model's name.

Standard library only: it also runs in exported scripts.
"""

import re
from dataclasses import dataclass, replace
from typing import Any

SMALLEST_CAP = 256


@dataclass(frozen=True)
class Dialect:
    cap: int
    cap_name: str = "max_tokens"
    takes_temperature: bool = True
    reply_format: str = "json_schema"  # or strict, json_object, text

    def request(
        self, model: str, messages: list[dict[str, str]], shape: dict[str, Any], temperature: float
    ) -> dict[str, Any]:
        body: dict[str, Any] = {"model": model, "messages": messages, self.cap_name: self.cap}
        if self.takes_temperature:
            body["temperature"] = temperature
        if self.reply_format == "json_object":
            body["response_format"] = {"type": "json_object"}
        elif self.reply_format != "text":
            strict = self.reply_format == "strict"
            schema = {
                "name": "reply",
                "strict": strict,
                "schema": _closed(shape) if strict else shape,
            }
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    def after(self, refusal: str) -> "tuple[Dialect, str] | None":
        """The dialect to try next and a note on the change, if the refusal points to one."""
        if re.search("response_format|json_schema|json_object", refusal):
            wants_strict = re.search("strict|additionalProperties|'type' key", refusal)
            first_step = "strict" if wants_strict else "json_object"
            steps = {"json_schema": first_step, "strict": "json_object", "json_object": "text"}
            if step := steps.get(self.reply_format):
                return replace(self, reply_format=step), f"asking for {step} replies"
        if "temperature" in refusal and self.takes_temperature:
            return replace(self, takes_temperature=False), "leaving out the temperature"
        if self.cap_name in refusal:
            too_large = re.search("too large|at most|less than|exceed|maximum|range", refusal)
            if too_large and (smaller := self.with_smaller_cap()):
                return smaller, f"capping replies at {smaller.cap} tokens"
            if self.cap_name == "max_tokens":
                name = "max_completion_tokens"
                return replace(self, cap_name=name), f"sending {name}"
        return None

    def with_smaller_cap(self) -> "Dialect | None":
        return replace(self, cap=self.cap // 2) if self.cap > SMALLEST_CAP else None


def _closed(schema: Any) -> Any:
    """A strict schema allows no free-form value, so ask for a string in its place."""
    if not isinstance(schema, dict):
        return schema
    is_shaped = schema.keys() & {"properties", "$ref", "anyOf", "enum", "const"}
    if not is_shaped and schema.get("type", "object") == "object":
        return {"type": "string", "description": schema.get("description", "")}
    closed = dict(schema)
    for key in schema.keys() & {"properties", "$defs"}:
        closed[key] = {name: _closed(part) for name, part in schema[key].items()}
    if "items" in schema:
        closed["items"] = _closed(schema["items"])
    if "properties" in schema:
        closed |= {"required": list(schema["properties"]), "additionalProperties": False}
    return closed
