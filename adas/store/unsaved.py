"""A journal that counts what is spent and keeps nothing else, for a process that runs for long."""

import os
from pathlib import Path

from adas.records.calls import Call
from adas.store.journal import Journal, L


class UnsavedJournal(Journal):
    def __init__(self) -> None:
        super().__init__(Path(os.devnull))

    def add(self, line: L) -> L:
        if isinstance(line, Call):
            with self._lock:
                self._count(vars(line))
        return line

    def require_writable(self) -> None:
        """Nothing is written."""
