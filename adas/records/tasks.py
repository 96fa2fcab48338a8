"""Tasks, and the score of one answer."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from adas.records.base import Line, Record


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def under_headings(inputs: Any) -> Any:
    """Several named inputs as one text, each under its name."""
    if not isinstance(inputs, Mapping):
        return inputs
    return "\n\n".join(f"## {name}\n{as_text(value)}" for name, value in inputs.items())


class Case(Record):
    """One run of a built program, and what it must print."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    name: str = ""
    args: list[str] = []
    stdin: str = ""
    files: dict[str, str] = {}
    stdout: str
    exit_code: int = 0


class Task(Record):
    """A design sees `inputs`, and the files that its workspace starts with."""

    id: str = ""
    inputs: Annotated[str, Field(min_length=1), BeforeValidator(under_headings)]
    targets: Any = None
    command: list[str] = Field(["python", "main.py"], min_length=1)
    files: dict[str, str] = {}
    cases: list[Case] = []
    tests: dict[str, str] = {}
    size: str = ""
    start: dict[str, str] = {}
    repo: str = ""
    commit: str = ""  # with a `repo` and no commit, the files as they are now
    requirements: list[str] = []
    meta: dict[str, Any] = {}  # the record's other keys, for scorers

    @property
    def has_start(self) -> bool:
        return bool(self.start or self.repo)

    @property
    def has_tests(self) -> bool:
        return bool(self.cases or self.tests or "test_command" in self.meta)


class Score(Record):
    """How good one answer is. The value is None where only the judge can say."""

    value: float | None = Field(ge=0, le=1)
    feedback: str = ""
    kind: str = ""  # alike for failures of one kind
    cases: dict[str, float] = {}  # the score of each case or field
    problems: dict[str, str] = {}  # of each failed case, for the user alone


class Tasks(Line):
    """Validation tasks rank designs, test tasks give the verdict, training tasks are studied."""

    valid: list[Task]
    test: list[Task]
    train: list[Task] = []
    answer_schema: dict[str, Any] = {}  # the labels or the shape, drawn from all of the data
    swaps: dict[str, str] = {}  # by id: the task that took each one's place after the draw
