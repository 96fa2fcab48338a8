"""The domain of a search that was given a scoring function through the Python API."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from adas.domains.base import Domain, Services
from adas.domains.scorers import fingerprint
from adas.errors import InputError
from adas.records.tasks import Task
from adas.settings import Settings

Scorer = Callable[..., Any]


class FromPython(Domain):
    """Without `scored_by` it can run designs but not score them, as no file holds the function."""

    name = "python"
    scorer: Scorer | None = None

    def __init__(self, settings: Settings, services: Services):
        super().__init__(settings, services)
        self.description = settings.description

    @classmethod
    def scored_by(cls, scorer: Scorer) -> type[Domain]:
        return type(cls.__name__, (cls,), {"scorer": staticmethod(scorer)})

    def load(self) -> list[Task]:
        if not self.settings.data_filename:
            raise InputError("A scoring function needs tasks. Pass both.")
        return self.task_reader.from_file(Path(self.settings.data_filename), self.read_task)

    def score(self, task: Task, answer: Any) -> Any:
        if not self.scorer:
            raise InputError("This run is scored by a Python function. Pass it again as `score`.")
        if "run_program" in inspect.signature(self.scorer).parameters:
            return self.scorer(task, answer, run_program=self.run_program)
        return self.scorer(task, answer)

    def scoring_rules(self) -> object:
        return fingerprint(self.scorer)
