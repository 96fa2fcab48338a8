"""Rewrites a JSON schema for servers that take only strict ones.

Standard library only: it also runs in exported scripts.
"""

from typing import Any

KEPT = {"type", "title", "description", "enum", "const"}
IMPLIED = {"properties", "required", "additionalProperties", "items", "anyOf", "$defs", "default"}
NEVER_STRICT = {"oneOf", "allOf", "prefixItems", "$ref"}
MOST_LISTED_NUMBERS = 25


def strict_schema(schema: dict[str, Any], lossy: bool) -> dict[str, Any] | None:
    """Closed objects, every field required, and no bounds; or None if the fields don't allow it.

    With `lossy`, bounds are dropped and a field of any type becomes a string. A mapping with free
    keys has no strict form.
    """
    try:
        return _strict(schema, lossy)
    except (ValueError, TypeError, AttributeError):
        return None


def _strict(schema: dict[str, Any], lossy: bool) -> dict[str, Any]:
    if "$ref" in schema and "$defs" not in schema:
        return {"$ref": schema["$ref"]}
    strict = {key: value for key, value in schema.items() if key in KEPT}
    bounds = {key: value for key, value in schema.items() if key not in KEPT | IMPLIED}
    if schema.get("type") == "integer" and bounds.keys() == {"minimum", "maximum"}:
        numbers = range(int(schema["minimum"]), int(schema["maximum"]) + 1)
        if len(numbers) <= MOST_LISTED_NUMBERS:
            strict["enum"], bounds = list(numbers), {}
    if bounds not in ({}, {"minLength": 1}) and not lossy:
        raise ValueError("a bound would be lost")
    others = schema.get("additionalProperties")
    if "properties" in schema and (not others or (others is True and schema["properties"])):
        strict |= {"type": "object", "additionalProperties": False}
        strict["required"] = list(schema["properties"])
    elif schema.get("type") == "object" or schema.keys() & NEVER_STRICT:
        raise ValueError("no strict form")
    for key in schema.keys() & {"properties", "$defs"}:
        strict[key] = {name: _strict(part, lossy) for name, part in schema[key].items()}
    if "anyOf" in schema:
        strict["anyOf"] = [_strict(option, lossy) for option in schema["anyOf"]]
    if "items" in schema or schema.get("type") == "array":
        strict["items"] = _strict(schema.get("items", {}), lossy)
    if not strict.keys() & {"type", "anyOf", "enum", "const"}:
        if not lossy:
            raise ValueError("a field of any type would be narrowed")
        strict["type"] = "string"
    return strict
