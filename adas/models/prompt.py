"""What a model is asked, and the same in plain JSON for a server without tool calls.

Standard library only: it also runs in exported scripts.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from adas.models.completion import Completion, dig
from adas.replies import read_object

FINISH = "final_reply"
HOW_TO_CALL = """\
You have these tools:
{tools}

Use one at a time, by replying with only this JSON object, and wait for its result:
{{"action": {{"tool": "<its name>", "arguments": {{...}}}}}}"""
HOW_TO_FINISH = f'When you are done, use the tool "{FINISH}", with your fields as its arguments.'
HOW_TO_REPLY = "Reply with one JSON object that fits this schema:\n{schema}"


@dataclass(frozen=True)
class Prompt:
    role: str
    messages: list[dict[str, Any]]
    shape: dict[str, Any]  # the reply's JSON schema; empty for any text
    temperature: float
    tools: Sequence[dict[str, Any]] = ()
    must_answer: bool = False  # the tools are still shown, but may not be called
    attempt: int = 0  # how many replies to it could not be used

    @property
    def job(self) -> str:
        """The same for prompts that ask for the same kind of reply."""
        return json.dumps([self.role, self.shape, self.may_call])

    @property
    def may_call(self) -> bool:
        return bool(self.tools) and not self.must_answer

    @property
    def involves_tools(self) -> bool:
        return bool(self.tools) or any(message.get("tool_calls") for message in self.messages)

    def with_tools_as_json(self) -> "Prompt":
        """The tools are described in the first message, and calls and results become text."""
        messages: list[dict[str, Any]] = []
        for message in self.messages:
            role, text = message["role"], message.get("content") or ""
            if role == "tool":
                role, text = "user", f"The tool's result:\n{text}"
            text = "\n".join(filter(None, [text, *map(_as_text, message.get("tool_calls") or [])]))
            # Some chat templates need roles to alternate.
            if messages and messages[-1]["role"] == role:
                text = f"{messages.pop()['content']}\n\n{text}"
            messages.append({"role": role, "content": text})
        if not self.tools:
            return replace(self, messages=messages)
        functions = [tool.get("function", tool) for tool in self.tools]
        listed = "\n".join(json.dumps(function, ensure_ascii=False) for function in functions)
        guide = HOW_TO_CALL.format(tools=listed) + (f"\n{HOW_TO_FINISH}" if self.shape else "")
        options = {function["name"]: function.get("parameters", {}) for function in functions}
        shape = self.shape
        if self.may_call:
            shape = _one_of(options | ({FINISH: shape} if shape else {}))
        return replace(self, messages=_telling(messages, guide), shape=shape, tools=())

    def with_shape_in_words(self) -> "Prompt":
        """For a server that gets no schema, unless the messages already name every field."""
        text = " ".join(str(message.get("content")) for message in self.messages)
        if "JSON" in text and all(name in text for name in self.shape.get("properties", [])):
            return self
        guide = HOW_TO_REPLY.format(schema=json.dumps(self.shape, ensure_ascii=False))
        return replace(self, messages=_telling(self.messages, guide))


def without_system_role(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Move the system prompt into the first user message, for templates with no system role."""
    first, *rest = messages
    if first["role"] != "system" or not rest:
        return messages
    return [rest[0] | {"content": f"{first['content']}\n\n{rest[0]['content']}"}, *rest[1:]]


def with_tool_call_read(reply: Completion) -> Completion:
    """A reply to `with_tools_as_json`, as a server with tool calls would have given it."""
    for fields in (["action"], ["tool", "arguments"]):
        with suppress(ValueError):
            found = read_object(reply.text, fields)
            action = found.get("action", found)
            if isinstance(name := dig(action, "tool"), str):
                arguments = json.dumps(action.get("arguments") or {}, ensure_ascii=False)
                if name == FINISH:
                    return replace(reply, text=arguments)
                call = {"id": "", "name": name, "arguments": arguments}
                return replace(reply, text="", tool_calls=[call])
    return reply


def _as_text(call: dict[str, Any]) -> str:
    name, arguments = call["function"]["name"], call["function"]["arguments"]
    return f'{{"action": {{"tool": {json.dumps(name)}, "arguments": {arguments}}}}}'


def _telling(messages: list[dict[str, Any]], guide: str) -> list[dict[str, Any]]:
    return [messages[0] | {"content": f"{messages[0]['content']}\n\n{guide}"}, *messages[1:]]


def _one_of(options: dict[str, dict[str, Any]]) -> dict[str, Any]:
    def object_of(**fields: Any) -> dict[str, Any]:
        return {"type": "object", "properties": fields, "required": list(fields)}

    actions, definitions = [], {}
    for name, schema in options.items():
        arguments = dict(schema)
        definitions.update(arguments.pop("$defs", {}))  # references start from the root
        actions.append(object_of(tool={"type": "string", "enum": [name]}, arguments=arguments))
    return object_of(action={"anyOf": actions}) | ({"$defs": definitions} if definitions else {})
