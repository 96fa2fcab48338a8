"""Limits the calls in flight: half as many after a 429, and slowly back up as calls succeed."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from adas.models.failures import TransientError

SUCCESSES_PER_EXTRA_CALL = 4


class Gate:
    def __init__(self, ceiling: int):
        self.ceiling = ceiling
        self.limit = float(ceiling)
        self._in_flight = 0
        self._cuts = 0
        self._changed = threading.Condition()

    @contextmanager
    def enter(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._in_flight < int(self.limit))
            self._in_flight += 1
            cuts_before = self._cuts
        throttled = succeeded = False
        try:
            yield
            succeeded = True
        except TransientError as hiccup:
            throttled = hiccup.throttled
            raise
        finally:
            with self._changed:
                if throttled and self._cuts == cuts_before:  # one burst of 429s is one signal
                    self.limit = max(1, self._in_flight / 2)
                    self._cuts += 1
                elif succeeded:
                    self.limit = min(self.ceiling, self.limit + 1 / SUCCESSES_PER_EXTRA_CALL)
                self._in_flight -= 1
                self._changed.notify(2)
