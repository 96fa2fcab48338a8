"""Gives each of a trial's requests its place in the journal, the same in every run of the trial."""

import itertools
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from adas.runtime.session import IN_A_THREAD


class Slots:
    """A key in the journal is a slot, a dot, and a digest of the request's content."""

    def __init__(self, recorded_keys: Callable[[], Iterable[str]]):
        self._recorded_keys = recorded_keys
        self._taken: set[tuple[str, str]] = set()
        self._lock = threading.Lock()

    def take(self, place: str, content: str) -> str:
        """An unused slot for a request, as loops and threads may send the same one twice."""
        with self._lock:
            own = (f"{place}+{earlier}" if earlier else place for earlier in itertools.count())
            slot = next(slot for slot in own if (slot, content) not in self._taken)
            # A design's threads may share out their work differently each time.
            if place.startswith(IN_A_THREAD) and slot not in (paid := self._of_threads[content]):
                slot = next((other for other in paid if (other, content) not in self._taken), slot)
            self._taken.add((slot, content))
            return slot

    @cached_property
    def _of_threads(self) -> dict[str, list[str]]:
        slots = defaultdict(list)
        for slot, _, content in (key.partition(".") for key in self._recorded_keys()):
            if slot.startswith(IN_A_THREAD):
                slots[content].append(slot)
        return slots
