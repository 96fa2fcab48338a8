"""The user's own questions, scored by the metric that they choose."""

import json
from typing import Any

from pydantic import BaseModel, Field

from adas.domains import metrics
from adas.domains.base import Domain, Services
from adas.domains.task_files import Row, as_text, data_path, read_records
from adas.records.tasks import Score, Task
from adas.settings import Settings
from adas.templates import render

HINT = "Give a JSONL, JSON, CSV or TSV file with the columns `inputs` and `targets`."
SCORERS = {"exact": metrics.score_exact, "numeric": metrics.score_number, "f1": metrics.score_f1}
BALLOTS = {"numeric": metrics.number_ballot, "f1": metrics.f1_ballot}


class Mark(BaseModel):
    reason: str
    score: float = Field(ge=0, le=1)


class Qa(Domain):
    def __init__(self, settings: Settings, services: Services):
        super().__init__(settings, services)
        self._input_column = "".join(settings.input_column) or "inputs"
        self.description = render("domains/qa", settings=settings)
        digits = settings.metric == "numeric" and services.small_agents
        self.fields = metrics.answer_fields("domains/qa_answer", digits, metric=settings.metric)

    def load(self) -> list[Task]:
        path = data_path(self.settings, HINT)
        return [self._task(row) for row in read_records(path, [self._input_column])]

    def score(self, task: Task, answer: Any) -> Score:
        if self.settings.metric != "judge":
            return SCORERS[self.settings.metric](answer, task.targets)
        if answer is None or not metrics.spell(answer).strip():
            return Score(value=0, feedback="The answer is empty.")
        references = [] if task.targets is None else metrics.accepted(task.targets)
        prompt = render(
            "domains/qa_judge",
            rubric=self.settings.rubric,
            task=_quote(task.inputs),
            references=[_quote(reference) for reference in references],
            answer=_quote(answer),
        )
        mark = self.services.ask_judge(prompt, Mark)
        return Score(value=mark.score, feedback=mark.reason)

    def right_answer(self, task: Task) -> Any:
        return metrics.accepted(task.targets)[0]

    def ballot(self, answer: Any) -> str:
        return BALLOTS.get(self.settings.metric, metrics.text_ballot)(answer)

    def _task(self, row: Row) -> Task:
        settings = self.settings
        inputs = row.need(self._input_column, cure="Fill it in, or set --input_column.")
        column = settings.target_column or "targets"
        if settings.metric == "judge" and settings.rubric and not settings.target_column:
            return row.task(inputs=as_text(inputs), targets=row.get(column))
        targets = row.need(column, cure="Fill it in, or set --target_column.")
        if targets == []:
            raise row.error(f"`{column}` is an empty list. Give at least one accepted answer.")
        if settings.metric == "numeric":
            targets = [metrics.checked_number(row, each) for each in metrics.accepted(targets)]
        return row.task(inputs=as_text(inputs), targets=targets)


def _quote(value: Any) -> str:
    """One line of JSON, so that nothing in it can pass for a part of the judge's prompt."""
    return json.dumps(value, ensure_ascii=False)
