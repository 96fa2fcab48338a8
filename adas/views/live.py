"""Keeps the report up to date while a search runs."""

import logging
import threading
import time
from functools import cached_property
from typing import TYPE_CHECKING

from adas.evaluation.harness import Harness
from adas.events import Event, SearchStarted
from adas.store.run import Run

if TYPE_CHECKING:
    from adas.views.report import Report

log = logging.getLogger("adas")
SHARE = 0.015  # the share of the search's time that rewriting may take
GROWTH = 2  # the next write is taken to cost this many times the last
LEAST_REST = 1
LONGEST_SILENCE = 20  # seconds; a page that stops changing tells its reader that the search is gone


class LivePage:
    """A listener. It writes in a thread of its own, as often as its share of time allows."""

    def __init__(self, run: Run, harness: Harness):
        self.run, self.harness = run, harness
        self._changed, self._stopped = threading.Event(), threading.Event()
        self._writer: threading.Thread | None = None

    def __call__(self, event: Event) -> None:
        if isinstance(event, SearchStarted):
            log.info("Report, rewritten as the search runs: %s", self.run.report_path)
            if not self.run.designs:  # it is quick, and the path that is printed opens at once
                self._rewrite()
            self._writer = threading.Thread(target=self._keep_writing, daemon=True)
            self._writer.start()
        self._changed.set()

    def finish(self) -> None:
        """Write the page for the last time."""
        self._stopped.set()
        self._changed.set()
        if self._writer:
            self._writer.join()
        self._report.write()

    @cached_property
    def _report(self) -> "Report":
        from adas.views.report import Report  # slow to import

        return Report(self.run, self.harness, self.run.report_path)

    def _keep_writing(self) -> None:
        paid_until = time.monotonic()  # when the writes so far will be within SHARE
        if self.run.designs:  # not counted, as the last write would otherwise draw these designs
            self._rewrite()
        rest: float = LEAST_REST
        while not self._stopped.wait(rest):
            self._changed.wait(LONGEST_SILENCE)
            self._changed.clear()
            if not self._stopped.is_set():
                to_pay_for_it = self._rewrite() / SHARE
                paid_until += to_pay_for_it
                rest = max(paid_until + GROWTH * to_pay_for_it - time.monotonic(), LEAST_REST)

    def _rewrite(self) -> float:
        """Rewrite the report, and return the CPU time that it took."""
        report = self._report  # the last write needs it too, so its making is not counted
        started = time.thread_time()
        try:
            report.write(dry_runs=False)
        except Exception:  # must not stop a paid search; the last write reports the error
            log.debug("The report was not rewritten.", exc_info=True)
        return time.thread_time() - started
