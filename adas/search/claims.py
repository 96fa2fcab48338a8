"""Proposals that are in flight, so that two generations don't pay to evaluate one idea."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from adas.records.designs import Attempt, Design, generation_scope
from adas.store.run import Run


class Claims:
    """A generation's claim is its first accepted proposal, whenever that came.

    Each waits for the claims of lower-numbered ones, so the outcome never depends on timing.
    """

    def __init__(self, run: Run):
        self._run = run
        self._decided: dict[int, Future[None]] = {}

    def expect(self, generation: int) -> None:
        self._decided[generation] = Future()

    @contextmanager
    def deciding(self, generation: int) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # Those who wait stop too: with no claim to compare with, they would go another way.
            if not self._decided[generation].done():
                self._decided[generation].set_exception(error)
            raise

    def decide(self, generation: int) -> None:
        if not self._decided[generation].done():
            self._decided[generation].set_result(None)

    def of(self, generation: int) -> list[Design]:
        if generation in self._decided:
            self._decided[generation].result()
        for attempt in self._run.journal.all(Attempt, generation_scope(generation)):
            if attempt.outcome == "accepted":
                name, code = attempt.name, attempt.code
                return [Design(label=str(generation), generation=generation, name=name, code=code)]
        return [design for design in self._run.designs if design.number == generation]
