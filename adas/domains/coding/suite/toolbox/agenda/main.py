"""Run the scheduler commands on stdin."""

import sys
from datetime import date, datetime

from agenda import queries
from agenda.events import Event
from agenda.zones import MINUTE, Zone


class Table(dict):
    """A dictionary whose missing keys raise an error fit to print."""

    def __init__(self, kind):
        self.kind = kind

    def __missing__(self, name):
        raise LookupError(f"unknown {self.kind} {name}")


class Scheduler:
    def __init__(self):
        self.zones, self.events = Table("zone"), Table("event")
        self.zones["UTC"] = Zone("+00:00")
        self.holidays = set()

    def run(self, words):
        match words:
            case "zone", name, *rules:
                self.zones[name] = Zone(*rules)
            case "holiday", day:
                self.holidays.add(date.fromisoformat(day))
            case "event", name, zone, start, duration, *options:
                self.events[name] = Event(name, self.zones[zone], start, duration, options)
            case "cancel", name, day:
                self.events[name].exceptions[date.fromisoformat(day)] = None
            case "move", name, day, start:
                local = datetime.fromisoformat(start)
                self.events[name].exceptions[date.fromisoformat(day)] = local
            case kind, zone, low, high, *rest:
                self.query(kind, self.zones[zone], (low, high), *rest)

    def query(self, kind, zone, window, minutes=None):
        low, high = (zone.instant(datetime.fromisoformat(local)) for local in window)
        occurrences = sorted(
            each
            for event in self.events.values()
            for each in event.occurrences(low, high, self.holidays)
            if each.start < high and each.end > low
        )
        if kind == "list":
            rows = queries.listing(occurrences)
        elif kind == "conflicts":
            rows = queries.conflicts(occurrences, low, high)
        else:
            rows = queries.free(occurrences, low, high, int(minutes) * MINUTE)
        print(f"{kind}: {len(rows)}")
        for start, end, *names in rows:
            print(zone.format(start), zone.format(end), *names)


def main():
    scheduler, status = Scheduler(), 0
    for number, line in enumerate(sys.stdin, 1):
        try:
            scheduler.run(line.split())
        except LookupError as error:
            print(f"error: line {number}: {error}")
            status = 1
    return status
