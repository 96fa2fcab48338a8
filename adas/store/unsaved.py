"""A journal that counts what is spent and writes nothing, for a long-running process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from adas.records.calls import Call
from adas.store.journal import Journal, L


class UnsavedJournal(Journal):
    def __init__(self) -> None:
        super().__init__(Path(os.devnull))
        self._kept: dict[str, dict[tuple[type, str], Any]] = {}  # by scope

    @contextmanager
    def keeping(self, scope: str) -> Iterator[None]:
        """Hold a trial's lines while it runs, so that a restart of it pays for nothing twice."""
        self._kept[scope] = {}
        try:
            yield
        finally:
            del self._kept[scope]

    def get(self, kind: type[L], scope: str = "", key: str = "") -> L | None:
        return self._kept.get(scope, {}).get((kind, key))

    def add(self, line: L) -> L:
        self._kept.get(line.scope, {})[type(line), line.key] = line
        if isinstance(line, Call):
            with self._lock:
                self._count(vars(line))
        return line

    def require_writable(self) -> None:
        """Nothing is written."""
