"""What the scripted server says when a test doesn't care."""

import json
import re

WORDS = (
    "plan check list edge cases input output module test error limit format parse sort merge "
    "review draft refine verify outline compare trace explain shorten name order split guard "
    "assume measure repeat choose reject accept rewrite sketch probe rank justify"
)
ROLES = ("Planner", "Architect", "Developer", "Tester", "Reviewer", "Analyst", "Editor", "Critic")


def words(rng, count):
    return " ".join(rng.choices(WORDS.split(), k=count))


def fill(schema, rng, root=None):
    """A value that fits a JSON schema."""
    root = root or schema
    if "$ref" in schema:
        return fill(root["$defs"][schema["$ref"].rpartition("/")[2]], rng, root)
    if "anyOf" in schema:
        return fill(schema["anyOf"][0], rng, root)
    if "enum" in schema or "const" in schema:
        return rng.choice(schema.get("enum") or [schema["const"]])
    match schema.get("type", "string" if schema is not root else "object"):
        case "object":
            parts = schema.get("properties", {})
            return {name: fill(part, rng, root) for name, part in parts.items()}
        case "array":
            count = max(schema.get("minItems", 0), min(schema.get("maxItems", 2), 2))
            return [fill(schema.get("items", {}), rng, root) for _ in range(count)]
        case "integer" | "number":
            return rng.randint(int(schema.get("minimum", 1)), int(schema.get("maximum", 5)))
        case "boolean":
            return rng.random() < 0.5
    return words(rng, 5)[: schema.get("maxLength")]


def invent_design(rng):
    """A working chain of agents that is unlike any other."""
    lines = ["def forward(self, taskInfo):", "    seen = [taskInfo]"]
    roles = rng.sample(ROLES, rng.randint(2, 3))
    for role in roles:
        lines += [
            f'    agent = LLMAgentBase(["thinking", "answer"], "{role}", role="{words(rng, 2)}")',
            f'    thinking, answer = agent(seen, "{words(rng, 12)}.")',
            "    seen = [*seen, answer]",
        ]
    code = "\n".join([*lines[:-1], "    return answer", ""])
    return {"thought": words(rng, 30), "name": " then ".join(roles), "code": code}


def schema_in(system):
    """The fields that an agent's system prompt asks for, when the request has no schema."""
    listed = system.partition("with these fields:\n")[2]
    if listed.startswith("{"):
        return json.JSONDecoder().raw_decode(listed)[0]
    names = re.findall(r"^- ([^:\n]+)", listed.partition("\n\n")[0], re.MULTILINE)
    return {"properties": {name: {} for name in names}}


def as_events(completion, with_usage):
    """A chat completion as a stream, with each text and each tool's arguments in two pieces."""

    def halves(text):
        return [text[: len(text) // 2], text[len(text) // 2 :]] if isinstance(text, str) else [text]

    choice = completion["choices"][0]
    message = dict(choice["message"])
    calls = message.pop("tool_calls", [])
    deltas = [{"role": message.pop("role", "assistant")}]
    deltas += [{name: piece} for name, text in message.items() for piece in halves(text)]
    for index, call in enumerate(calls):
        parts = [call | {"function": {"name": call["function"]["name"]}}]
        parts += [{"function": {"arguments": p}} for p in halves(call["function"]["arguments"])]
        deltas += [{"tool_calls": [{"index": index, **part}]} for part in parts]
    events = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    events[-1]["choices"][0]["finish_reason"] = choice.get("finish_reason")
    if with_usage and "usage" in completion:
        events.append({"choices": [], "usage": completion["usage"]})
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"
