"""The loop of an agent with tools: ask the model, run the tools that it calls, and go on.

Standard library only: it runs in the sandbox and in exported files.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from adas.errors import PromptTooLong
from adas.replies import MAX_ATTEMPTS, MAX_CUT_OFFS, storable
from adas.runtime.conversation import Conversation, Reply
from adas.runtime.history import clipped, history_size, shorten
from adas.runtime.prompting import as_text
from adas.runtime.session import Folder, NewStep, Session

T = TypeVar("T")
WORKSPACE_READERS = ("workspace.files", "workspace.read", "workspace.diff")
WORKSPACE_WRITERS = ("workspace.write", "workspace.edit", "workspace.run")
MAX_TOOLS_IN_A_TURN = 64
WARN_AT_STEPS_LEFT = 3


class ToolLoop:
    """One call of an agent with tools. Messages are only added, until the context fills."""

    def __init__(self, session: Session, tools: Any):
        self.session, self.limit = session, session.job["history_chars"]
        given = list(_tools_in(tools, session))
        self.tools = {name.removeprefix("workspace."): name for name, _ in given}
        if len(self.tools) < len({name for name, _ in given}):
            raise ValueError("one of the agent's tools has the same name as one of the workspace's")
        folders = {folder.id: folder for _, folder in given if folder}
        if len(folders) > 1:
            raise ValueError("an agent's tools must all be from one workspace")
        seen = (session.folder_seen_by(name) for name in self.tools.values())
        self.folder = next(filter(None, [*folders.values(), *seen]), None)
        self.writes = not set(WORKSPACE_WRITERS).isdisjoint(self.tools.values())
        runs_programs = not set(session.job["run_programs"]).isdisjoint(self.tools.values())
        has = "workspace" if self.writes else "programs" if runs_programs else "tools"
        self.job = session.job | session.job["for_loops"][has]

    def step_details(self, max_steps: int) -> dict[str, Any]:
        tools = list(self.tools.values())
        return {
            "folder": self.folder,
            "writes": self.writes,
            "tools": tools,
            "max_steps": max_steps,
        }

    def work(
        self, talk: Conversation, step: NewStep, begin: Callable[[], None]
    ) -> Callable[[], dict[str, Any]]:
        """The whole loop, to be run in another thread. `begin` writes the first messages."""
        self.talk, self.step = talk, step
        talk.request["tools"] = list(self.tools.values())
        talk.job = self.job | {"loop_values": {"steps": step.calls - 1}}
        spare = self.session.allowance.expect_spare_calls()

        def run() -> dict[str, Any]:
            try:
                with step.in_order:
                    begin()
                    return self._loop(step.calls - 1)
            except Exception as error:
                self.session.loop_errors[step.number] = error
                raise
            finally:
                spare.set_result(max(0, step.calls - max(1, talk.turn)))

        return run

    def _loop(self, steps: int) -> dict[str, Any]:
        talk, idle, cut_offs = self.talk, False, 0
        for left in reversed(range(steps)):
            reply = self._within_context(partial(self._send, int(idle)))
            talk.turn += 1
            cut_offs = cut_offs + 1 if reply.cut_off else 0
            if reply.cut_off:
                talk.text = clipped(reply.text, 500)
                if cut_offs == MAX_CUT_OFFS:
                    break
                talk.tell("cut_off")
            elif reply.tool_calls:
                self._use_tools(reply.text, reply.tool_calls, left)
                idle = False
            else:
                with suppress(ValueError):
                    talk.fields = talk.accept(reply.text)
                    return talk.fields
                if idle or not left:  # it has finished, but not in the form that was asked for
                    break
                talk.tell("go_on")
                idle = True
            talk.text = ""
        talk.tell("hand_in")
        return self._within_context(talk.get_fields)

    def _send(self, attempt: int) -> Reply:
        """A second attempt tells the client that its server may be ignoring the tools."""
        return self.talk.send(self.talk.messages, attempt)

    def _use_tools(self, text: str, calls: Any, steps_left: int) -> None:
        made, results = [], []
        for index, call in enumerate(calls[:MAX_TOOLS_IN_A_TURN]):
            # Our own ids, since servers' are random, or repeat. Some insist on nine characters.
            label, arguments = f"c{self.talk.turn:05}{index:03}", _arguments(call["arguments"])
            written = json.dumps(arguments or {}, ensure_ascii=False)
            function = {"name": call["name"], "arguments": written}
            made.append({"id": label, "type": "function", "function": function})
            output = clipped(_output(self._use(call["name"], arguments)), self.limit // 4)
            results.append({"role": "tool", "tool_call_id": label, "content": output})
        if len(calls) > len(made):
            results[-1]["content"] += "\n\n" + self.talk.worded("too_many", calls=len(made))
        if steps_left == WARN_AT_STEPS_LEFT:
            results[-1]["content"] += "\n\n" + self.talk.worded("steps_left", steps=steps_left)
        self.talk.messages += [{"role": "assistant", "content": text, "tool_calls": made}, *results]

    def _use(self, name: str, arguments: dict[str, Any] | None) -> Any:
        if name not in self.tools:
            return f"Error: there is no tool called {name}. Use one of {', '.join(self.tools)}."
        if arguments is None:
            return "Error: the arguments are not a valid JSON object. Call the tool again."
        request = {"step": self.step.number, "place": self.step.place, "tool": self.tools[name]}
        request |= {"workspace": self.folder.id if self.folder else 0, "keywords": arguments}
        return self.session.host.use(request | {"by_agent": True})

    def _within_context(self, ask: Callable[[], T]) -> T:
        """Call `ask`, shortening the history each time that the model refuses it as too long."""
        talk, attempt = self.talk, 0
        while True:
            if history_size(talk.messages) > self.limit:
                talk.messages = shorten(talk.messages, self.limit)
            try:
                return ask()
            except PromptTooLong:
                attempt, self.limit = attempt + 1, history_size(talk.messages) * 2 // 3
                if attempt == MAX_ATTEMPTS or shorten(talk.messages, self.limit) == talk.messages:
                    raise


def _tools_in(given: Any, session: Session) -> Iterator[tuple[str, Folder | None]]:
    """Each tool's name, with the workspace that it belongs to."""
    owner = getattr(getattr(given, "__self__", None), "_folder", None)
    known = [*session.job["tools"], *session.job["unlisted_tools"]]
    if isinstance(given, list | tuple | dict | type({}.keys())):
        for item in given:
            yield from _tools_in(item, session)
    elif folder := getattr(given, "_folder", None):
        yield from ((name, folder) for name in WORKSPACE_READERS + WORKSPACE_WRITERS)
    elif owner and given.__name__ != "fork":
        yield f"workspace.{given.__name__}", owner
    elif (name := getattr(given, "tool_name", given)) in known:
        yield name, None
    else:
        raise TypeError(
            f"{getattr(given, '__name__', given)!r} is not a tool. Give a workspace, one of its "
            f"methods other than fork, or one of {', '.join(f'self.{n}' for n in known)}"
        )


def _arguments(given: Any) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        parsed = json.loads(given or "{}", strict=False) if isinstance(given, str) else given
        if isinstance(parsed, dict):
            return dict(storable(parsed))
    return None


def _output(result: Any) -> str:
    """A program's output reads best as a terminal shows it."""
    if isinstance(result, dict) and result.keys() >= {"ok", "stdout", "stderr"}:
        status = "ok" if result["ok"] else "failed"
        status = f"exit code {result['exit_code']}" if "exit_code" in result else status
        parts = [str(result["stdout"]).rstrip(), str(result["stderr"]).rstrip(), f"[{status}]"]
        return "\n".join(filter(None, parts))
    if isinstance(result, list) and all(isinstance(item, str) for item in result):
        result = "\n".join(result)
    return as_text(result) or "(empty)"
