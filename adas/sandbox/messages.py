"""What passes between a design's process and the parent. All that a design sends is untrusted."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NotRequired

from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from adas.records.base import Record
from adas.records.outcomes import Fault, Step
from adas.replies import MAX_ATTEMPTS, storable

Storable = AfterValidator(storable)


@dataclass(frozen=True)
class Job:
    """All that enters the sandbox for one trial."""

    code: str
    task: str
    seed: int
    timeout: float
    max_calls: int
    tools: dict[str, str]  # each one's description, by name
    helpers: str  # the source of the domain's Helpers class
    fields: dict[str, dict[str, Any]]  # JSON schemas, by name
    system: str
    correction: str
    watch: bool = False  # for a stand-in run: see runtime/watch.py
    conditions: int = 2
    checks_answer: bool = False  # whether the domain may find an answer unreadable
    unlisted_tools: list[str] = field(default_factory=list)  # methods that self.tools leaves out
    see_workspace: list[str] = field(default_factory=list)  # tools that wait for its changes
    run_programs: list[str] = field(default_factory=list)  # the names of tools that run programs
    wording: dict[str, str] = field(default_factory=dict)  # fixed messages to agents, by name
    # What replaces `system` and `fields` for an agent that has "tools", tools that run
    # "programs", or a "workspace" that it can change.
    for_loops: dict[str, dict[str, Any]] = field(default_factory=dict)
    history_chars: int = 160_000  # a tool loop's steps are shortened past this size


class _Function(TypedDict):
    name: str
    arguments: str


class _ToolCall(TypedDict):
    id: str
    type: Literal["function"]
    function: _Function


class _Message(TypedDict):
    """Only text, so a design can't have the model's server fetch an address."""

    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: NotRequired[list[_ToolCall]]
    tool_call_id: NotRequired[str]


class Ask(Record):
    step: int
    place: str = Field("", max_length=40)  # stands for the step in the journal's keys
    agent: str = ""
    turn: int = 0
    attempt: int = Field(ge=0, lt=MAX_ATTEMPTS)
    messages: list[_Message] = Field(min_length=2)
    shape: Annotated[dict[str, Any], Storable]
    temperature: float = Field(ge=0, le=2)
    model: str = ""
    tools: list[str] = []
    must_answer: bool = False  # with its fields, and not with a tool call

    @property
    def system(self) -> str:
        return self.messages[0]["content"]

    @property
    def prompt(self) -> str:
        return self.messages[1]["content"]


class Use(Record):
    step: int
    place: str = Field("", max_length=40)
    tool: str
    workspace: int = 0
    args: Annotated[list[Any], Storable] = []
    keywords: Annotated[dict[str, Any], Storable]
    by_agent: bool = False

    @property
    def arguments(self) -> dict[str, Any]:
        """For Toolbox.use."""
        return self.model_dump(exclude={"place"})


class Ending(Record):
    answer: Annotated[Any, Storable] = None
    workspace: int = 0  # the one that is handed in
    fault: Fault | None = None
    loop_fault: Fault | None = None  # what ended a tool loop early, which may explain no answer


class FromDesign(Record):
    step: Step | None = None
    ask: Ask | None = None
    use: Use | None = None
    read: Ending | None = None  # a question: can the domain read this answer?
    done: Ending | None = None
