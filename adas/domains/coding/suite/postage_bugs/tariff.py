"""The carrier's tables, as they were typed in from its price list."""

import csv
from functools import cache
from pathlib import Path


@cache
def table(name):
    with open(Path(__file__).parent / "tables" / f"{name}.csv", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def zone_of(postcode):
    return next(row["zone"] for row in table("zones") if postcode.startswith(row["prefix"]))


def base_price(service, zone, grams):
    rows = (row for row in table("rates") if row["service"] == service)
    return next(int(row[zone]) for row in rows if grams <= int(row["up_to_grams"]))


def fuel_permille(day):
    return [int(row["permille"]) for row in table("fuel") if row["since"] <= day][-1]
