"""Run the spreadsheet commands on stdin."""

import sys

from sheet.evaluator import display
from sheet.references import addresses, grid
from sheet.sheet import Sheet


def main():
    sys.set_int_max_str_digits(0)
    sheet = Sheet()
    for line in sys.stdin:
        match line.strip().split(" ", 2):
            case "set", cell, *content:
                sheet.set(addresses(cell)[0], "".join(content))
            case "get", area:
                values = sheet.values(area)
                for row in grid(area):
                    print("|".join(display(values.get(cell, "_")) for cell in row))
            case "show", area:
                for row in grid(area):
                    print("|".join(sheet.cells.get(cell, "_") for cell in row))
            case "copy", cell, area:
                sheet.copy(addresses(cell)[0], addresses(area))
            case "insert", row:
                sheet.insert(int(row))
            case "delete", row:
                sheet.delete(int(row))
