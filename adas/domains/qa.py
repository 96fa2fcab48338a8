"""The user's own questions, scored by the metric that they choose."""

import json
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, Field

from adas.domains.base import Services
from adas.domains.metrics.base import Exact, Metric
from adas.domains.metrics.f1 import F1
from adas.domains.metrics.labels import Labels
from adas.domains.metrics.numeric import Numeric
from adas.domains.metrics.objects import Objects
from adas.domains.metrics.text import accepted, spell
from adas.domains.short_answers import ShortAnswers
from adas.domains.task_files import Row, data_path
from adas.records.tasks import Score, Task
from adas.settings import Settings
from adas.templates import render

HINT = "Give a JSONL, JSON, CSV, Excel or Parquet file with the columns `inputs` and `targets`."


class Mark(BaseModel):
    reason: str
    score: float = Field(ge=0, le=1)


class Qa(ShortAnswers):
    prompt = "qa"

    def __init__(self, settings: Settings, services: Services):
        metrics: dict[str, Callable[[], Metric]] = {
            "exact": Exact,
            "numeric": lambda: Numeric(services.run),
            "f1": F1,
            "label": Labels,
            "json": lambda: Objects(settings.answer_schema),
            "judge": Metric,  # the judge reads the task too, so `score` asks it
        }
        super().__init__(settings, services, metrics[settings.metric]())

    def load(self) -> list[Task]:
        return self.task_reader.from_file(data_path(self.settings, HINT), self.read_task)

    def read_task(self, row: Row) -> Task:
        needs_no_target = self.settings.metric == "judge" and self.settings.rubric
        return self.task_reader.task(row) if needs_no_target else super().read_task(row)

    def right_answer(self, task: Task) -> Any:
        return super().right_answer(task) if task.targets != [] else None

    def score(self, task: Task, answer: Any) -> Score:
        if self.settings.metric != "judge":
            return super().score(task, answer)
        if answer is None or not spell(answer).strip():
            return Score(value=0, feedback="The answer is empty.", kind="empty")
        references = [] if task.targets is None else accepted(task.targets)
        prompt = render(
            "domains/qa_judge",
            rubric=self.settings.rubric,
            task=_quote(task.inputs),
            references=[_quote(reference) for reference in references],
            answer=_quote(answer),
        )
        mark = self.services.ask_judge(prompt, Mark)
        return Score(value=mark.score, feedback=mark.reason)

    def scoring_rules(self) -> object:
        settings = self.settings
        judge = [settings.rubric, settings.judge_model] if settings.metric == "judge" else []
        return [super().scoring_rules(), settings.metric, *judge]


def _quote(value: Any) -> str:
    """One line of JSON, so that nothing in it can pass for a part of the judge's prompt."""
    return json.dumps(value, ensure_ascii=False)
