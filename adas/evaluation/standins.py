"""Runs a design on made-up replies and tool results: no model, no network, the same each time."""

import inspect
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, get_origin, is_typeddict

from adas.evaluation.harness import Harness
from adas.records.base import digest
from adas.records.outcomes import Outcome
from adas.runtime.watch import MARK
from adas.sandbox.relay import Ask, Use

# The grids give ARC's helpers an example to work on.
TASK = "<the task>\nInput: [[1]]\nOutput: [[2]]\nTest input: [[3]]"
SECONDS = 10  # nothing is waited for, so a design that needs longer is stuck
MAX_DEPTH = 6  # a model may contain itself
# A field without a type still has a name, and designs parse or compare what it suggests.
NUMBER = re.compile(r"score|rating|confidence|weight|grade|probability|count|points", re.I)
INDEX = re.compile(r"index|(^|_)id$", re.I)
FLAG = re.compile(r"^(is_\w+|correct|valid|approved?|passed|done|agree|success|satisfied)$", re.I)
READ_AS_OBJECT = re.compile(r"""\b(\w+)\.content\.get\(['"](\w+)['"], \[\]""")

Mood = Callable[[str], float]
"""Settles a named choice: 1 is true, a pass or the first option; 0 is the opposite."""


def mixed(choice: str) -> float:
    return int(digest(choice), 16) % 101 / 100


MOODS: tuple[Mood, ...] = (mixed, lambda _: 1, lambda _: 0)


@dataclass
class DryRun:
    outcome: Outcome = field(default_factory=Outcome)
    requests: dict[int, Ask] = field(default_factory=dict)  # by step
    empties: set[tuple[int, str]] = field(default_factory=set)  # line and name, found in prompts
    misuses: dict[int, str] = field(default_factory=dict)  # by step: a tool's wrong arguments


def dry_run(harness: Harness, code: str) -> Outcome:
    """The design's steps, with its choices going the way that shows the most of it."""
    outcomes = [rehearsal.outcome for rehearsal in rehearsals(harness, code)]
    outcome = max(outcomes, key=lambda outcome: (not outcome.fault, len(outcome.steps)))
    return Outcome.model_validate_json(MARK.sub("", outcome.model_dump_json()))


def dry_runs(harness: Harness, code: str) -> list[DryRun]:
    if code not in harness.dry_runs:
        harness.dry_runs[code] = rehearsals(harness, code)
    return list(harness.dry_runs[code])


def rehearsals(harness: Harness, code: str) -> list[DryRun]:
    """One for each mood, unless the code reads no reply and so has no choice to make."""
    first = rehearse(harness, code, MOODS[0])
    chooses = first.outcome.fault or any(step.after for step in first.outcome.steps)
    return [first, *(rehearse(harness, code, mood) for mood in MOODS[1:] if chooses)]


def rehearse(harness: Harness, code: str, mood: Mood) -> DryRun:
    rehearsal = DryRun()
    objects = dict(READ_AS_OBJECT.findall(code))

    def ask(request: Ask) -> tuple[str, bool]:
        rehearsal.requests.setdefault(request.step, request)
        marks = MARK.findall(request.system + request.prompt)
        rehearsal.empties.update((int(line), name) for line, name in marks)
        reply = _Reply(request, mood).value(request.shape, "", 0)
        for name in objects.keys() & (reply if isinstance(reply, dict) else ()):
            if isinstance(text := reply[name], str):
                reply[name] = {objects[name]: [f"{text} {letter}" for letter in "ab"]}
        return json.dumps(reply), False

    def use(request: Use) -> Any:
        if request.tool not in harness.tools:
            return None
        signature = inspect.signature(harness.tools[request.tool])
        try:
            signature.bind(*request.args, **request.keywords)
        except TypeError as error:
            rehearsal.misuses[request.step] = f"TypeError: {request.tool}(): {error}"
        text, shape = f"<{request.tool} {request.step}>", signature.return_annotation
        if is_typeddict(shape):
            return {"ok": mood(text) >= 0.5, "stdout": text, "stderr": text}
        if get_origin(shape) is dict:
            return {"main.py": text}
        return str(1000 + request.step) if request.tool == "calculator" else text

    limit = {"timeout": min(harness.settings.timeout, SECONDS)}
    hurried = replace(harness, settings=harness.settings.model_copy(update=limit))
    rehearsal.outcome = hurried.run(code, TASK, ask, use, watch=True)
    return rehearsal


class _Reply:
    """Fills a JSON schema. No two texts are alike, so each can be followed into later prompts."""

    def __init__(self, request: Ask, mood: Mood):
        self.step, self.definitions, self.mood = request.step, request.shape.get("$defs"), mood

    def value(self, schema: Any, name: str, depth: int) -> Any:
        try:
            return self._value(schema if isinstance(schema, dict) else {}, name, depth + 1)
        except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError):
            return None  # the schema comes from the design, and may be nonsense

    def _value(self, schema: dict[str, Any], name: str, depth: int) -> Any:
        text = f"<{name} {self.step}>"
        yes = self.mood(text)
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
