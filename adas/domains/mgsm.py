"""Maths problems with a numeric answer: MGSM, GSM8K, SVAMP and MATH."""

from collections import Counter
from itertools import cycle
from pathlib import Path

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
        self._problems: dict[str, int] = {}  # by question; MGSM's files translate line by line

    def load(self) -> list[Task]:
        path = data_path(self.settings, SOURCE)
        lines = Counter[Path]()

        def read(row: Row) -> Task:
            lines[row.path] += 1
            task = self.read_task(row)
            if row.path.match("mgsm_??.tsv"):
                self._problems[task.inputs] = lines[row.path]
            return task

        tasks = self.task_reader.from_file(path, read, QUESTION, [("question", "answer")])
        if len(lines) == 1 or self.settings.conditions < 2:
            self._problems.clear()
        return tasks

    def split_group(self, task: Task) -> str:
        """A problem's translations form one group, so that they all fall in the same set."""
        return str(self._problems.get(task.inputs, ""))

    def order(self, tasks: list[Task]) -> list[Task]:
        """Puts a quarter of the problems first and a quarter last, so that each set gets some."""
        shuffled = super().order(tasks)
        problems = dict.fromkeys(map(self.split_group, shuffled))
        part = dict(zip(problems, cycle((0, 1, 1, 2))))
        return sorted(shuffled, key=lambda task: part[self.split_group(task)])

    def read_task(self, row: Row) -> Task:
        target = self.task_reader.target(row, "answer_number", "answer", "targets")
        targets = self.metric.checked(row, target)
        question = self.task_reader.inputs(row, *QUESTION).strip()
        if row.has("body") and not self.settings.input_column:  # SVAMP keeps the story apart
            question = f"{row.text('body').strip()} {question}"
        return row.task(inputs=question, targets=targets[0] if len(targets) == 1 else targets)
