"""Waits out a failing service, up to a limit, and stops every call once one has given up."""

import logging
import math
import random
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from adas.errors import AdasError, ServiceError
from adas.models.failures import TransientError

log = logging.getLogger("adas")
T = TypeVar("T")
FIRST_WAIT, LONGEST_WAIT = 0.25, 30
UNREACHABLE_SECONDS = 5  # an address that has never answered is more likely wrong than down
FIRST_CONTACT_SECONDS = 15
NOTICE_EVERY_SECONDS = 5
EXCUSED_TIME_OUTS = 6


class Halt:
    """Once it is set, calls in flight finish and all others raise its reason."""

    def __init__(self) -> None:
        self._reason: AdasError | None = None
        self._is_set = threading.Event()

    def set(self, reason: AdasError) -> None:
        self._reason = self._reason or reason
        self._is_set.set()

    def raise_if_set(self) -> None:
        if self._reason:
            raise self._reason

    def sleep(self, seconds: float) -> None:
        self._is_set.wait(seconds)


class Retrier:
    """Retries one model's calls. One for each model, so that a healthy one can't mask another."""

    def __init__(self, name: str, patience: float, halt: Halt):
        self._name, self._patience, self._halt = name, patience, halt
        self.last_success = self._last_notice = -math.inf
        self._jitter = random.Random()

    def run(
        self,
        attempt: Callable[[], T],
        last_resort: Callable[[], T | None],
        first_contact: bool = False,
    ) -> T:
        """`last_resort` is tried once, before giving up on failures that nothing explains."""
        delay, excused = FIRST_WAIT, 0
        since = time.monotonic() if first_contact else None  # a silent first try counts too
        while True:
            self._halt.raise_if_set()
            try:
                result = attempt()
            except TransientError as error:
                if error.timed_out and error.had_company and excused < EXCUSED_TIME_OUTS:
                    # It may only have waited in the server's queue.
                    since, excused = None, excused + 1
                since = since or time.monotonic()
                delay = min(delay, LONGEST_WAIT)
                seconds = max(error.wait or 0, delay) + self._jitter.uniform(0, delay / 2)
                patience = self._patience_for(error, first_contact)
                if problem := self._wait(error, seconds, since, patience):
                    if error.is_unexplained and (rescued := last_resort()):
                        return rescued
                    self._halt.set(ServiceError(problem))
                delay *= 2
            except ServiceError as error:
                self._halt.set(error)
                raise
            else:
                self.last_success = time.monotonic()
                return result

    def _patience_for(self, error: TransientError, first_contact: bool) -> float:
        if error.unreachable and self.last_success == -math.inf:
            return min(self._patience, UNREACHABLE_SECONDS)
        if first_contact and not (error.throttled or error.wait):
            return min(self._patience, FIRST_CONTACT_SECONDS)
        return self._patience

    def _wait(self, error: TransientError, seconds: float, since: float, patience: float) -> str:
        """Sleeps, or else says why it is time to give up."""
        now = time.monotonic()
        if (
            error.throttled or error.busy
        ):  # while other calls get through, this one's turn will come
            since = max(since, self.last_success)
        if now + seconds - since > patience:
            asked = f", and asks for a wait of {error.wait:.0f} s" if error.wait else ""
            limit = f" ADAS waits {patience:g} s at most (--patience)." * (
                patience == self._patience
            )
            return f"The service for {self._name} keeps failing ({error}){asked}.{limit}"
        if now - self._last_notice > NOTICE_EVERY_SECONDS:
            self._last_notice = now
            what = "is limiting its rate" if error.throttled else "failed"
            fewer = ", with fewer calls in flight" if error.is_crowding else ""
            log.warning(
                "The service for %s %s (%s). Waiting %.1f s to retry%s.",
                *(self._name, what, error, seconds, fewer),
            )
        self._halt.sleep(seconds)
        return ""
