"""Reading comprehension with counting, sorting and arithmetic: DROP."""

from adas.domains.base import Services
from adas.domains.metrics.f1 import DropF1
from adas.domains.metrics.text import spell
from adas.domains.short_answers import ShortAnswers
from adas.domains.task_files import Row, data_path
from adas.records.tasks import Task
from adas.settings import Settings

SOURCE = (
    "DROP is published in this form at "
    "https://openaipublic.blob.core.windows.net/simple-evals/drop_v0_dev.jsonl.gz."
)
PASSAGE = ("context", "inputs")


class Drop(ShortAnswers):
    prompt = "drop"

    def __init__(self, settings: Settings, services: Services):
        super().__init__(settings, services, DropF1())

    def load(self) -> list[Task]:
        return self.task_reader.from_file(data_path(self.settings, SOURCE), self.read_task, PASSAGE)

    def read_task(self, row: Row) -> Task:
        given = self.task_reader.target(row, "ref_text", "targets")
        answers = map(spell, given) if isinstance(given, list) else spell(given).split("|")
        if not (targets := [answer.strip() for answer in answers if answer.strip()]):
            raise row.error("no accepted answer. Fill one in, or remove the record.")
        return row.task(inputs=self.task_reader.inputs(row, *PASSAGE), targets=targets)
