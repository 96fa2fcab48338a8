"""Search for better LLM agent systems. `__all__` is the Python API; the rest may change."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from adas.api import (
        AdasError,
        Design,
        Domain,
        Evaluation,
        Output,
        Run,
        Score,
        Task,
        evaluate,
        load,
        open_archive,
        run_design,
        run_search,
    )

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


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `adas --help` is instant.
    if name not in __all__:
        raise AttributeError(f"module 'adas' has no attribute {name!r}")
    return getattr(importlib.import_module("adas.api"), name)
