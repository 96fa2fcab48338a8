"""What the search needs to know about a kind of task."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel

from adas.records.outcomes import Outcome
from adas.records.tasks import Score, Task
from adas.sandbox.program import Runner
from adas.settings import Settings

M = TypeVar("M", bound=BaseModel)
CLASSIC_SEEDS = (
    "cot",
    "self_consistency",
    "self_refine",
    "debate",
    "step_back",
    "quality_diversity",
    "role_assignment",
)


class AskJudge(Protocol):
    def __call__(self, prompt: str, shape: type[M], /) -> M: ...


@dataclass(frozen=True)
class Services:
    """What scoring may use: the sandbox, and the judge's model under the run's budget."""

    run: Runner
    ask_judge: AskJudge
    small_agents: bool = False  # their model keeps to no format that a schema doesn't enforce


class Domain:
    """Subclass this with a `description`, `load` and `score`. The rest has defaults."""

    description: str = ""
    """What the tasks are, for the meta agent."""
    instructions: str = ""
    """Told to every agent, such as how to hand in files."""
    fields: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    """JSON schemas for agents' fields, by name: {"answer": {"description": "One letter."}}."""
    seeds: Sequence[str] = CLASSIC_SEEDS
    valid_size: int = 128
    test_size: int = 800
    builds_projects: bool = False
    """Whether answers are files, which the judge reads and no vote can compare."""
    helpers: type | None = None
    """A class named Helpers, alone in its module, whose members designs get on `self`."""

    def __init__(self, settings: Settings, services: Services):
        self.settings, self.services = settings, services

    def load(self) -> Sequence[Task]:
        """Every task. One without an id is named after its position."""
        raise NotImplementedError

    def score(self, task: Task, answer: Any) -> Score | float:
        """From 0 to 1. `answer` is any JSON value. Feedback reaches the meta agent."""
        raise NotImplementedError

    def grade(self, task: Task, outcome: Outcome) -> Score | float:
        """A domain that scores the workspace as well as the answer overrides this."""
        return self.score(task, outcome.answer)

    def order(self, tasks: list[Task]) -> list[Task]:
        """The split takes validation tasks from the front; the first is the smoke task."""
        return random.Random(self.settings.shuffle_seed).sample(tasks, len(tasks))

    def ballot(self, answer: Any) -> str:
        """Answers with the same ballot count together in a majority vote."""
        return json.dumps(answer, sort_keys=True, ensure_ascii=False).casefold()
