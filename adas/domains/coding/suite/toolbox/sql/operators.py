"""Operators and aggregates. None is both NULL and unknown."""

import operator

from sql.syntax import QueryError


def strict(function):
    return lambda *values: None if None in values else function(*values)


def divide(left, right):
    if right == 0:
        return None
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def like(text, pattern):
    ends = {0}  # where the pattern so far can end
    for char in pattern:
        if char == "%" and ends:
            ends = set(range(min(ends), len(text) + 1))
        else:
            ends = {end + 1 for end in ends if end < len(text) and char in ("_", text[end])}
    return len(text) in ends


def connective(decisive):
    def combine(*values):
        if decisive in values:
            return decisive
        return None if None in values else not decisive

    return combine


def member(value, options):
    if value is not None and value in options:
        return True
    return None if options and (value is None or None in options) else False


def scalar(counts):
    if counts.total() > 1:
        raise QueryError("subquery")
    return next(iter(counts), None)


OPERATORS = {
    "+": strict(operator.add),
    "-": strict(operator.sub),
    "*": strict(operator.mul),
    "/": strict(divide),
    "||": strict(lambda left, right: f"{left}{right}"),
    "=": strict(operator.eq),
    "<>": strict(operator.ne),
    "<": strict(operator.lt),
    "<=": strict(operator.le),
    ">": strict(operator.gt),
    ">=": strict(operator.ge),
    "like": strict(like),
    "not": strict(operator.not_),
    "and": connective(False),
    "or": connective(True),
    "is null": lambda value: value is None,
    "in": member,
    "list": lambda *values: values,
    "scalar": scalar,
    "coalesce": lambda *values: next((value for value in values if value is not None), None),
}


def aggregate(name, distinct, values):
    values = [value for value in values if value is not None]
    if distinct:
        values = set(values)
    if name == "count":
        return len(values)
    if not values:
        return None
    if name == "avg":
        return divide(sum(values), len(values))
    return {"sum": sum, "min": min, "max": max}[name](values)
