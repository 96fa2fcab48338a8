"""The dates that a recurrence rule generates."""

from calendar import monthrange
from datetime import date, timedelta

from agenda.zones import WEEKDAYS, is_weekday, month_days


def period(start, rule, number):
    """The dates of the period that comes `number` after the one holding `start`."""
    match rule["freq"]:
        case "daily":
            return [start + timedelta(number)]
        case "weekly":
            into_week = (start.weekday() - WEEKDAYS.index(rule.get("wkst", "MO"))) % 7
            return [start + timedelta(7 * number - into_week + day) for day in range(7)]
        case "monthly":
            year, month = divmod(start.year * 12 + start.month - 1 + number, 12)
            return month_days(year, month + 1)
    return [day for month in range(1, 13) for day in month_days(start.year + number, month)]


def period_number(start, rule, day):
    """How many periods the one holding `day` comes after the one holding `start`."""
    match rule["freq"]:
        case "daily":
            return (day - start).days
        case "weekly":
            return (day - period(start, rule, 0)[0]).days // 7
        case "monthly":
            return (day.year - start.year) * 12 + day.month - start.month
    return day.year - start.year


def with_defaults(start, rule):
    defaults = {}
    if "byday" not in rule and "bymonthday" not in rule:
        if rule["freq"] == "weekly":
            defaults["byday"] = WEEKDAYS[start.weekday()]
        if rule["freq"] in ("monthly", "yearly"):
            defaults["bymonthday"] = str(start.day)
        if rule["freq"] == "yearly":
            defaults["bymonth"] = str(start.month)
    return defaults | rule


def passes(day, rule):
    length = monthrange(day.year, day.month)[1]
    tests = {
        "bymonth": lambda item: int(item) == day.month,
        "bymonthday": lambda item: int(item) in (day.day, day.day - length - 1),
        "byday": lambda item: is_weekday(day, item),
    }
    return all(any(map(test, rule[key].split(","))) for key, test in tests.items() if key in rule)


def dates(start: date, rule: dict, first: date, last: date):
    """Yield the rule's dates from `first` to `last`, in order."""
    first = max(first, start)
    if "freq" not in rule:
        if first <= start <= last:
            yield start
        return
    rule = with_defaults(start, rule)
    interval = int(rule.get("interval", 1))
    lowest, highest = (period_number(start, rule, day) for day in (first, last))
    for number in range(lowest - lowest % interval, highest + 1, interval):
        days = period(start, rule, number)
        days = [day for day in days if passes(day, rule)]
        if "setpos" in rule:
            wanted = set(map(int, rule["setpos"].split(",")))
            days = [day for i, day in enumerate(days) if wanted & {i + 1, i - len(days)}]
        yield from (day for day in days if first <= day <= last)
