"""Serves the search's own runtime, for a design that has tool loops or a workspace."""

import ast
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from adas.models.completion import Completion
from adas.models.prompt import Prompt, with_tool_call_read
from adas.runtime.agent import LLMAgentBase
from adas.runtime.conversation import Reply
from adas.runtime.loop import ToolLoop
from adas.runtime.session import Session
from adas.tools.toolbox import Toolbox
from adas.views.export.carried.tools import Tools

NO_TOOL_CALLS = (400, 404, 422, 500, 501)  # how a server without them may refuse


class LoadedSession(Session):
    """The design is this file's own code, so there is none to compile."""

    load: Callable[[type], Any]

    def _load(self, tree: ast.Module) -> Any:
        return self.load(type("LLMAgentBase", (LLMAgentBase,), {"_session": self}))


class FullSession:
    """One run of the design, and the host of its requests. `folder` makes its workspaces."""

    def __init__(
        self, job: dict[str, Any], ask: Callable[[Any], Reply], tools: Tools, folder: Any = None
    ):
        self._job, self._ask, self._tools, self._folder = job, ask, tools, folder
        self._calls_tools: dict[str, bool] = {}  # by model: whether its server does, once known

    def solve(self, load: Callable[[type], Any], unreadable: Any) -> tuple[Any, dict[str, Any]]:
        with ExitStack() as stack:
            folder, tools = self._folder and self._folder(stack), self._tools.by_name
            self._unreadable, self._known = unreadable, tools | (folder.tools if folder else {})
            parts = (folder.run, folder.workspaces) if folder else (self._tools.run,)
            self._toolbox = Toolbox(tools, self._job["task"], *parts)
            session = LoadedSession(self._job, self, folder and folder.handle, ToolLoop)
            session.load = load
            answer = session.run(ast.Module([], []))
            changes = self._changes(session.handed_in)
        if answer is None and not changes and session.loop_errors:
            raise session.loop_errors[min(session.loop_errors)]
        return answer, changes

    def note(self, step: dict[str, Any]) -> None:
        """No trace is kept."""

    def ask(self, request: dict[str, Any]) -> Reply:
        """Tools are described in the prompt if the server refuses them, or seems to ignore them."""
        if not (tools := [self._known[name].schema for name in request.get("tools", ())]):
            return self._ask(request)
        model, must_answer = request["model"], request["must_answer"]
        prompt = Prompt("agent", request["messages"], request["shape"], 0, tools, must_answer)
        worded = prompt.with_tools_as_json().with_shape_in_words()
        as_json = request | {"messages": worded.messages, "shape": worded.shape}
        if self._calls_tools.get(model, not request["attempt"]):
            options = {"tools": tools} | ({"tool_choice": "none"} if must_answer else {})
            native = {"options": options, "shape": request["shape"] if must_answer else {}}
            try:
                reply = self._ask(request | native | {"expected": NO_TOOL_CALLS})
            except Exception as error:
                if getattr(error, "status_code", 0) not in NO_TOOL_CALLS:
                    raise
                self._calls_tools[model] = False
            else:
                self._calls_tools |= {model: True} if reply.tool_calls else {}
                return reply
        reply = self._ask(as_json)
        read = reply if reply.cut_off else with_tool_call_read(Completion(reply.text))
        if read.tool_calls:
            self._calls_tools.setdefault(model, False)
        return Reply(read.text, reply.cut_off, read.tool_calls)

    def use(self, request: dict[str, Any]) -> Any:
        arguments = {name: value for name, value in request.items() if name != "place"}
        return self._toolbox.use(**{"args": [], **arguments})[0]

    def unreadable(self, answer: Any, workspace: int) -> str:
        return "" if self._changes(workspace) else str(self._unreadable(answer))

    def _changes(self, workspace: int) -> dict[str, Any]:
        workspaces = self._toolbox.workspaces
        return dict(workspaces.changes(workspace)) if workspaces else {}
