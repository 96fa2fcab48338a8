"""Grid puzzles: infer a rule from a few examples, and apply it to a test grid."""

import json
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from adas.domains.arc_helpers import Helpers
from adas.domains.base import Domain, answer_fields
from adas.domains.metrics.text import text_ballot
from adas.domains.task_files import Row, data_path
from adas.records.tasks import Score, Task
from adas.store.files import explain
from adas.templates import render

SOURCE = "ARC is published at https://github.com/fchollet/ARC-AGI; give a folder under data/."
Colour = Annotated[int, Field(ge=0, le=9)]
GridRow = Annotated[list[Colour], Field(min_length=1, max_length=30)]
Grid = Annotated[list[GridRow], Field(min_length=1, max_length=30)]
GRID: TypeAdapter[list[list[int]]] = TypeAdapter(Grid)


class Pair(BaseModel):
    input: Grid
    output: Grid


class Puzzle(BaseModel):
    train: list[Pair] = Field(min_length=1)
    test: list[Pair] = Field(min_length=1)


class Arc(Domain):
    description = render("domains/arc")
    fields = answer_fields(render("domains/arc_answer")) | {
        "code": {"type": "string", "description": render("domains/arc_code")}
    }
    seeds = ("arc_cot", "arc_self_consistency", "arc_self_refine", "arc_debate", "arc_diversity")
    valid_size = 20
    test_size = 60
    helpers = Helpers

    def load(self) -> list[Task]:
        names = []

        def read(row: Row) -> Task:
            task = _task(row)
            names.append(row.path.stem)
            return task

        tasks = self.task_reader.from_file(data_path(self.settings, SOURCE), read, ["train"])
        if len(set(names)) < len(tasks):
            return tasks
        # With one puzzle to a file, each is known by its file's name.
        return [task.model_copy(update={"id": n}) for task, n in zip(tasks, names, strict=True)]

    def score(self, task: Task, answer: Any) -> Score:
        if (grid := read_grid(answer)) is None:
            feedback = f"The answer is not a grid: {str(answer)[:300]}"
            return Score(value=0, feedback=feedback, kind="unreadable")
        if grid == task.targets:
            return Score(value=1)
        if list(map(len, grid)) != list(map(len, task.targets)):
            return Score(value=0, feedback="The grid has the wrong size.", kind="wrong size")
        feedback = "The grid has the right size, but some cells are wrong."
        return Score(value=0, feedback=feedback, kind="wrong cells")

    def unreadable(self, answer: Any) -> str:
        return "" if read_grid(answer) else "The answer must be a list of rows of digits."

    def ballot(self, answer: Any) -> str:
        grid = read_grid(answer)
        return json.dumps(grid) if grid else text_ballot(answer)


def read_grid(answer: Any) -> list[list[int]] | None:
    """A list of rows, or text that holds exactly one."""
    if isinstance(answer, dict):
        answer = answer.get("answer")
    with suppress(ValidationError):
        if isinstance(answer, str):
            return GRID.validate_json(answer[answer.find("[") : answer.rfind("]") + 1])
        return GRID.validate_python(answer)
    return None


def _task(row: Row) -> Task:
    try:
        puzzle = Puzzle.model_validate({name: row.get(name) for name in ("train", "test")})
    except ValidationError as error:
        raise row.error(f"this is not an ARC puzzle ({explain(error)}).") from error
    test = puzzle.test[0]  # as in the ADAS paper; a few puzzles have more
    inputs = render("domains/arc_task", examples=puzzle.train, test_input=test.input)
    return row.task(inputs=inputs, targets=test.output)
