"""Turn a gateway's log into a table of temperatures."""

import json
import re
import sys
from datetime import UTC, datetime, timedelta

SOURCE = r"(\d{4}-[\d-]+T[\d:]+(?:Z|[+-][\d:]+)) (?:site1/)?(\w+):?"
READING = re.compile(SOURCE + r" temp=(-?\d+[.,]\d+)([CFK])")
FAULT_CODES = (-999, 85)


def key(time, sensor):
    return datetime.fromisoformat(time).astimezone(UTC), sensor.lower()


def celsius(number, unit):
    value = float(number.replace(",", "."))
    return {"C": value, "F": (value - 32) / 1.8, "K": value - 273.15}[unit]


def readings(line):
    if line.startswith("{"):
        record = json.loads(line)
        # The third firmware counts milliseconds and hundredths of a degree.
        per_second, per_degree = (1000, 100) if record["fw"] == 3 else (1, 1)
        time = datetime.fromtimestamp(record["ts"] / per_second, UTC)
        yield (time, record["id"]), record["t"] / per_degree
    elif line.startswith("BUF"):
        _, sensor, start, every, *values = line.split("|")
        first, step = datetime.fromisoformat(start[5:]), timedelta(seconds=int(every[6:-1]))
        for index, value in enumerate(values):
            if value:
                yield (first + index * step, sensor), float(value)
    elif not line.startswith("#"):
        for time, sensor, number, unit in READING.findall(line):
            yield key(time, sensor), celsius(number, unit)


def main(path):
    table = {}
    with open(path, encoding="utf-8") as file:
        for line in file:
            table.update(readings(line.strip()))
            if retracted := re.search("RETRACT " + SOURCE, line):
                table.pop(key(*retracted.groups()), None)
    print("time,sensor,celsius")
    for (time, sensor), value in sorted(table.items()):
        if value not in FAULT_CODES:
            print(f"{time:%Y-%m-%d %H:%M},{sensor},{value:z.1f}")


if __name__ == "__main__":
    main(sys.argv[1])
