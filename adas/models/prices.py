"""List prices, by the server's address: a local server's "gpt-4o" is not the hosted one."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from adas.models.model import Price


@lru_cache(maxsize=32)
def list_price(model: str, address: str) -> Price | None:
    if not address.startswith("https://"):  # no hosted service, so spare the slow import
        return None
    without_region = re.sub(r"//[^./]+\.", "//", address, count=1)
    for candidate in (address, without_region):
        with suppress(LookupError):
            return _dearest(model, candidate)
    return None


def _dearest(model: str, address: str) -> Price:
    """Where prices follow the time of day, the peak price keeps the budget safe."""
    from genai_prices import Usage, calc_price

    def per_million(when: datetime, **tokens: int) -> float:
        found = calc_price(
            Usage(**tokens), model, provider_api_url=address, genai_request_timestamp=when
        )
        return float(found.total_price * 1000)

    hours = [datetime.now(UTC).replace(hour=hour) for hour in range(0, 24, 2)]
    peak = max(hours, key=lambda hour: per_million(hour, output_tokens=1000))
    return Price(
        per_million(peak, input_tokens=1000),
        per_million(peak, output_tokens=1000),
        per_million(peak, input_tokens=1000, cache_read_tokens=1000),
    )
