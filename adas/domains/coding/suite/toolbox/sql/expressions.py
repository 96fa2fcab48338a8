"""Resolve names, and compile expressions into functions of a row and its group.

A row holds the values of the enclosing queries' rows, followed by its own.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from sql.operators import OPERATORS, aggregate
from sql.syntax import QueryError


@dataclass(frozen=True)
class Scope:
    plan: Callable  # plans a subquery
    outer: "Scope | None" = None
    columns: tuple = ()  # (source alias, column name)
    keys: list | None = None  # in a grouped query, the positions that may be used
    reads: set = field(default_factory=set)  # the positions resolved so far

    @property
    def width(self):
        return len(self.columns) + (self.outer.width if self.outer else 0)

    def resolve(self, source, name):
        found = [
            position
            for position, column in enumerate(self.columns, self.width - len(self.columns))
            if column[1] == name and source in (None, column[0])
        ]
        if len(found) > 1:
            raise QueryError("ambiguous column")
        if not found and self.outer is None:
            raise QueryError("unknown column")
        position = self.usable(found[0]) if found else self.outer.resolve(source, name)
        self.reads.add(position)
        return position

    def usable(self, position):
        if self.keys is not None and position not in self.keys:
            raise QueryError("grouping")
        return position

    def compile(self, node):
        match node:
            case "constant", value:
                return lambda row, group: value
            case "column", source, name:
                return self.compile(("position", self.resolve(source, name)))
            case "position", position:
                return lambda row, group: row[position]
            case "apply", symbol, *operands:
                function, parts = OPERATORS[symbol], list(map(self.compile, operands))
                return lambda row, group: function(*(part(row, group) for part in parts))
            case "case", *operands:
                test, then, otherwise = map(self.compile, operands)
                return lambda row, group: (then if test(row, group) else otherwise)(row, group)
            case "aggregate", name, distinct, operand:
                if self.keys is None:
                    raise QueryError("grouping")
                part = replace(self, keys=None).compile(operand)
                return lambda row, group: aggregate(name, distinct, [part(r, None) for r in group])
            case "exists", query:
                return self.subquery(query, bool)[1]
            case "values", query:
                names, run = self.subquery(query, lambda rows: Counter(row[0] for row in rows))
                if len(names) != 1:
                    raise QueryError("subquery")
                return run

    def subquery(self, query, digest):
        """Its names, and a function that runs it once for each set of outer values it reads."""
        outer = replace(self, reads=set())
        plan, known = self.plan(query, outer), {}

        def run(row, group):
            key = tuple(row[position] for position in outer.reads)
            if key not in known:
                known[key] = digest(plan.rows(row))
            return known[key]

        return plan.names, run
