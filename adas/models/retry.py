"""Waits out a failing service, up to a limit, and stops every call once one has given up."""

import logging
import threading
import time
from collections.abc import Callable
from typing import TypeVar

import backoff

from adas.errors import AdasError, ServiceError
from adas.models.failures import TransientError

log = logging.getLogger("adas")
T = TypeVar("T")
LONGEST_WAIT = 30
FIRST_CONTACT_SECONDS = 5  # an address that has never answered is more likely wrong than down
NOTICE_EVERY_SECONDS = 5


class Retrier:
    def __init__(self, patience: float):
        self._patience = patience
        self._halt: AdasError | None = None
        self._halted = threading.Event()
        self._last_success = self._last_notice = -float("inf")

    def halt(self, reason: AdasError) -> None:
        """Calls in flight finish; all others raise `reason`."""
        self._halt = self._halt or reason
        self._halted.set()

    def raise_if_halted(self) -> None:
        if self._halt:
            raise self._halt

    def run(self, attempt: Callable[[], T]) -> T:
        # Only backoff's schedule: its own sleep can't be interrupted or honour Retry-After.
        delays = backoff.expo(factor=0.25, max_value=LONGEST_WAIT)
        next(delays)
        first_failure = None
        while True:
            self.raise_if_halted()
            try:
                result = attempt()
            except TransientError as hiccup:
                first_failure = first_failure or time.monotonic()
                delay = next(delays)
                self._wait(
                    hiccup,
                    max(hiccup.wait or 0, delay) + backoff.full_jitter(delay / 2),
                    first_failure,
                )
            except ServiceError as error:
                self.halt(error)
                raise
            else:
                self._last_success = time.monotonic()
                return result

    def _wait(self, hiccup: TransientError, seconds: float, since: float) -> None:
        now, patience = time.monotonic(), self._patience
        if hiccup.throttled:  # while other calls get through, this one's turn will come
            since = max(since, self._last_success)
        if hiccup.unreachable and self._last_success < 0:
            patience = min(patience, FIRST_CONTACT_SECONDS)
        if now + seconds - since > patience:
            asked = f", and asks for a wait of {hiccup.wait:.0f} s" if hiccup.wait else ""
            self.halt(
                ServiceError(
                    f"The model service keeps failing ({hiccup}){asked}. "
                    f"ADAS waits {patience:g} s at most (--patience)."
                )
            )
            return
        if now - self._last_notice > NOTICE_EVERY_SECONDS:
            self._last_notice = now
            log.warning("The model service failed (%s). Waiting %.1f s to retry.", hiccup, seconds)
        self._halted.wait(seconds)
