"""Check a query against the tables, then run it."""

from dataclasses import replace
from functools import partial

from sql.expressions import Scope
from sql.syntax import QueryError, Select


def equalities(node, scope, width):
    """Pairs of a position in the left row and one in the right row that ON needs to be equal."""
    match node:
        case "apply", "and", one, other:
            return equalities(one, scope, width) + equalities(other, scope, width)
        case "apply", "=", ("column", *one), ("column", *other):
            left, right = sorted([scope.resolve(*one), scope.resolve(*other)])
            if left < width <= right:
                return [(left, right - width)]
    return []


def join(kind, left_rows, right_rows, condition, pairs, left_blank, right_blank):
    joined, matched, buckets = [], set(), {}
    for i, right in enumerate(right_rows):
        key = tuple(right[position] for _, position in pairs)
        if None not in key:
            buckets.setdefault(key, []).append(i)
    for left in left_rows:
        bucket = buckets.get(tuple(left[position] for position, _ in pairs), ())
        partners = [i for i in bucket if condition(left + right_rows[i], None)]
        matched.update(partners)
        joined += [left + right_rows[i] for i in partners]
        if not partners and kind in ("left", "full"):
            joined.append(left + right_blank)
    if kind in ("right", "full"):
        joined += [left_blank + right for i, right in enumerate(right_rows) if i not in matched]
    return joined


def sort(results, index, descending, nulls_first):
    nulls = [result for result in results if result[1][index] is None]
    others = [result for result in results if result[1][index] is not None]
    others.sort(key=lambda result: result[1][index], reverse=descending)
    return nulls + others if nulls_first else others + nulls


class Plan:
    def __init__(self, tables, query, outer=None):
        self.query = query
        scope = Scope(partial(Plan, tables), outer)
        self.joins = []
        for kind, source, alias, condition in query.sources:
            if isinstance(source, Select):
                table = Plan(tables, source)
            elif source in tables:
                table = tables[source]
            else:
                raise QueryError("unknown table")
            scope = replace(scope, columns=(*scope.columns, *((alias, n) for n in table.names)))
            pairs = equalities(condition, scope, scope.width - len(table.names))
            self.joins.append((kind, table, scope.compile(condition), pairs))
        self.where = scope.compile(query.where)
        if query.group or query.having or query.has_aggregate:
            scope = replace(scope, keys=[scope.resolve(*column[1:]) for column in query.group])
        self.keys = scope.keys
        self.having = scope.compile(query.having or ("constant", True))
        items = query.items or [
            (("position", scope.usable(position)), name)
            for position, (_, name) in enumerate(scope.columns, outer.width if outer else 0)
        ]
        self.names = [
            alias or (node[2] if node[0] == "column" else f"col{number}")
            for number, (node, alias) in enumerate(items, 1)
        ]
        self.outputs = [scope.compile(node) for node, _ in items]
        self.sort_keys = [self.sort_key(node, scope) for node, *_ in query.order]

    def sort_key(self, node, scope):
        match node:
            case "constant", int(number):
                if not 1 <= number <= len(self.outputs):
                    raise QueryError("unknown column")
                return self.outputs[number - 1]
            case "column", None, name if name in self.names:
                return self.outputs[self.names.index(name)]
        return scope.compile(node)

    def groups(self, rows, blank):
        """Pairs of a row to take plain columns from, and the rows to aggregate."""
        if self.keys is None:
            return [(row, None) for row in rows]
        if not self.keys:
            return [(blank, rows)]
        groups = {}
        for row in rows:
            groups.setdefault(tuple(row[key] for key in self.keys), []).append(row)
        return [(group[0], group) for group in groups.values()]

    def rows(self, outer_row=()):
        rows, blank = [outer_row], outer_row
        for kind, table, condition, pairs in self.joins:
            padding = (None,) * len(table.names)
            rows = join(kind, rows, table.rows(), condition, pairs, blank, padding)
            blank += padding
        rows = [row for row in rows if self.where(row, None)]
        results, seen = [], set()
        for group in self.groups(rows, blank):
            if not self.having(*group):
                continue
            values = tuple(output(*group) for output in self.outputs)
            if not (self.query.distinct and values in seen):
                seen.add(values)
                results.append((values, [key(*group) for key in self.sort_keys]))
        for index, (_, descending, nulls_first) in reversed(list(enumerate(self.query.order))):
            results = sort(results, index, descending, nulls_first)
        return [values for values, _ in results[self.query.offset :][: self.query.limit]]
