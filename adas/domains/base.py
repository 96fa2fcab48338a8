"""What the search needs to know about a kind of task."""

import json
import random
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel

from adas.domains.scorers import as_score, fingerprint
from adas.domains.task_files import Row, TaskReader
from adas.projects import read_project
from adas.records.base import digest
from adas.records.outcomes import Outcome
from adas.records.tasks import Score, Task, Tasks, as_text
from adas.sandbox.program import Program, Runner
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


def answer_fields(
    description: str, form: dict[str, Any] | None = None
) -> dict[str, dict[str, Any]]:
    """Describes the fields that designs keep their answers in. `form` is their JSON schema."""
    schema = {"description": description, **(form or {})} | {"description": description}
    return dict.fromkeys(("answer", "final_answer", "refined_answer"), schema)


class AskJudge(Protocol):
    def __call__(self, prompt: str, shape: type[M], /) -> M: ...


@dataclass(frozen=True)
class Services:
    """What scoring may use: the sandbox, and the judge's model under the run's budget."""

    run: Runner
    ask_judge: AskJudge
    small_agents: bool = False  # their model follows a format only where a schema enforces it


class Domain:
    """Subclass this with a `description`, `load` and `score`. The rest has defaults."""

    description: str = ""
    """What the tasks are, for the meta agent."""
    instructions: str = ""
    """Told to every agent, such as how to hand in files."""
    fields: dict[str, dict[str, Any]] = {}
    """JSON schemas for agents' fields, by name: {"answer": {"description": "One letter."}}."""
    seeds: Sequence[str] = CLASSIC_SEEDS
    valid_size: int = 128
    test_size: int = 800
    train_size: int = 2000
    """The most training tasks that are kept by default. The journal holds them all."""
    builds_projects: bool = False
    """Whether answers are files, which the judge reads and no vote can compare."""
    helpers: type | None = None
    """A class named Helpers, alone in its module, whose members designs get on `self`."""
    grader_version: int = 2
    """Raised whenever a built-in domain would score some answer differently."""

    def __init__(self, settings: Settings, services: Services):
        self.settings, self.services = settings, services

    # Tasks

    def load(self) -> Sequence[Task]:
        """Every task. One without an id is named after its position."""
        raise NotImplementedError

    def read_task(self, row: Row) -> Task:
        """A task from one of the user's records, in a file or given in Python."""
        reader = self.task_reader
        return reader.coding_task(row) if self.builds_projects else reader.scored_task(row)

    @property
    def task_reader(self) -> TaskReader:
        return TaskReader(self.settings)

    def order(self, tasks: list[Task]) -> list[Task]:
        """The split takes validation tasks from the front, and training tasks from the back."""
        return random.Random(self.settings.shuffle_seed).sample(tasks, len(tasks))

    def split_group(self, task: Task) -> str:
        """Tasks of one group are never drawn into two sets. `order` should keep them together."""
        return ""

    def answer_schema(self, tasks: Sequence[Task]) -> dict[str, Any]:
        """What all of the data shows about the form of an answer. `use_tasks` gets it back."""
        return {}

    def use_tasks(self, tasks: Tasks) -> None:
        """Called with a run's tasks, new or recorded, before any design runs."""

    def other_tasks(self, tasks: Tasks, harder: bool) -> Tasks | None:
        """Harder or easier tasks, for a new run whose starting designs all score 100% or 0%."""
        return None

    # What agents and the meta agent are told

    @property
    def agent_instructions(self) -> str:
        """The user's description of the tasks, and then the domain's instructions."""
        goal = self.settings.description if self.settings.conditions >= 2 else ""
        return "\n\n".join(filter(None, [goal, self.instructions]))

    def starting_designs(self, tasks: Tasks) -> list[str]:
        """A domain that chose its own designs in place of the classic ones keeps just those."""
        has_examples = set(self.seeds) >= set(CLASSIC_SEEDS) and self.solved_examples(tasks.train)
        return list(dict.fromkeys([*self.seeds, *(["few_shot"] if has_examples else [])]))

    def right_answer(self, task: Task) -> Any:
        """One answer that earns full marks, or None if the task doesn't give one."""
        return task.targets

    def solved_examples(self, train: Sequence[Task]) -> list[dict[str, Any]]:
        """What `self.similar_examples` chooses from."""
        pairs = ((task.inputs, self.right_answer(task)) for task in train)
        return [
            {"inputs": inputs, "targets": right} for inputs, right in pairs if right is not None
        ]

    def right_answer_text(self, task: Task, failed_cases: Collection[str] = ()) -> str:
        """The right answer as text. It is asked for training tasks only."""
        right = self.right_answer(task)
        return "" if right is None else as_text(right)

    # Scoring

    def score(self, task: Task, answer: Any) -> Any:
        """A number from 0 to 1, a pair of that and feedback, or a Score. It may be async.

        `answer` is any JSON value. Feedback reaches the meta agent.
        """
        raise NotImplementedError

    def score_outcome(self, task: Task, outcome: Outcome) -> Score | float:
        """A domain that scores the workspace as well as the answer overrides this."""
        return as_score(self.score(task, outcome.answer))

    def run_program(
        self, files: Any, command: str = "python main.py", stdin: str = "", timeout: float = 10
    ) -> dict[str, Any]:
        """Run a command in the sandbox, in a new folder with these files (path to text)."""
        program = Program(read_project(files), shlex.split(command), stdin, timeout)
        result = self.services.run(program)
        stopped = f"\nThe program {result.stopped}." if result.stopped else ""
        return {
            "ok": result.exit_code == 0 and not stopped,
            "exit_code": result.exit_code,
            "stdout": result.stdout,
            "stderr": result.stderr + stopped,
        }

    @cached_property
    def scorer_id(self) -> str:
        """Changes when an answer that is kept might now get another score."""
        return digest(self.grader_version, self.scoring_rules())

    def scoring_rules(self) -> object:
        """The settings and the user's code that scores depend on, as JSON."""
        return fingerprint(type(self).score, type(self).score_outcome, owner=type(self))

    def unreadable(self, answer: Any) -> str:
        """Why this can't be read as an answer, so that the agent is asked again. Else empty."""
        return ""

    def ballot(self, answer: Any) -> str:
        """Answers with the same ballot count together in a majority vote."""
        return json.dumps(answer, sort_keys=True, ensure_ascii=False).casefold()

    def figures(self, tasks: Sequence[Task], answers: Sequence[Any]) -> dict[str, Any]:
        """Measures beyond the mean score, for one answer to each task (None after a fault)."""
        return {}
