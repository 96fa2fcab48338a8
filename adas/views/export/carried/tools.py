"""The design's tools. They are made at the first run, so importing this file runs none."""

import sys
import threading
import types
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from adas.tools.tool import Context, Tool


class Tools:
    def __init__(self, make: Callable[[], list[Tool]], run: Any = None):
        self._make, self._lock, self.run = cache(make), threading.Lock(), run

    @property
    def by_name(self) -> dict[str, Tool]:
        with self._lock:
            return {tool.name: tool for tool in self._make()}

    def bound_to(self, task: str) -> dict[str, Callable[..., Any]]:
        context = Context(task, self.run)
        return {name: partial(tool.call, context=context) for name, tool in self.by_name.items()}


@cache
def users_module(source: str, place: str, imports_beside: bool = False) -> types.ModuleType:
    """Run the user's tools file. `__file__` is its old path if that exists, or else beside this."""
    here = Path(__file__).resolve().parent
    module = types.ModuleType(f"{__name__}_tools_{abs(hash(source))}")
    stood = (here / place).resolve()
    module.__file__ = str(stood if stood.exists() else here / stood.name)
    if imports_beside and (folder := str(Path(module.__file__).parent)) not in sys.path:
        sys.path.append(folder)
    sys.modules[module.__name__] = module  # dataclasses and pydantic look their types up there
    exec(compile(source, module.__file__, "exec"), vars(module))
    return module
