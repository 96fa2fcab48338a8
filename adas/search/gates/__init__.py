"""Checks that refuse a proposal without running it. Each returns a reason, or "" to accept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from adas.records.designs import Design
from adas.search.structure import Structure


@dataclass(frozen=True)
class Submission:
    design: Design
    shown: Sequence[Design]  # the designs that the meta agent saw, starting with the first parent
    # Archived and in-flight designs; may wait for other generations.
    others: Callable[[], Sequence[Design]]
    structure: Structure


Gate = Callable[[Submission], str]
