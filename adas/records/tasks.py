"""Tasks, and the score of one answer."""

from typing import Any

from pydantic import ConfigDict, Field

from adas.records.base import Line, Record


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
    inputs: str = Field(min_length=1)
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
    meta: dict[str, Any] = {}


class Score(Record):
    """How good one answer is. The value is None where only the judge can say."""

    value: float | None = Field(ge=0, le=1)
    feedback: str = ""
    kind: str = ""  # alike for failures of one kind
    cases: dict[str, float] = {}  # the score of each case or field


class Tasks(Line):
    valid: list[Task]
    test: list[Task]
    train: list[Task] = []
