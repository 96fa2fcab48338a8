"""The search loop."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from adas import events
from adas.errors import AdasError, BudgetReached
from adas.records.base import State
from adas.search.ending import Ending
from adas.search.generation import Generation, Parts
from adas.search.recorder import Recorder
from adas.search.spending import Candidate
from adas.search.starting import Start
from adas.store.archive import Archive


@dataclass(frozen=True)
class Search:
    archive: Archive
    n_generation: int
    start: Start
    parts: Callable[[], Parts]  # built after the start, which may move to other tasks
    ending: Ending
    recorder: Recorder
    halt: Callable[[AdasError], None]

    @property
    def is_complete(self) -> bool:
        has_generations = self.archive.last_generation < self.n_generation
        return not (self.start.is_due or has_generations or self.ending.is_due)

    def carry_out(self) -> None:
        self.recorder.emit(events.SearchStarted(self.archive.last_generation, self.n_generation))
        how: State = "interrupted"
        try:
            self.start.carry_out()
            try:
                self._evolve(self.parts())
            except BudgetReached:
                self.ending.carry_out()  # with the money that was kept aside
                raise
            self.ending.carry_out()
            how = "finished"
        except Exception as error:
            how = "out of budget" if isinstance(error, BudgetReached) else "failed"
            raise
        finally:
            self.recorder.emit(events.SearchEnded(how, self.archive.last_generation))

    def _evolve(self, parts: Parts) -> None:
        """Run P generations at a time.

        Generation n starts when n - P is archived and sees nothing later, so timing can't change
        it.
        """
        pool = ThreadPoolExecutor(parts.parallel)
        running: deque[Future[Candidate]] = deque()
        try:
            self.ending.set_money_aside()
            for number in range(self.archive.last_generation + 1, self.n_generation + 1):
                if len(running) == parts.parallel:
                    self._settle(parts, running.popleft().result())
                parts.in_flight.expect(number)
                history = self.recorder.history(number - parts.parallel)
                running.append(pool.submit(Generation(parts, number, history).run))
            while running:
                self._settle(parts, running.popleft().result())
        except AdasError as error:
            if not isinstance(error, BudgetReached):
                self.halt(error)
            wait(running)  # so that the calls they have paid for are recorded
            raise
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _settle(self, parts: Parts, candidate: Candidate) -> None:
        candidate.tester.history = self.recorder.history(candidate.design.number - 1)
        parts.strategy.spending.settle(candidate)
        self.recorder.finish_generation(candidate)
        self.ending.set_money_aside()
