"""Maths problems with a numeric answer: MGSM, GSM8K, SVAMP and MATH."""

from adas.domains.base import CLASSIC_SEEDS, Services
from adas.domains.metrics.numeric import Numeric
from adas.domains.short_answers import ShortAnswers
from adas.domains.task_files import Row, data_path
from adas.records.tasks import Task
from adas.settings import Settings

SOURCE = (
    "MGSM is published at https://github.com/google-research/url-nlp/tree/main/mgsm; "
    "GSM8K and SVAMP files work too."
)
QUESTION = ("question", "inputs", "problem")


class Mgsm(ShortAnswers):
    prompt = "mgsm"
    seeds = (*CLASSIC_SEEDS, "react")

    def __init__(self, settings: Settings, services: Services):
        super().__init__(settings, services, Numeric(services.run))

    def load(self) -> list[Task]:
        path = data_path(self.settings, SOURCE)
        return self.reader.from_file(path, self.read_task, QUESTION, [("question", "answer")])

    def read_task(self, row: Row) -> Task:
        target = self.reader.target(row, "answer_number", "answer", "targets")
        targets = self.metric.checked(row, target)
        question = self.reader.inputs(row, *QUESTION).strip()
        if row.has("body") and not self.settings.input_column:  # SVAMP keeps the story apart
            question = f"{row.text('body').strip()} {question}"
        return row.task(inputs=question, targets=targets[0] if len(targets) == 1 else targets)
