"""Domains whose answers a metric reads and scores."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from adas.domains.base import Domain, Services, answer_fields
from adas.domains.metrics.base import Metric
from adas.domains.metrics.text import accepted
from adas.domains.task_files import Row
from adas.records.tasks import Score, Task, Tasks
from adas.settings import Settings
from adas.templates import render


class ShortAnswers(Domain):
    prompt: str
    """The description is prompts/domains/PROMPT.md, and the answer's is PROMPT_answer.md."""

    def __init__(self, settings: Settings, services: Services, metric: Metric):
        super().__init__(settings, services)
        self.metric = metric
        self._describe()

    def read_task(self, row: Row) -> Task:
        task = self.task_reader.task(row, needs_target=True)
        if task.targets == []:
            raise row.error("the targets are an empty list. Give at least one accepted answer.")
        return task.model_copy(update={"targets": self.metric.checked(row, task.targets)})

    def order(self, tasks: list[Task]) -> list[Task]:
        """Spreads each stratum evenly, so that any stretch of the order has its fair share."""
        shuffled = super().order(tasks)
        strata = [self.metric.stratum(accepted(task.targets)) for task in shuffled]
        sizes, seen, places = Counter(strata), Counter[str](), []
        first = {stratum: place for place, stratum in enumerate(sizes)}
        for stratum in strata:
            offset = (first[stratum] + 0.5) / len(sizes)  # keeps rare strata from bunching
            places.append((seen[stratum] + offset) / sizes[stratum])
            seen[stratum] += 1
        return [shuffled[index] for index in sorted(range(len(tasks)), key=places.__getitem__)]

    def answer_schema(self, tasks: Sequence[Task]) -> dict[str, Any]:
        return self.metric.infer_schema([each for task in tasks for each in accepted(task.targets)])

    def use_tasks(self, tasks: Tasks) -> None:
        self.metric.schema = tasks.answer_schema
        self._describe()

    def right_answer(self, task: Task) -> Any:
        return accepted(task.targets)[0]

    def score(self, task: Task, answer: Any) -> Score:
        return self.metric.score(answer, accepted(task.targets))

    def scoring_rules(self) -> object:
        return [super().scoring_rules(), *self.metric.rules()]

    def unreadable(self, answer: Any) -> str:
        return self.metric.unreadable(answer)

    def ballot(self, answer: Any) -> str:
        return self.metric.ballot(answer)

    def figures(self, tasks: Sequence[Task], answers: Sequence[Any]) -> dict[str, Any]:
        return self.metric.figures(answers, [accepted(task.targets) for task in tasks])

    def _describe(self) -> None:
        values = {"settings": self.settings, "schema": self.metric.schema}
        self.description = render(f"domains/{self.prompt}", **values)
        form = self.metric.answer_form(self.services.small_agents)
        self.fields = answer_fields(render(f"domains/{self.prompt}_answer", **values), form)
