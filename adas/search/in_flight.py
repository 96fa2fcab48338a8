"""Proposals that are in flight, so that two generations don't pay to try one design."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from adas.records.designs import Attempt, Design, generation_scope
from adas.store.journal import Journal


class InFlight:
    """Each generation's first accepted proposal.

    A generation waits for those of lower-numbered ones, so the outcome never depends on timing.
    """

    def __init__(self, journal: Journal):
        self._journal = journal
        self._proposed: dict[int, Future[None]] = {}

    def expect(self, generation: int) -> None:
        self._proposed[generation] = Future()

    @contextmanager
    def proposing(self, generation: int) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # Waiting generations fail too: without this proposal, they might decide differently.
            if not self._proposed[generation].done():
                self._proposed[generation].set_exception(error)
            raise
        self.announce(generation)

    def announce(self, generation: int) -> None:
        if not self._proposed[generation].done():
            self._proposed[generation].set_result(None)

    def of(self, generation: int) -> list[Design]:
        if generation in self._proposed:
            self._proposed[generation].result()
        attempts = self._journal.all(Attempt, generation_scope(generation))
        return [each.design(generation) for each in attempts if each.outcome == "accepted"][:1]
