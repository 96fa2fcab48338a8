"""Reading comprehension with counting, sorting and arithmetic: DROP."""

from typing import Any

from adas.domains.base import Domain
from adas.domains.metrics import accepted, answer_fields, f1_ballot, score_f1, spell
from adas.domains.task_files import Row, data_path, read_records
from adas.records.tasks import Score, Task
from adas.templates import render

SOURCE = (
    "DROP is published in this form at "
    "https://openaipublic.blob.core.windows.net/simple-evals/drop_v0_dev.jsonl.gz."
)
PASSAGE = ("context", "inputs")


class Drop(Domain):
    description = render("domains/drop")
    fields = answer_fields("domains/drop_answer")

    def load(self) -> list[Task]:
        return [_task(row) for row in read_records(data_path(self.settings, SOURCE), PASSAGE)]

    def score(self, task: Task, answer: Any) -> Score:
        return score_f1(answer, task.targets)

    def right_answer(self, task: Task) -> Any:
        return accepted(task.targets)[0]

    def ballot(self, answer: Any) -> str:
        return f1_ballot(answer)


def _task(row: Row) -> Task:
    given = row.need("ref_text", "targets")
    answers = map(spell, given) if isinstance(given, list) else spell(given).split("|")
    if not (targets := [answer.strip() for answer in answers if answer.strip()]):
        raise row.error("no accepted answer. Fill one in, or remove the record.")
    return row.task(inputs=row.text(*PASSAGE), targets=targets)
