"""Reasons to turn a proposal away without running it. A gate gives its reason, or else ""."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from adas.records.designs import Design
from adas.search.structure import Structure


@dataclass(frozen=True)
class Submission:
    design: Design
    shown: Sequence[Design]  # to the meta agent, the first parent first
    others: Callable[[], Sequence[Design]]  # in the archive or in flight, so it may wait
    structure: Structure


Gate = Callable[[Submission], str]
