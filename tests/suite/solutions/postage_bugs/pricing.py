"""What the carrier charges for a parcel. Amounts are in cents, and sizes in centimetres."""

from tariff import base_price, fuel_permille, zone_of

STEP_GRAMS = 500
CUBIC_CM_PER_KG = {"express": 5000, "economy": 6000}


def billed_grams(parcel):
    """A light but bulky parcel is billed by its volume."""
    length, width, height = sides(parcel)
    by_volume = length * width * height * 1000 // CUBIC_CM_PER_KG[parcel["service"]]
    return -(-max(int(parcel["grams"]), by_volume) // STEP_GRAMS) * STEP_GRAMS


def sides(parcel):
    return [int(side) for side in parcel["size"].split("x")]


def extras(parcel):
    cents = 0
    if max(sides(parcel)) > 100:
        cents += 900
    if int(parcel["grams"]) > 18000:
        cents += 650
    if parcel["signed"] == "yes":
        cents += 180
    return cents


def quote(parcel):
    zone, grams = zone_of(parcel["postcode"]), billed_grams(parcel)
    base = base_price(parcel["service"], zone, grams)
    fuel = (base * fuel_permille(parcel["sent"]) + 500) // 1000
    added = extras(parcel)
    return {
        "zone": zone,
        "billed_grams": grams,
        "base": base,
        "fuel": fuel,
        "extras": added,
        "total": base + fuel + added,
    }
