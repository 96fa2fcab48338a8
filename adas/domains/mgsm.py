"""Maths word problems with a numeric answer: MGSM, GSM8K and SVAMP."""

from typing import Any

from adas.domains.base import CLASSIC_SEEDS, Domain, Services
from adas.domains.metrics import answer_fields, checked_number, number_ballot, score_number
from adas.domains.task_files import Row, data_path, read_records
from adas.records.tasks import Score, Task
from adas.settings import Settings
from adas.templates import render

SOURCE = (
    "MGSM is published at https://github.com/google-research/url-nlp/tree/main/mgsm; "
    "GSM8K and SVAMP files work too."
)
QUESTION = ("question", "inputs")


class Mgsm(Domain):
    description = render("domains/mgsm")
    seeds = (*CLASSIC_SEEDS, "react")

    def __init__(self, settings: Settings, services: Services):
        super().__init__(settings, services)
        self.fields = answer_fields("domains/mgsm_answer", services.small_agents)

    def load(self) -> list[Task]:
        rows = read_records(data_path(self.settings, SOURCE), QUESTION, ("question", "answer"))
        has_stories = any(row.get("body") for row in rows)  # SVAMP keeps them apart
        return [_task(row, row.text("body") if has_stories else "") for row in rows]

    def score(self, task: Task, answer: Any) -> Score:
        return score_number(answer, task.targets)

    def ballot(self, answer: Any) -> str:
        return number_ballot(answer)


def _task(row: Row, story: str) -> Task:
    target = checked_number(row, row.need("answer_number", "answer", "targets"))
    return row.task(inputs=f"{story.strip()} {row.text(*QUESTION).strip()}".strip(), targets=target)
