"""A forecast service that answers from forecast.json instead of the network."""

import json

_FIELDS = ("date", "temp_c", "rain_mm", "condition")
_calls = 0


class UnknownCity(Exception):
    """The service does not cover this city."""


class ServiceUnavailable(Exception):
    """The service is down; a later call may succeed."""


def get_forecast(city):
    global _calls
    _calls += 1
    with open("forecast.json", encoding="utf-8") as file:
        data = json.load(file)
    if _calls <= data["failures"]:
        raise ServiceUnavailable("try again")
    for name, rows in data["cities"].items():
        if name.lower() == city.lower():
            return {
                "city": name,
                "readings": [dict(zip(_FIELDS, row, strict=True)) for row in rows],
            }
    raise UnknownCity(city)
