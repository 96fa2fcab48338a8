"""Turns an agent and its inputs into messages, and its fields into a schema.

Standard library only (pydantic for typed fields): it runs in the sandbox and in exported files.
"""

import json
import re
from collections.abc import Callable, Mapping
from string import Template
from typing import Any

from adas.replies import read_object

WHOLE_SENTENCE = re.compile(r"(?i:^\s*(you|your|act as)\b)|[.!?。]\s*$|\n")


def first_messages(
    job: Mapping[str, Any],
    role: str,
    system: Any,
    sections: list[tuple[str, Any]],
    schema: dict[str, Any],
    typed: bool,
) -> list[dict[str, Any]]:
    """The first two messages. With a design's own `system` prompt, ours follows the inputs."""
    opening = "" if system else _opening(role) if job["conditions"] > 1 else f"You are a {role}."
    values = {"role": opening, "fields": _list_fields(schema, typed), **job.get("loop_values", {})}
    ours = Template(job["system"]).safe_substitute(values)
    parts = [f"# {title}\n{as_text(content)}" for title, content in sections]
    prompt = "\n\n".join([*parts, ours.strip()] if system else parts)
    return [
        {"role": "system", "content": as_text(system or ours)},
        {"role": "user", "content": prompt},
    ]


def as_text(value: Any) -> str:
    if isinstance(value, dict) and value and all(isinstance(v, str) for v in value.values()):
        # Files read far better, and cost fewer tokens, without JSON's escapes.
        return "\n\n".join(f"## {key}\n{text}" for key, text in value.items())
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def reply_format(
    fields: list[str] | dict[str, Any], job: Mapping[str, Any]
) -> tuple[dict[str, Any], Callable[[str], dict[str, Any]]]:
    """The JSON schema of a reply, and the function that reads one."""
    names, described = list(fields), job["fields"]
    if not isinstance(fields, dict):
        properties = {name: described.get(name, {}) for name in names}
        schema = {"type": "object", "properties": properties, "required": names}
        return schema, lambda text: read_object(text, names) if names else {}

    import pydantic
    import typing_extensions

    shape: Any = pydantic.TypeAdapter(typing_extensions.TypedDict("Reply", fields))  # type: ignore[operator]
    schema = shape.json_schema()
    for name in described.keys() & names:
        ours, theirs = schema["properties"][name], described[name]
        ours["description"] = theirs.get("description", "")
        # A plain `str` or `dict` still gets the domain's labels or keys.
        is_plain = ours.keys().isdisjoint(("enum", "const", "properties"))
        if job["conditions"] > 1 and is_plain and ours.get("type") == theirs.get("type", "string"):
            ours |= {
                key: theirs[key] for key in ("enum", "properties", "required") if key in theirs
            }
    return schema, lambda text: shape.validate_python(read_object(text, names))


def _opening(role: str) -> str:
    """A role is usually a noun, but may have its article or be a whole prompt."""
    if not role.strip() or WHOLE_SENTENCE.search(role):
        return f"You are {role}" if re.match("an? ", role) else role
    return f"You are {role}." if re.match(r"(?i)(an?|the) ", role) else f"You are a {role}."


def _list_fields(schema: dict[str, Any], typed: bool) -> str:
    """The reply's fields for the prompt, as some servers don't show the model its schema."""
    if typed:
        return json.dumps(schema, ensure_ascii=False)
    parts = schema["properties"].items()
    return "\n".join(
        f"- {name}: {part.get('description', '')}".rstrip(": ") for name, part in parts
    )
