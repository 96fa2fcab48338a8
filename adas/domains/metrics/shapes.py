"""JSON schemas for answers: drawn from examples, or tidied from a pydantic model's."""

from collections.abc import Sequence
from typing import Any

from adas.domains.metrics.base import Schema

TYPES = {bool: "boolean", int: "number", float: "number", str: "string"}
TYPES |= {list: "array", dict: "object", type(None): "null"}
FEW_FIELDS = 12


def shape_of(values: Sequence[Any]) -> Schema:
    """Names and types, never values. A field that some objects lack may be null."""
    kinds = sorted(
        {TYPES[type(value)] for value in values}, key=lambda kind: (kind == "null", kind)
    )
    options = [_shape(kind, [v for v in values if TYPES[type(v)] == kind]) for kind in kinds]
    return {"anyOf": options} if len(options) > 1 else next(iter(options), {})


def _shape(kind: str, values: list[Any]) -> Schema:
    if kind == "array":
        return {"type": kind, "items": shape_of([item for value in values for item in value])}
    if kind != "object":
        return {"type": kind}
    names = list(dict.fromkeys(name for value in values for name in value))
    # Where objects share few of their keys, the keys are part of the answer and must stay unseen.
    if len(names) > max(FEW_FIELDS, 3 * max(map(len, values))):
        items = [item for value in values for item in value.values()]
        return {"type": kind, "additionalProperties": shape_of(items)}
    fields = {name: shape_of([value.get(name) for value in values]) for name in names}
    return {"type": kind, "properties": fields, "required": names, "additionalProperties": False}


def without_references(schema: Any, definitions: Schema | None = None) -> Any:
    """The schema with each `$ref` inlined, as its `$defs` would not be found inside a reply's."""
    if isinstance(schema, list):
        return [without_references(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    definitions = schema.get("$defs", {}) if definitions is None else definitions
    rest = {key: item for key, item in schema.items() if key not in ("$ref", "$defs")}
    if isinstance(rest.get("title"), str):  # pydantic's repeat the names, and cost tokens
        del rest["title"]
    name = str(schema.get("$ref", "")).rpartition("/")[2]
    others = {key: item for key, item in definitions.items() if key != name}  # ends a recursion
    named = without_references(definitions[name], others) if name in definitions else {}
    return named | {key: without_references(item, definitions) for key, item in rest.items()}
