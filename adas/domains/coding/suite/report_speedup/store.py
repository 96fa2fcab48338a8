"""The client of the shop's database. `python store.py` describes the tables.

A request costs 10, and 1 more for each row that the database looks at. With a filter on an indexed
column it looks only at the rows that match; otherwise it looks at the whole table.
"""

import json
from pathlib import Path

MOST_VALUES = 25
_tables = json.loads(Path(__file__).with_name("shop.json").read_text())
_costs = []


def fetch(table, column=None, values=()):
    """The rows of a table as dicts: all, or those whose column has one of the values."""
    if len(values) > MOST_VALUES:
        raise ValueError(f"a request takes at most {MOST_VALUES} values")
    found = _tables[table]
    rows = [dict(zip(found["columns"], row, strict=True)) for row in found["rows"]]
    matching = [row for row in rows if column is None or row[column] in values]
    _costs.append(10 + len(matching if column in found["indexes"] else rows))
    return matching


def spent():
    return sum(_costs)


if __name__ == "__main__":
    for name, table in _tables.items():
        print(f"{name} ({len(table['rows'])} rows): {table['about']}")
        print(f"  columns: {table['columns']}, indexes: {table['indexes']}")
