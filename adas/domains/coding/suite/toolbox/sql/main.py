"""Load the tables named in the arguments and answer the queries on stdin."""

import re
import sys
from pathlib import Path

from sql.engine import Plan
from sql.syntax import Parser, QueryError


def read_value(text):
    return int(text) if re.fullmatch(r"-?\d+", text) else text or None


class Table:
    def __init__(self, path):
        header, *self.lines = path.read_text(encoding="utf-8").splitlines()
        self.names = header.split(",")

    def rows(self):
        return [tuple(map(read_value, line.split(","))) for line in self.lines]


def main():
    tables = {path.stem: Table(path) for path in map(Path, sys.argv[1:])}
    status = 0
    for line in sys.stdin:
        try:
            plan = Plan(tables, Parser(line).statement())
            rows = plan.rows()
        except QueryError as error:
            print(f"error: {error}")
            status = 1
            continue
        for row in [plan.names, *rows]:
            print("|".join("NULL" if value is None else str(value) for value in row))
    return status
