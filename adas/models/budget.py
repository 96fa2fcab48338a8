"""Prices, and a cap that calls in flight can't overshoot."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from adas.errors import BudgetReached, InputError
from adas.settings import Settings
from adas.settings.models import DEFAULT_BUDGET_USD, OPENAI_URL, is_local
from adas.store.journal import Journal


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens."""

    input: float
    output: float
    cached_input: float

    def of(self, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> float:
        cached = min(cached_tokens, input_tokens)
        fresh = (input_tokens - cached) * self.input
        return (fresh + cached * self.cached_input + output_tokens * self.output) / 1e6


def price_of(model: str, settings: Settings) -> Price | None:
    if model in settings.prices:
        per_input, per_output = settings.prices[model]
        return Price(per_input, per_output, per_input)
    if is_local(model):
        return Price(0, 0, 0)
    from genai_prices import Usage, calc_price

    def per_million(**tokens: int) -> float:
        # By address, or a local server's "gpt-4o" would be priced as the hosted one.
        address = settings.base_url or OPENAI_URL
        return float(
            calc_price(Usage(**tokens), model, provider_api_url=address).total_price * 1000
        )

    try:
        return Price(
            per_million(input_tokens=1000),
            per_million(output_tokens=1000),
            per_million(input_tokens=1000, cache_read_tokens=1000),
        )
    except LookupError:
        return None


class Budget:
    """The journal is the ledger, so the cap holds across resumes."""

    def __init__(self, settings: Settings, journal: Journal, models: set[str]):
        self.prices = {model: price_of(model, settings) for model in models}
        self.unpriced = sorted(model for model, price in self.prices.items() if price is None)
        if self.unpriced and settings.budget_usd is not None:
            raise InputError(
                f"--budget_usd can't be kept, as the price of {self.unpriced[0]} is unknown. "
                f"Give it with --prices {self.unpriced[0]}=IN,OUT, in dollars per million tokens."
            )
        self.cap = DEFAULT_BUDGET_USD if settings.budget_usd is None else settings.budget_usd
        self.set_aside = 0.0  # for the verdict
        self._journal = journal
        self._before_prices = sum(
            price.of(
                journal.unpriced[model, "input_tokens"], journal.unpriced[model, "output_tokens"]
            )
            for model, price in self.prices.items()
            if price
        )
        self._reserved: list[float] = []
        self._settled = threading.Condition()

    @property
    def spent(self) -> float:
        return self._journal.total.known_usd + self._before_prices

    @contextmanager
    def reserve(self, most: float) -> Iterator[None]:
        """Hold the most that a call can cost, until its true cost is in the journal."""
        with self._settled:
            while most and self._left() < most:
                if not self._reserved:
                    raise BudgetReached(self._explain(most))
                self._settled.wait()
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
            f"The budget of ${self.cap:g} is reached: ${self.spent:.2f} is spent"
            f"{aside} and the next call could cost ${most:.2f} at --max_tokens. "
            "Run the same command with a higher --budget_usd to go on."
        )
