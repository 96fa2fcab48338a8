"""Makes up a value of a given type, to stand in for a model's reply or a tool's result."""

import re
from collections.abc import Callable
from typing import Any, get_args, get_origin, get_type_hints, is_typeddict

from pydantic import PydanticUserError, TypeAdapter

MAX_DEPTH = 6  # a model may contain itself
# For an untyped field, the name suggests what kind of value the design will expect.
NUMBER = re.compile(r"score|rating|confidence|weight|grade|probability|count|points", re.I)
INDEX = re.compile(r"index|(^|_)id$", re.I)
FLAG = re.compile(r"^(is_\w+|correct|valid|approved?|passed|done|agree|success|satisfied)$", re.I)


def schema_of(kind: Any) -> dict[str, Any]:
    """A type's JSON schema, or that of any value if it has none."""
    # Before Python 3.12, pydantic refuses the standard library's TypedDict.
    if is_typeddict(kind):
        parts = {name: schema_of(part) for name, part in get_type_hints(kind).items()}
        return {"type": "object", "properties": parts}
    if get_origin(kind) is list and is_typeddict(item := get_args(kind)[0]):
        return {"type": "array", "items": schema_of(item)}
    try:
        return TypeAdapter(kind).json_schema()
    except PydanticUserError:
        return {}


class MadeUp:
    """Fills a JSON schema. No two texts are alike, so each can be followed into later prompts."""

    def __init__(self, step: int, root: dict[str, Any], choose: Callable[[str], float]):
        self.step, self.definitions, self.choose = step, root.get("$defs"), choose

    def value(self, schema: Any, name: str = "", depth: int = 0) -> Any:
        try:
            return self._value(schema if isinstance(schema, dict) else {}, name, depth + 1)
        except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError):
            return None  # the schema comes from the design, and may be nonsense

    def _value(self, schema: dict[str, Any], name: str, depth: int) -> Any:
        text = f"<{name} {self.step}>"
        yes = self.choose(text)
        if depth > 2 * MAX_DEPTH:
            return None
        if "$ref" in schema:
            definitions: Any = self.definitions
            return self.value(definitions[schema["$ref"].rpartition("/")[2]], name, depth)
        if options := schema.get("anyOf") or schema.get("oneOf"):
            return self.value(options[0 if depth < MAX_DEPTH else -1], name, depth)
        if options := schema.get("enum") or ("const" in schema and [schema["const"]]):
            return options[min(int((1 - yes) * len(options)), len(options) - 1)]

        kind = schema.get("type")
        match kind[0] if isinstance(kind, list) else kind:
            case "object" if "properties" in schema:
                fields = schema["properties"].items()
                prefix = f"{name}." if name else ""
                return {key: self.value(part, prefix + key, depth) for key, part in fields}
            case "object":
                return {"main.py": self.value(schema.get("additionalProperties"), name, depth)}
            case "array":
                count = max(schema.get("minItems", 0), 2 if depth < MAX_DEPTH else 0)
                count = min(count, schema.get("maxItems", 20), 20 if depth < 4 else 3)
                parts = schema.get("prefixItems") or [schema.get("items")] * count
                return [self.value(part, f"{name}{i}", depth) for i, part in enumerate(parts)]
            case "boolean":
                return yes >= 0.5
            case "integer" if name.endswith("exit_code"):
                return int(yes < 0.5)
            case "string" if schema.get("format") == "decimal":
                return str(1000 + self.step)
            case "integer" | "number":
                low = schema.get("minimum", schema.get("exclusiveMinimum", -1) + 1)
                usual = low + (10 if NUMBER.search(name) else 1)
                high = schema.get("maximum", schema.get("exclusiveMaximum", usual + 1) - 1)
                number = low + yes * (high - low)
                return round(number) if kind == "integer" else number
            case "null":
                return None
        return self._text(text, name, yes)[: schema.get("maxLength")].ljust(
            min(schema.get("minLength", 0), 10_000), "."
        )

    def _text(self, text: str, name: str, yes: float) -> str:
        if FLAG.search(name):
            return str(yes >= 0.5)
        if INDEX.search(name):
            return str(round(yes))
        return str(round(1 + 9 * yes)) if NUMBER.search(name) else text
