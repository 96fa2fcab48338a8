"""Agents, for a design that has no tool loop and no workspace. Their calls overlap."""

import itertools
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from string import Template
from types import SimpleNamespace
from typing import Any

from adas.errors import BadReply, PromptTooLong
from adas.replies import ask_until_valid
from adas.runtime.agent import as_infos, heading
from adas.runtime.conversation import MAX_REASKS, Reply
from adas.runtime.flow import Flow, Info, PendingField, plain
from adas.runtime.limits import CallLimit
from adas.runtime.prompting import first_messages, reply_format


class LLMAgentBase:
    _session: Any  # each run has a subclass that sets it

    def __init__(
        self,
        output_fields: Any,
        agent_name: str,
        role: str = "helpful assistant",
        model: str | None = None,
        temperature: float = 0.5,
        *,
        system: str = "",
    ):
        self.output_fields, self.agent_name, self.role = output_fields, agent_name, role
        self.model, self.temperature, self._system = model, temperature, system
        self.id = self._session.next_agent_id()

    def __repr__(self) -> str:
        return f"{self.agent_name} {self.id}"

    def query(self, input_infos: Any, instruction: str, iteration_idx: int = -1) -> list[Info]:
        """One Info for each field, at once. Reading its `content` waits for the model."""
        session, fields, role = self._session, self.output_fields, str(self.role)
        if not fields:
            return []
        sections = [(heading(i, repr(self)), session.take(i)) for i in as_infos(input_infos)]
        if instruction != "" or not self._system:
            sections.append(("Instruction", session.take(instruction)))
        system, typed = session.take(self._system or ""), isinstance(fields, dict)
        shape, accept = reply_format(fields, session.job)
        request = {"model": self.model, "shape": shape, "temperature": self.temperature}

        def call() -> Any:
            texts = [(title, content()) for title, content in sections]
            messages = first_messages(session.job, role, system(), texts, shape, typed)
            return session.get_fields(number, request, messages, accept)

        number = session.count("model calls")
        reply = session.calls.submit(call)
        pending = {name: PendingField(session.flow, number, reply, name) for name in fields}
        return [Info(name, repr(self), pending[name], iteration_idx) for name in fields]

    __call__ = query


class BasicSession:
    """One run of the design."""

    def __init__(self, job: dict[str, Any], ask: Callable[[Any], Reply], tools: Any = None):
        self.job, self.ask, self.flow = job, ask, Flow(set())
        self.calls = ThreadPoolExecutor(job["max_calls"])
        self._tools = tools.bound_to(job["task"]) if tools else {}
        self._thread, self._agent_ids = threading.current_thread(), itertools.count(1)
        self._counts: Counter[str] = Counter()
        self._replies: dict[int, tuple[Any, ...]] = {}
        self._lock = threading.Lock()

    def solve(self, load: Callable[[type], Any], unreadable: Any) -> tuple[Any, dict[str, Any]]:
        system = SimpleNamespace(**{name: partial(self._use, name) for name in self._tools})
        with self.calls:
            forward = load(type("LLMAgentBase", (LLMAgentBase,), {"_session": self}))
            answer = self.take(forward(system, Info("task", "User", self.job["task"])))
        return answer(), {}

    def next_agent_id(self) -> int:
        return next(self._agent_ids) if threading.current_thread() is self._thread else 0

    def count(self, what: str) -> int:
        with self._lock:
            self._counts[what] += 1
            if self._counts[what] > self.job["max_calls"]:
                raise CallLimit(f"more than {self.job['max_calls']} {what}")
            return self._counts[what]

    def take(self, value: Any) -> Callable[[], Any]:
        """Gives a function that returns the value as it is now, once any replies in it arrive."""
        if isinstance(value, Info):
            return self.take(value._value)
        if isinstance(value, PendingField) and value not in self.flow.read:
            return lambda: plain(value.peek())
        if isinstance(value, list | tuple | set):
            items = [self.take(item) for item in value]
            return lambda: [item() for item in items]
        if isinstance(value, dict):
            pairs = {str(key): self.take(item) for key, item in value.items()}
            return lambda: {key: item() for key, item in pairs.items()}
        now = plain(value.read() if isinstance(value, PendingField) else value)
        return lambda: now

    def get_fields(self, number: int, request: Any, messages: Any, accept: Any) -> Any:
        replies = []

        def send(messages: Any, attempt: int) -> tuple[str, bool]:
            replies.append(self.ask(request | {"messages": messages}))
            return replies[-1][:2]

        fields: Any = ask_until_valid(send, messages, accept, self.job["correction"])
        said = {"role": "assistant", "content": replies[-1].text}
        self._replies[number] = fields, request, [*messages, said], accept
        return fields

    def _use(self, name: str, /, *args: Any, **keywords: Any) -> Any:
        self.count("tool calls")
        return plain(self._tools[name](*self.take([args, keywords])()))


class CheckingSession(BasicSession):
    """Tells the agent that wrote an unreadable answer why it is so, and takes its next."""

    def solve(self, load: Callable[[type], Any], unreadable: Any) -> tuple[Any, dict[str, Any]]:
        answer, changes = super().solve(load, unreadable)
        writers = [
            (number, name)
            for number, (fields, *_) in sorted(self._replies.items())
            for name in fields
            if plain(fields[name]) == answer
        ]
        with suppress(BadReply, PromptTooLong):
            for number, name in writers[-1:] * MAX_REASKS:
                if reason := unreadable(answer):
                    _, request, messages, accept = self._replies[number]
                    told = Template(self.job["unreadable"]).safe_substitute(
                        field=name, reason=reason
                    )
                    messages = [*messages, {"role": "user", "content": told}]
                    answer = plain(self.get_fields(number, request, messages, accept)[name])
        return answer, changes
