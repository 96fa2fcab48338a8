"""LLMAgentBase. The meta agent reads its docstrings.

Standard library only: it runs in the sandbox and in exported files.
"""

from collections.abc import Iterator
from typing import Any

from adas.runtime.conversation import Conversation
from adas.runtime.flow import Info, Inputs, PendingField
from adas.runtime.prompting import first_messages, reply_format


class LLMAgentBase:
    """An agent: a role, and the fields that each of its replies must have.

    `output_fields` is a list of names, which may hold any JSON value, or a dict from name to
    type, such as {"steps": list[str], "done": bool}; pydantic models work too.
    `system` replaces the role with a system prompt that is sent word for word.
    With `tools`, such as [self.calculator] or [self.workspace], each call is a loop: the agent
    uses them for up to `max_steps` model calls, remembers what they gave, and then gives its
    fields. At the limit it hands in what it has. Your own functions can't be tools.
    """

    _session: Any  # each run of a design has a subclass that sets it

    def __init__(
        self,
        output_fields: list[str] | dict[str, Any],
        agent_name: str,
        role: str = "helpful assistant",
        model: str | None = None,
        temperature: float = 0.5,
        *,
        system: str = "",
        tools: Any = (),
        max_steps: int = 20,
    ):
        named = isinstance(output_fields, list | tuple | dict)
        if not named or not all(isinstance(field, str) for field in output_fields):
            raise TypeError("output_fields must be a list of names or a dict from name to type")
        if not isinstance(temperature, int | float) or not 0 <= temperature <= 2:
            raise ValueError("temperature must be a number from 0 to 2")
        if not isinstance(max_steps, int) or max_steps < 1:
            raise ValueError("max_steps must be a whole number, at least 1")
        self.output_fields, self.agent_name, self.role = output_fields, agent_name, role
        self.model, self.temperature, self._system = model, temperature, system
        self._tools, self._max_steps = tools, max_steps
        self.id = self._session.next_agent_id()

    def __repr__(self) -> str:
        return f"{self.agent_name} {self.id}"

    def query(
        self, input_infos: list[Any], instruction: str, iteration_idx: int = -1
    ) -> list[Info]:
        """Ask the agent; `agent(...)` is the same. Gives one Info for each field, in order.

        The agent sees the inputs and the instruction, and nothing of its earlier calls. Inputs may
        be Infos, strings, numbers or nested lists. Calls that don't depend on each other overlap.
        """
        if not self.output_fields and not self._tools:
            return []
        session, inputs = self._session, Inputs(self._session.flow)
        loop = session.loop(session, self._tools) if self._tools else None
        infos = list(as_infos(input_infos))
        sections = [(heading(info, repr(self)), inputs.take(info)) for info in infos]
        if instruction != "" or not self._system:
            sections.append(("Instruction", inputs.take(instruction)))
            infos.append(Info("instruction", "", instruction))
        role, system = str(self.role), inputs.take(self._system) if self._system else lambda: ""
        schema, accept = reply_format(self.output_fields, (loop or session).job)
        typed = isinstance(self.output_fields, dict)
        model = self.model if isinstance(self.model, str) else ""
        step = session.add_step(
            "call",
            inputs,
            name=str(self.agent_name),
            agent_id=self.id,
            role=role,
            model=model,
            fields=list(self.output_fields),
            instruction=instruction[:1000] if isinstance(instruction, str) else "",
            empty=_blanks(infos),
            **(loop.step_details(self._max_steps) if loop else {}),
        )
        request = {"step": step.number, "place": step.place, "agent": repr(self), "model": model}
        request |= {"shape": schema, "temperature": self.temperature}
        talk = Conversation(session.host, (loop or session).job, request, accept)
        session.conversations[step.number] = talk

        def begin() -> None:
            texts = [(title, content()) for title, content in sections]
            talk.messages = first_messages(talk.job, role, system(), texts, schema, typed)

        def call() -> dict[str, Any]:
            begin()
            return talk.get_fields()

        reply = session.calls.submit(loop.work(talk, step, begin) if loop else call)
        pending = {f: PendingField(session.flow, step.number, reply, f) for f in self.output_fields}
        return [Info(f, repr(self), pending[f], iteration_idx) for f in self.output_fields]

    __call__ = query


def heading(info: Info, reader: str) -> str:
    if info.name == "task":
        return "Task"
    numbered = isinstance(info.iteration_idx, int) and info.iteration_idx >= 0
    title = f"{info.name} #{info.iteration_idx + 1}" if numbered else str(info.name)
    author = f"{info.author} (yourself)" if str(info.author) == reader else info.author
    return f"{title}, by {author}" if author else title


def as_infos(value: Any) -> Iterator[Info]:
    if isinstance(value, list | tuple | Iterator):
        for item in value:
            yield from as_infos(item)
    else:
        yield value if isinstance(value, Info) else Info("Input", "", value)


def _blanks(infos: list[Info]) -> list[str]:
    given = (info for info in infos if isinstance(info._value, str | list | dict | None))
    return [str(info.name) for info in given if not info._value or not str(info._value).strip()]
