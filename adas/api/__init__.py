"""The functions behind both the Python API and the commands."""

from adas.api.archives import open_archive
from adas.api.evaluating import evaluate
from adas.api.loading import load
from adas.api.results import Run
from adas.api.running import Output, run_design
from adas.api.searching import run_search
from adas.domains import Domain
from adas.errors import AdasError
from adas.records.designs import Design
from adas.records.scores import Evaluation
from adas.records.tasks import Score, Task

__all__ = [
    "AdasError",
    "Design",
    "Domain",
    "Evaluation",
    "Output",
    "Run",
    "Score",
    "Task",
    "evaluate",
    "load",
    "open_archive",
    "run_design",
    "run_search",
]
