"""Time zones from yearly rules. Local times and UTC instants are both naive datetimes."""

from calendar import monthrange
from datetime import date, datetime, time, timedelta
from functools import cache

WEEKDAYS = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]
MINUTE = timedelta(minutes=1)


def month_days(year, month):
    return [date(year, month, day + 1) for day in range(monthrange(year, month)[1])]


def is_weekday(day, pattern):
    """Whether a date fits a pattern such as MO, 2TU or -1SU."""
    from_start = (day.day - 1) // 7 + 1
    from_end = (monthrange(day.year, day.month)[1] - day.day) // 7 + 1
    ordinal, name = pattern[:-2], pattern[-2:]
    return WEEKDAYS[day.weekday()] == name and ordinal in ("", str(from_start), str(-from_end))


@cache
def change_time(rule, year):
    month, pattern, clock = rule.split("/")
    day = next(day for day in month_days(year, int(month)) if is_weekday(day, pattern))
    return datetime.combine(day, time.fromisoformat(clock))


class Zone:
    def __init__(self, offset, save="0", begin=None, end=None):
        minutes = int(offset[1:3]) * 60 + int(offset[4:])
        self.standard = MINUTE * (-minutes if offset[0] == "-" else minutes)
        self.summer = self.standard + MINUTE * int(save)
        self.begin, self.end = begin, end

    def offset(self, instant):
        if not self.begin:
            return self.standard
        begin = change_time(self.begin, instant.year) - self.standard
        end = change_time(self.end, instant.year) - self.summer
        saving = begin <= instant < end if begin < end else not end <= instant < begin
        return self.summer if saving else self.standard

    def readings(self, local):
        """The instants at which the clocks show this time: none, one or two, in order."""
        offsets = {self.standard, self.summer}
        return sorted(local - each for each in offsets if self.offset(local - each) == each)

    def instant(self, local, fold="first"):
        readings = self.readings(local)
        if not readings:
            return local - self.standard
        return readings[0 if fold == "first" else -1]

    def local(self, instant):
        return instant + self.offset(instant)

    def format(self, instant):
        minutes = self.offset(instant) // MINUTE
        hours, rest = divmod(abs(minutes), 60)
        sign = "-" if minutes < 0 else "+"
        return f"{self.local(instant):%Y-%m-%dT%H:%M}{sign}{hours:02}:{rest:02}"
