"""Quote each parcel in a CSV file: python main.py FILE"""

import csv
import sys

from pricing import quote

COLUMNS = ["parcel", "zone", "billed_grams", "base", "fuel", "extras", "total"]


def main(path):
    print(",".join(COLUMNS))
    with open(path, encoding="utf-8") as file:
        for parcel in csv.DictReader(file):
            priced = parcel | quote(parcel)
            print(",".join(str(priced[column]) for column in COLUMNS))


if __name__ == "__main__":
    main(sys.argv[1])
