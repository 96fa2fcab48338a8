"""Price the stays on stdin. Amounts are in cents."""

import sys


def money(cents):
    return str(cents // 100) + "." + str(cents % 100).zfill(2)


def one_day(vehicle, minutes):
    blocks = (minutes + 19) // 20
    full_price = min(blocks, 9)
    rate = (40, 90, 130)[vehicle]
    return min(full_price * rate + (blocks - full_price) * rate // 2, (600, 1800, 2900)[vehicle])


def time_charge(vehicle, day, clock, minutes):
    charge = minutes // 1440 * one_day(vehicle, 1440) + one_day(vehicle, minutes % 1440)
    if day == "sun":
        charge = charge // 2
    if (clock >= "18:30" or clock < "05:00") and minutes <= 600:
        return min(charge, 450)
    return charge


def price(fields):
    vehicles = ("bike", "car", "van")
    tags = fields[4:]
    if fields[0] not in vehicles:
        return "refused: no bay for " + fields[0]
    for tag in tags:
        if tag not in ("ev", "valet", "resident", "shop"):
            return "refused: unknown tag " + tag
    if "valet" in tags and fields[0] != "car":
        return "refused: valet is for cars"
    minutes = int(fields[3])
    if minutes <= 12 and "valet" not in tags:
        return "free"
    time = time_charge(vehicles.index(fields[0]), fields[1], fields[2], minutes)
    extras = 700 if "valet" in tags else 0
    if "ev" in tags:
        extras += 35 * min((minutes + 59) // 60, 8)
    discount = time * 15 // 100 if "resident" in tags else 0
    if "shop" in tags:
        discount = max(discount, min(time, 250))
    total = (time + extras - discount + 2) // 5 * 5
    parts = ["time", money(time), "extras", money(extras), "discount", money(discount)]
    return " ".join(parts) + " pay " + money(total)


def main(lines):
    for line in lines:
        print(price(line.split()))


if __name__ == "__main__":
    main(sys.stdin.read().splitlines())
