"""What happened when a design ran."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from adas.records.base import Line, Record

# By path: a file's new text, None if it is deleted, or {"base64": ..., "executable": ...}.
Changes = dict[str, str | dict[str, Any] | None]


class Step(Record):
    """One node of a design's data flow. Steps count from 1 in program order; 0 is the task."""

    id: int = Field(ge=1)
    kind: Literal["call", "tool", "answer"]
    name: str = ""  # of the agent or the tool
    agent_id: int = 0
    role: str = ""
    model: str = ""  # that the design asked for
    fields: list[str] = []
    tools: list[str] = []  # that the agent was given, which make the step a loop
    max_steps: int = Field(0, ge=0)
    used: list[str] = []  # the tools that the loop called, in order
    instruction: str = ""
    lines: list[int] = []  # the design's call stack, from `forward` inward
    sources: list[int] = []  # steps whose output is among the inputs
    after: list[int] = []  # steps whose output the code first read since the previous step
    computed: bool = False  # an input was built by code, perhaps from anything read so far
    empty: list[str] = []  # inputs that were blank or None


class Fault(Record):
    """Why a design's run gave no answer. It is the design's own doing, never the machine's."""

    kind: Literal["error", "limit", "cut_off", "no_answer"]
    message: str
    line: int = 0  # of the design
    certain: bool = False  # no reply could have avoided it

    def __str__(self) -> str:
        return self.message


def _from_text(fault: Any) -> Any:
    """Format 1 stored a fault as its message alone, and no fault as empty text."""
    if not isinstance(fault, str):
        return fault
    kinds = {"CutOff": "cut_off", "CallLimit": "limit", "Stopped": "limit"}
    kinds["The design returned no answer, or an empty one."] = "no_answer"
    return (
        {"kind": kinds.get(fault.partition(":")[0], "error"), "message": fault} if fault else None
    )


class Outcome(Record):
    """What came of running a design once."""

    answer: Any = None
    changes: Changes = {}  # to the workspace that is handed in
    fault: Annotated[Fault | None, BeforeValidator(_from_text)] = None
    steps: list[Step] = []


class ToolCall(Line):
    step: int
    tool: str
    arguments: dict[str, Any]
    result: Any
    workspace: int = 0  # the first, or the step that made a fork
    changes: Changes = {}  # that it made there
    started: float
    seconds: float
