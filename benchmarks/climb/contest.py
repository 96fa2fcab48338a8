"""What both searches are given, and what is measured of them."""

from dataclasses import dataclass
from typing import NamedTuple

from simulation.worlds import HiddenRules, items


@dataclass(frozen=True)
class Contest:
    world: HiddenRules
    seed: int
    calls: int = 1000  # of the agent and the proposer together
    valid_size: int = 60  # of the 120 items; the rest are for training
    obeys: bool = True  # whether the proposer does the kind of change that it is asked for
    latency: float = 0  # seconds for each call

    def split(self):
        everything = items(self.seed)
        return everything[self.valid_size :], everything[: self.valid_size]


class Result(NamedTuple):
    accuracy: float  # true, of the design that the search names as its best
    calls: int
    tokens: int  # at four characters each
