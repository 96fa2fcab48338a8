"""Compute a formula from the values of other cells. None stands for an empty cell."""

import operator
from dataclasses import dataclass
from fractions import Fraction

from sheet.references import addresses, bounds

ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}
COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Error:
    code: str


def display(value):
    if isinstance(value, Error):
        return value.code
    if not isinstance(value, Fraction):
        return value or ""
    units = int(abs(value) * 10_000 + Fraction(1, 2))
    digits = f"{units // 10_000}.{units % 10_000:04}".rstrip("0").rstrip(".")
    return f"-{digits}" if value < 0 and units else digits


def first_error(*values):
    return next((value for value in values if isinstance(value, Error)), None)


def rank(value, other):
    if value is None:
        value = "" if isinstance(other, str) else 0
    return (1, value.lower()) if isinstance(value, str) else (0, value)


def binary(symbol, left, right):
    if error := first_error(left, right):
        return error
    if symbol == "&":
        return display(left) + display(right)
    if symbol in COMPARISONS:
        return Fraction(COMPARISONS[symbol](rank(left, right), rank(right, left)))
    if isinstance(left, str) or isinstance(right, str):
        return Error("#VALUE!")
    left, right = Fraction(left or 0), Fraction(right or 0)
    if symbol == "^" and right.denominator != 1:
        return Error("#VALUE!")
    try:
        return ARITHMETIC[symbol](left, right)
    except ZeroDivisionError:
        return Error("#DIV/0!")


class Summary:
    """What the aggregates need to know of some values, and of the summaries of others."""

    def __init__(self, items):
        self.count, self.total, self.extremes, self.error = 0, Fraction(0), [], None
        self.rows = None  # of a range: the first row with each key, once one is looked up
        for item in items:
            if isinstance(item, Fraction):
                self.add(1, item, [item])
            elif isinstance(item, Summary):
                self.add(item.count, item.total, item.extremes)
                self.error = self.error or item.error
            elif isinstance(item, Error):
                self.error = self.error or item

    def add(self, count, total, extremes):
        self.count, self.total = self.count + count, self.total + total
        if both := self.extremes + extremes:
            self.extremes = [min(both), max(both)]


def aggregate(name, items):
    summary = Summary(items)
    if name == "COUNT":
        return Fraction(summary.count)
    if summary.error:
        return summary.error
    if name == "AVG":
        return summary.total / summary.count if summary.count else Error("#DIV/0!")
    low, high = summary.extremes or [Fraction(0)] * 2
    return {"SUM": summary.total, "MIN": low, "MAX": high}[name]


def lookup(key, area, column, values):
    rows, columns = bounds(area)
    if column not in range(1, len(columns) + 1):
        return Error("#VALUE!")
    summary = values[rows, columns]
    if summary.rows is None:
        firsts = ((values.get((row, columns[0])), row) for row in reversed(rows))
        summary.rows = {rank(v, v): row for v, row in firsts if isinstance(v, str | Fraction)}
    found = [summary.rows[k] for k in (rank(key, ""), rank(key, 0)) if k in summary.rows]
    return values.get((min(found), columns[int(column) - 1])) if found else Error("#N/A")


def evaluate(node, values):
    match node:
        case "constant", value:
            return value
        case "error", code:
            return Error(code)
        case "cell", area:
            return values.get(addresses(area)[0])
        case "binary", symbol, left, right:
            return binary(symbol, evaluate(left, values), evaluate(right, values))
        case "IF", test, then, otherwise:
            value = evaluate(test, values)
            if isinstance(value, str):
                return Error("#VALUE!")
            return first_error(value) or evaluate(then if value else otherwise, values)
        case "IFERROR", attempt, fallback:
            value = evaluate(attempt, values)
            return evaluate(fallback, values) if isinstance(value, Error) else value
        case "LOOKUP", key, (kind, area), column:
            key, column = evaluate(key, values), evaluate(column, values)
            lost = Error(area) if kind == "error" else None
            return first_error(key, lost, column) or lookup(key, area, column, values)
    items = []
    for argument in node[1:]:
        if argument[0] == "range":
            items.append(values[bounds(argument[1])])
        else:
            items.append(evaluate(argument, values))
    return aggregate(node[0], items)
