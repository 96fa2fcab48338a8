"""A cap on spending that calls in flight can't overshoot."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from adas.errors import BudgetReached, InputError
from adas.models.model import Model
from adas.settings.models import DEFAULT_BUDGET_USD
from adas.store.journal import Journal


class Budget:
    """Spending is read from the journal, so the cap holds across resumes."""

    def __init__(self, cap: float | None, journal: Journal, models: Collection[Model]):
        self.unpriced = sorted({model.name for model in models if model.price is None})
        if self.unpriced and cap is not None:
            raise InputError(
                f"--budget_usd can't be kept, as the price of {self.unpriced[0]} is unknown. "
                f"Give it with --prices {self.unpriced[0]}=IN,OUT, in dollars per million tokens. "
                "Where a service reports its own costs, a rough price will do."
            )
        self.cap = DEFAULT_BUDGET_USD if cap is None else cap
        self.set_aside = 0.0  # for the finalists and the verdict
        self._journal = journal
        prices = {model.name: model.price for model in models if model.price}
        self._before_prices = sum(
            price.of(
                journal.unpriced[name, "input_tokens"], journal.unpriced[name, "output_tokens"]
            )
            for name, price in prices.items()
        )
        self._reserved: list[float] = []
        self._settled = threading.Condition()

    @property
    def spent(self) -> float:
        return self._journal.total.known_usd + self._before_prices

    @contextmanager
    def reserve(self, most: float, needed: float) -> Iterator[None]:
        """Hold the most that a call can cost, until its true cost is in the journal.

        `most` may be a rough guess, so with no other call in flight only `needed` must be left.
        """
        with self._settled:
            self._settled.wait_for(lambda: not (most and self._reserved) or self._left() >= most)
            if needed and self._left() < needed:
                raise BudgetReached(self._explain(needed))
            self._reserved.append(most)
        try:
            yield
        finally:
            with self._settled:
                self._reserved.remove(most)
                self._settled.notify_all()

    def _left(self) -> float:
        return self.cap - self.set_aside - self.spent - sum(self._reserved)

    def _explain(self, most: float) -> str:
        aside = f", ${self.set_aside:.2f} was kept for the verdict" if self.set_aside else ""
        return (
            f"The budget of ${self.cap:g} is reached: ${self.spent:.2f} was spent"
            f"{aside} and the next call could cost ${most:.2f}. "
            "Run the same command with a higher --budget_usd to go on."
        )
