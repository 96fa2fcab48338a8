"""The domain of a search that was given a scoring function through the Python API."""

from collections.abc import Callable
from typing import Any, NoReturn

from adas.domains.base import Domain, Services
from adas.errors import InputError
from adas.records.tasks import Score, Task
from adas.settings import Settings

Scorer = Callable[[Task, Any], Score | float]


class FromPython(Domain):
    """As it stands it can run designs, but not score them: no file holds the function."""

    name = "python"

    def __init__(self, settings: Settings, services: Services):
        super().__init__(settings, services)
        self.description = settings.description

    @classmethod
    def scored_by(cls, scorer: Scorer) -> type[Domain]:
        return type(cls.__name__, (cls,), {"score": staticmethod(scorer)})

    def load(self) -> NoReturn:
        raise InputError("A scoring function needs tasks. Pass both.")

    def score(self, task: Task, answer: Any) -> NoReturn:
        raise InputError("This run is scored by a Python function. Pass it again as `score`.")
