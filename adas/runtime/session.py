"""What a design runs on: LLMAgentBase and `self`.

Standard library only (pydantic for typed fields): it runs in the sandbox and in exported scripts.
"""

import ast
import importlib
import itertools
import json
import random
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from string import Template
from typing import Any, Protocol

from adas.replies import ask_until_valid, read_object
from adas.runtime.flow import Flow, Info, Inputs, PendingField

DESIGN_FILE = "<design>"
# Designs from ADAS and ADAS_coding use these without importing them.
IMPLICIT_IMPORTS = {"np": "numpy", "random": "random", "json": "json", "copy": "copy"}


class Host(Protocol):
    """Whoever answers a design's requests."""

    def note(self, step: dict[str, Any]) -> None: ...
    def ask(self, request: dict[str, Any]) -> tuple[str, bool]: ...
    def use(self, request: dict[str, Any]) -> Any: ...


class CallLimit(BaseException):
    """Not an Exception, so that a design's own error handling doesn't swallow it."""


class Session:
    """One run of a design.

    `job` holds: code, task, seed, max_calls, tools (name to description), helpers (source),
    fields (name to JSON schema), and the `system` and `correction` prompts.
    """

    current: "Session"

    def __init__(self, job: dict[str, Any], host: Host):
        self.job, self.host = job, host
        self.flow = Flow(set())
        self.agent_ids = itertools.count(1)
        self.numbering = threading.Lock()
        self.counts: Counter[str] = Counter()
        # A waiting call holds a thread, so there is one for every call that is allowed.
        self.calls = ThreadPoolExecutor(job["max_calls"])
        Session.current = self

    def run(self, tree: ast.Module) -> Any:
        """Run the design's `forward` on the task, and give its answer as JSON data."""
        try:
            forward = self._load(tree)
            task = Info("task", "User", self.flow.finished(0, self.job["task"]))
            inputs = Inputs(self.flow)
            answer = inputs.take(forward(self._agent_system(task), task))
            self.add_step("answer", inputs)
            return answer()
        finally:
            self.calls.shutdown()  # calls that nothing reads still finish and count

    def add_step(self, kind: str, inputs: Inputs, **details: Any) -> int:
        with self.numbering:  # a design may have threads of its own
            if self.counts[kind] >= self.job["max_calls"]:
                what = "model calls" if kind == "call" else "tool calls"
                raise CallLimit(f"more than {self.job['max_calls']} {what} (--max_calls)")
            self.counts[kind] += 1
            number = self.counts.total()
            frames = traceback.walk_stack(sys._getframe())
            lines = [line for frame, line in frames if frame.f_code.co_filename == DESIGN_FILE]
            after, self.flow.newly_read = sorted(self.flow.newly_read), set()
            origin = {
                "sources": sorted(inputs.sources),
                "after": after,
                "computed": inputs.computed,
            }
            self.host.note({"id": number, "kind": kind, "lines": lines[::-1], **origin, **details})
            return number

    def _load(self, tree: ast.Module) -> Any:
        nodes = list(ast.walk(tree))
        constants = (node.value for node in nodes if isinstance(node, ast.Constant))
        self.flow.literals = {value for value in constants if isinstance(value, str)}
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        namespace: dict[str, Any] = {"Info": Info, "LLMAgentBase": LLMAgentBase}
        for name in names & IMPLICIT_IMPORTS.keys():
            namespace[name] = importlib.import_module(IMPLICIT_IMPORTS[name])
        random.seed(self.job["seed"])
        if "np" in names or "numpy" in self.job["code"]:
            importlib.import_module("numpy").random.seed(self.job["seed"])
        exec(compile(tree, DESIGN_FILE, "exec"), namespace)
        if not callable(namespace.get("forward")):
            raise NameError("the code must define forward(self, taskInfo)")
        return namespace["forward"]

    def _agent_system(self, task: Info) -> Any:
        namespace: dict[str, Any] = {"Info": Info, "Helpers": object}
        exec(self.job["helpers"], namespace)
        members = {name: staticmethod(self._tool(name)) for name in self.job["tools"]}
        state = {"tools": self.job["tools"], "_task": property(lambda _: task.content)}
        return type("AgentSystem", (namespace["Helpers"],), {**members, **state})()

    def _tool(self, name: str) -> Callable[..., Any]:
        def tool(*args: Any, **kwargs: Any) -> Any:
            inputs = Inputs(self.flow)
            arguments = inputs.take({"args": args, "keywords": kwargs})
            step = self.add_step("tool", inputs, name=name)
            result = self.host.use({"step": step, "tool": name, **arguments()})
            return self.flow.finished(step, result).read()

        return tool


class LLMAgentBase:
    """An agent: a role, and the fields that each of its replies must have.

    `output_fields` is a list of names, which may hold any JSON value, or a dict from name to
    type, such as {"steps": list[str], "done": bool}; pydantic models work too.
    `model` is ignored: the run decides.
    """

    def __init__(
        self,
        output_fields: list[str] | dict[str, Any],
        agent_name: str,
        role: str = "helpful assistant",
        model: str | None = None,
        temperature: float = 0.5,
    ):
        named = isinstance(output_fields, list | tuple | dict)
        if not named or not all(isinstance(field, str) for field in output_fields):
            raise TypeError("output_fields must be a list of names or a dict from name to type")
        if not isinstance(temperature, int | float) or not 0 <= temperature <= 2:
            raise ValueError("temperature must be a number from 0 to 2")
        self.output_fields, self.agent_name, self.role = output_fields, agent_name, role
        self.model, self.temperature = model, temperature
        self.id = next(Session.current.agent_ids)

    def __repr__(self) -> str:
        return f"{self.agent_name} {self.id}"

    def query(
        self, input_infos: list[Any], instruction: str, iteration_idx: int = -1
    ) -> list[Info]:
        """Ask the agent; `agent(...)` is the same. Gives one Info for each field, in order.

        The agent sees the inputs and the instruction and remembers nothing. Inputs may be Infos,
        strings, numbers or nested lists. Calls that don't depend on each other run at once.
        """
        if not self.output_fields:
            return []
        session, inputs = Session.current, Inputs(Session.current.flow)
        infos = list(_as_infos(input_infos))
        sections = [(self._heading(info), inputs.take(info)) for info in infos]
        sections.append(("Instruction", inputs.take(instruction)))
        schema, accept = _reply_format(self.output_fields, session.job["fields"])
        system = Template(session.job["system"]).safe_substitute(
            role=self.role, fields=_list_fields(schema, isinstance(self.output_fields, dict))
        )
        step = session.add_step(
            "call",
            inputs,
            name=str(self.agent_name),
            agent_id=self.id,
            role=str(self.role),
            fields=list(self.output_fields),
            instruction=instruction[:1000] if isinstance(instruction, str) else "",
            empty=_blanks([*infos, Info("instruction", "", instruction)]),
        )
        request = {
            "step": step,
            "agent": repr(self),
            "shape": schema,
            "temperature": self.temperature,
        }

        def send(messages: list[dict[str, str]], attempt: int) -> tuple[str, bool]:
            return session.host.ask({**request, "messages": messages, "attempt": attempt})

        def call() -> dict[str, Any]:
            prompt = "\n\n".join(f"# {title}\n{_text(content())}" for title, content in sections)
            messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
            return ask_until_valid(send, messages, accept, session.job["correction"])

        reply: Future[dict[str, Any]] = session.calls.submit(call)
        return [
            Info(field, repr(self), PendingField(session.flow, step, reply, field), iteration_idx)
            for field in self.output_fields
        ]

    __call__ = query

    def _heading(self, info: Info) -> str:
        if info.name == "task":
            return "Task"
        numbered = isinstance(info.iteration_idx, int) and info.iteration_idx >= 0
        title = f"{info.name} #{info.iteration_idx + 1}" if numbered else str(info.name)
        author = f"{info.author} (yourself)" if str(info.author) == repr(self) else info.author
        return f"{title}, by {author}" if author else title


def _as_infos(value: Any) -> Iterator[Info]:
    if isinstance(value, list | tuple | Iterator):
        for item in value:
            yield from _as_infos(item)
    else:
        yield value if isinstance(value, Info) else Info("Input", "", value)


def _blanks(infos: list[Info]) -> list[str]:
    given = (info for info in infos if isinstance(info._value, str | list | dict | None))
    return [str(info.name) for info in given if not info._value or not str(info._value).strip()]


def _text(value: Any) -> str:
    if isinstance(value, dict) and value and all(isinstance(v, str) for v in value.values()):
        # Files read far better, and cost fewer tokens, without JSON's escapes.
        return "\n\n".join(f"## {key}\n{text}" for key, text in value.items())
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _list_fields(schema: dict[str, Any], typed: bool) -> str:
    """The prompt says it too, as some servers don't show the model its schema."""
    if typed:
        return json.dumps(schema, ensure_ascii=False)
    parts = schema["properties"].items()
    return "\n".join(
        f"- {name}: {part.get('description', '')}".rstrip(": ") for name, part in parts
    )


def _reply_format(
    fields: list[str] | dict[str, Any], described: dict[str, Any]
) -> tuple[dict[str, Any], Callable[[str], dict[str, Any]]]:
    """The JSON schema of a reply, and the function that reads one."""
    names = list(fields)
    if not isinstance(fields, dict):
        properties = {name: described.get(name, {}) for name in names}
        schema = {"type": "object", "properties": properties, "required": names}
        return schema, lambda text: read_object(text, names)

    import pydantic
    import typing_extensions

    shape: Any = pydantic.TypeAdapter(typing_extensions.TypedDict("Reply", fields))  # type: ignore[operator]
    schema = shape.json_schema()
    for name in described.keys() & names:
        schema["properties"][name]["description"] = described[name].get("description", "")
    return schema, lambda text: shape.validate_python(read_object(text, names))
