"""One run of a design: it numbers the steps, holds the limits and gives the design its `self`.

Standard library only: it runs in the sandbox and in exported files.
"""

import ast
import importlib
import itertools
import sys
import threading
import traceback
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, Protocol

from adas.runtime.agent import LLMAgentBase
from adas.runtime.conversation import Conversation, Host, ask_again_if_unreadable
from adas.runtime.flow import Flow, Info, Inputs
from adas.runtime.limits import Allowance

DESIGN_FILE = "<design>"
IN_A_THREAD = "thread"  # starts the place of a step that a design's own thread takes
# Designs from ADAS and ADAS_coding use these without importing them.
IMPLICIT_IMPORTS = {"np": "numpy", "random": "random", "json": "json", "copy": "copy"}


class Folder(Protocol):
    """What a session needs to know of a workspace."""

    id: int
    last_writer: set[int]  # that step, once there is one

    def queue(self, step: int, writes: bool) -> AbstractContextManager[None]: ...


@dataclass(frozen=True)
class NewStep:
    """`place` names the step in the journal, and unlike `number` never depends on timing."""

    number: int
    place: str
    calls: int  # the model calls that it may make
    in_order: AbstractContextManager[None]  # entering waits for earlier work on its workspace


class Session:
    """`job` is a relay.Job as a dict. A design that has no use for them needs no `workspace`
    (the class) and no `loop` (the class for agents with tools).
    """

    def __init__(self, job: dict[str, Any], host: Host, workspace: Any = None, loop: Any = None):
        self.job, self.host, self.loop = job, host, loop
        self.flow = Flow(set())
        self.workspace = workspace and workspace(self)
        self.handed_in = 0  # the id of the workspace that is graded
        self.last_call_line = 0
        self.conversations: dict[int, Conversation] = {}
        self.loop_errors: dict[int, Exception] = {}  # by step; often nothing reads them
        self._thread = threading.current_thread()
        self._agent_ids, self._step_numbers, self._places = (itertools.count(1) for _ in range(3))
        self._numbering = threading.Lock()
        self.allowance = Allowance(job["max_calls"])
        # A waiting call holds a thread, so there is one for every call that is allowed.
        self.calls = ThreadPoolExecutor(job["max_calls"])

    def run(self, tree: ast.Module) -> Any:
        """Run the design's `forward` on the task, and give its answer as JSON data."""
        try:
            forward = self._load(tree)
            task = Info("task", "User", self.flow.finished(0, self.job["task"]))
            returned = forward(self._agent_system(task), task)
            if folder := getattr(returned, "_folder", None):
                self.handed_in, returned = folder.id, None
            inputs = Inputs(self.flow)
            answer = inputs.take(returned)
            self.add_step("answer", inputs, folder or getattr(self.workspace, "_folder", None))
        finally:
            self.calls.shutdown()  # calls that nothing reads still finish and count
        if not self.job["checks_answer"]:
            return answer()
        return ask_again_if_unreadable(answer(), self.conversations, self.host, self.handed_in)

    def next_agent_id(self) -> int:
        """Ids appear in prompts, so a design's own threads must not race for them."""
        return next(self._agent_ids) if threading.current_thread() is self._thread else 0

    def add_step(
        self,
        kind: str,
        inputs: Inputs,
        folder: Folder | None = None,
        writes: bool = False,
        **details: Any,
    ) -> NewStep:
        stack = traceback.walk_stack(sys._getframe())
        frames = [frame for frame, _ in stack if frame.f_code.co_filename == DESIGN_FILE][::-1]
        with self._numbering:  # a design may have threads of its own
            wanted = 1 + details.get("max_steps", 0)
            allowed = self.allowance.take(kind, details.get("name", ""), wanted)
            number = next(self._step_numbers)
            after, self.flow.newly_read = sorted(self.flow.newly_read), set()
            sources = sorted(inputs.sources | (folder.last_writer if folder else set()))
            lines = [frame.f_lineno for frame in frames]
            self.last_call_line = lines[-1] if lines and kind == "call" else 0
            origin = {"sources": sources, "after": after, "computed": inputs.computed}
            self.host.note({"id": number, "kind": kind, "lines": lines, **origin, **details})
            in_order = folder.queue(number, writes) if folder else nullcontext()
            return NewStep(number, self._place(frames, details.get("agent_id")), allowed, in_order)

    def use(
        self, name: str, args: Any, keywords: Any, folder: Folder | None, writes: bool = False
    ) -> Any:
        """Call a tool for the design's own code, and wait for the result."""
        inputs = Inputs(self.flow)
        arguments = inputs.take({"args": args, "keywords": keywords})
        step = self.add_step("tool", inputs, folder, writes, name=name)
        request = {"step": step.number, "place": step.place, "tool": name}
        with step.in_order:
            result = self.host.use(
                {**request, "workspace": folder.id if folder else 0, **arguments()}
            )
        return self.flow.finished(step.number, result).read()

    def folder_seen_by(self, tool: str) -> Folder | None:
        sees = self.workspace and tool in self.job["see_workspace"]
        return self.workspace._folder if sees else None

    def calls_left(self) -> int:
        with self._numbering:
            return self.allowance.calls_left()

    def _place(self, frames: list[FrameType], agent_id: int | None) -> str:
        """The step's name in the journal. In a design's own thread, it hashes the function call."""
        if threading.current_thread() is self._thread:
            return str(next(self._places))
        work: list[Any] = [agent_id]
        for frame in frames[:1]:
            code = frame.f_code
            values = map(
                frame.f_locals.get, code.co_varnames[: code.co_argcount] + code.co_freevars
            )
            work += [code.co_name, *(v for v in values if isinstance(v, int | float | str))]
        return f"{IN_A_THREAD}{zlib.crc32(ascii(work).encode())}"

    def _load(self, tree: ast.Module) -> Any:
        code, self.flow.literals, names = _compiled(tree)
        agent = type("LLMAgentBase", (LLMAgentBase,), {"_session": self})
        namespace: dict[str, Any] = {"Info": Info, "LLMAgentBase": agent}
        for name in names & IMPLICIT_IMPORTS.keys():
            namespace[name] = importlib.import_module(IMPLICIT_IMPORTS[name])
        exec(code, namespace)
        if not callable(namespace.get("forward")):
            raise NameError("the code must define forward(self, taskInfo)")
        return namespace["forward"]

    def _agent_system(self, task: Info) -> Any:
        namespace: dict[str, Any] = {"Info": Info, "Helpers": object}
        exec(self.job["helpers"], namespace)
        names = [*self.job["tools"], *self.job["unlisted_tools"]]
        members = {name: staticmethod(self._tool(name)) for name in names}
        state = {"tools": self.job["tools"], "workspace": self.workspace}
        state["calls_left"] = self.calls_left
        state["_task"] = property(lambda _: task.content)
        return type("AgentSystem", (namespace["Helpers"],), {**members, **state})()

    def _tool(self, name: str) -> Callable[..., Any]:
        def tool(*args: Any, **keywords: Any) -> Any:
            folder = self.folder_seen_by(name)
            if folder and args and hasattr(args[0], "_folder"):  # as in run_tests(fork)
                folder, args = args[0]._folder, ({}, *args[1:])
            return self.use(name, args, keywords, folder)

        vars(tool)["tool_name"] = name  # so that it can be given to an agent
        return tool


@lru_cache(maxsize=16)
def _compiled(tree: ast.Module) -> tuple[CodeType, set[str], set[str]]:
    """The compiled design, with the string literals and the names that appear in it."""
    nodes = list(ast.walk(tree))
    constants = (node.value for node in nodes if isinstance(node, ast.Constant))
    literals = {value for value in constants if isinstance(value, str)}
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    return compile(tree, DESIGN_FILE, "exec"), literals, names
