"""Turns a JSON schema into a grammar that makes a small model finish its reply in time."""

import json
import re
from typing import Any

CHARS_PER_TOKEN = 2.5  # About right for code, and cautious for prose.
NOTE_CHARS = 120
NOTES = {"thinking", "thought", "reason", "reasoning", "feedback"}
# One spelling of the punctuation, so that a reply can't loop on whitespace.
SPACING = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
FENCE_OPEN, FENCE_CLOSE = "\n```{}\n", "```\n"

Json = dict[str, Any]


def bound(schema: Json, room: int, defs: Json) -> Json:
    """A copy of a schema whose open strings and arrays share about `room` characters."""
    schema = {**schema}
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        others = {key: value for key, value in defs.items() if key != name}  # Ends a recursion.
        return bound(defs[name], room, others) if name in defs else schema
    for key in schema.keys() & {"anyOf", "oneOf", "allOf"}:
        return schema | {key: [bound(option, room, defs) for option in schema[key]]}
    if schema.keys() & {"enum", "const", "pattern"}:
        return schema
    if fields := schema.get("properties"):
        room -= sum(len(name) + 8 for name in fields)
        # Bounding a field shows whether it holds text: a number or an enum needs no share.
        texts = [n for n in fields if "maxLength" in json.dumps(bound(fields[n], room, defs))]
        main = ([name for name in texts if name not in NOTES] or texts or [""])[-1]
        share = room // (len(texts) + 1)
        if '.py": ' in json.dumps(fields):  # A program needs the room more than notes do.
            share = min(share, NOTE_CHARS)
        rest = room - share * (len(texts) - 1)
        fields = {n: bound(f, rest if n == main else share, defs) for n, f in fields.items()}
        return schema | {"type": "object", "properties": fields, "additionalProperties": False}
    kind = schema.setdefault("type", "array" if "items" in schema else "string")
    kinds = [kind] if isinstance(kind, str) else kind
    if "array" in kinds:
        schema.setdefault("maxItems", max(3, schema.get("minItems", 0)))
        schema["items"] = bound(
            schema.get("items", {}), room // max(schema["maxItems"], 1) - 4, defs
        )
    if "object" in kinds:
        values = schema.get("additionalProperties", True)
        if values is not False:
            values = values if isinstance(values, dict) else {}
            count = schema["maxProperties"] = schema.get("maxProperties", 2)
            schema["additionalProperties"] = bound(values, room // max(count, 1) - 20, defs)
    if "string" in kinds:
        schema.setdefault("maxLength", max(room, 16, schema.get("minLength", 0)))
        schema.setdefault("minLength", min(1, schema["maxLength"]))
    return schema


def grammar(schema: Json, max_tokens: int) -> str:
    """A Lark grammar for the schema's JSON, with programs (or else thinking) in Markdown fences.

    Inside a JSON string a small model describes a program, or stops at its first quote or line
    break. Inside a Markdown fence it writes it out.
    """
    defs = schema.get("$defs", {})
    has_program = '.py": ' in json.dumps(schema.get("properties"))
    ending, language = (".py", "python") if has_program else ("thinking", "text")

    def rule(node: Json, name: str = "") -> str:
        if name.endswith(ending) and node.get("type") == "string":
            text = f"/[^`]{{1,{node.get('maxLength', '')}}}/"
            return f"{json.dumps(FENCE_OPEN.format(language))} {text} {json.dumps(FENCE_CLOSE)}"
        if f'{ending}": ' not in json.dumps(node.get("properties")):
            return "%json " + json.dumps(node | {"$defs": defs, "x-guidance": SPACING})
        pairs = [
            json.dumps(json.dumps(key) + (":" if key.endswith(ending) else ": ")) + rule(field, key)
            for key, field in node["properties"].items()
        ]
        return '"{" ' + ' ", " '.join(pairs) + ' "}"'

    return "start: " + rule(bound(schema, int(max_tokens * CHARS_PER_TOKEN), defs))


def unfence(text: str) -> str:
    """Turn the grammar's fences into JSON strings. No other part of a reply has a line break."""
    fence = FENCE_OPEN.format("[a-z]+") + f"([^`]*){FENCE_CLOSE}?"
    return re.sub(fence, lambda match: json.dumps(match[1]), text)
