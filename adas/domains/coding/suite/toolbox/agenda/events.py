"""Turn events into occurrences."""

import re
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from agenda.recurrence import dates

DAY = timedelta(1)
HORIZON = date(2042, 1, 1)


def is_day_off(day, holidays):
    return day.weekday() >= 5 or day in holidays


class Occurrence(NamedTuple):
    start: datetime
    name: str
    end: datetime


class Event:
    def __init__(self, name, zone, start, duration, options):
        self.name, self.zone = name, zone
        self.start = datetime.fromisoformat(start)
        days, minutes = re.fullmatch(r"(?:(\d+)d)?(?:(\d+)m)?", duration).groups("0")
        self.days, self.minutes = timedelta(int(days)), timedelta(minutes=int(minutes))
        self.rule = dict(option.split("=") for option in options)
        self.exceptions = {}  # date -> new local start, or None if cancelled

    def instant(self, local):
        return self.zone.instant(local, self.rule.get("fold", "first"))

    def series(self, first, last):
        """The local starts between two dates, before count, exceptions and rolling apply."""
        until = datetime.fromisoformat(self.rule.get("until", "9999-01-01"))
        for day in dates(self.start.date(), self.rule, first, last):
            local = datetime.combine(day, self.start.time())
            if self.rule.get("gap") == "skip" and not self.zone.readings(local):
                continue
            if self.instant(local) > until:
                return
            yield local

    @cached_property
    def final_day(self):
        """The last date that count allows."""
        if "count" not in self.rule:
            return HORIZON
        kept = islice(self.series(self.start.date(), HORIZON), int(self.rule["count"]))
        return max((local.date() for local in kept), default=date.min)

    def rolled(self, local, holidays):
        step = {"next": 1, "prev": -1}.get(self.rule.get("roll"))
        while step and is_day_off(local.date(), holidays):
            local += timedelta(step)
        return local

    def occurrences(self, low, high, holidays):
        """All occurrences that overlap a window, and maybe some others."""
        first = (low - self.days - self.minutes).date() - 2 * DAY
        last = high.date() + 2 * DAY
        # Dates outside the window can be rolled or moved into it.
        while is_day_off(first, holidays):
            first -= DAY
        while is_day_off(last, holidays):
            last += DAY
        spans = [(first, last), *((day, day) for day in self.exceptions)]
        found = set()
        for planned in (p for a, b in spans for p in self.series(a, min(b, self.final_day))):
            local = self.exceptions.get(planned.date(), self.rolled(planned, holidays))
            if local is None:
                continue
            start = self.instant(local)
            end = self.instant(self.zone.local(start) + self.days) if self.days else start
            found.add(Occurrence(start, self.name, end + self.minutes))
        return found
