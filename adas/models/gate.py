"""Limits one model's calls in flight: fewer when its server is crowded, then more again."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from adas.models.failures import TransientError

SUCCESSES_PER_EXTRA_CALL = 4
SLOW_SUCCESSES_PER_EXTRA_CALL = 32  # of calls that came close to timing out


class Gate:
    def __init__(self, ceiling: int):
        self.ceiling = ceiling
        self.limit = float(ceiling)
        self._in_flight = self._entered = self._answered = self._cuts = 0
        self._too_slow = math.inf  # the seconds after which a call last timed out
        self._changed = threading.Condition()

    @contextmanager
    def enter(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._in_flight < int(self.limit))
            was_alone = not self._in_flight
            self._in_flight += 1
            self._entered += 1
            entered, answered, cuts = self._entered, self._answered, self._cuts
        started = time.monotonic()
        try:
            yield
        except TransientError as error:
            with self._changed:
                error.had_company = not was_alone or self._entered > entered
                room = self._in_flight
                if error.timed_out:  # a queueing server can handle as many as it answered meanwhile
                    room = min(room, self._answered - answered)
                    self._too_slow = time.monotonic() - started
                if error.is_crowding and self._cuts == cuts:
                    self.limit = max(1, room / 2)
                    self._cuts += 1  # so that one burst of failures lowers the limit only once
            raise
        else:
            with self._changed:
                self._answered += 1
                seconds = time.monotonic() - started
                if seconds > self._too_slow:  # a slower call succeeded, so forget that time-out
                    self._too_slow = math.inf
                is_slow = seconds > self._too_slow / 2
                successes = SLOW_SUCCESSES_PER_EXTRA_CALL if is_slow else SUCCESSES_PER_EXTRA_CALL
                self.limit = min(self.ceiling, self.limit + 1 / successes)
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify(2)
