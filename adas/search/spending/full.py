"""Every design is run on every validation task."""

from adas.search.spending import Candidate
from adas.search.spending.racing import race


class FullValidation:
    def try_out(self, candidate: Candidate) -> None:
        candidate.design = race(candidate.tester, candidate.design, to_the_end=True)

    def settle(self, candidate: Candidate) -> None:
        pass
