"""The built-in functions for lists and texts."""

import re
from types import FunctionType

from regex.matcher import Matcher
from regex.syntax import BadPattern

from script.values import Thrown, checked_index, equal, require, show, truthy

LIBRARY, USAGES = {}, {}
MOST_ITEMS = 10_000
ANY, INT, TEXT, LIST, SEQUENCE, FUNCTION = (), (int,), (str,), (list,), (list, str), (FunctionType,)


class Refused(Exception):
    """An argument has the right type, but a value that can't be used."""


def builtin(*types):
    def register(function):
        name, names = function.__name__.rstrip("_"), function.__code__.co_varnames[: len(types)]
        needed = len(names) - len(function.__defaults__ or ())

        def call(*arguments):
            if not needed <= len(arguments) <= len(names):
                raise Thrown("wrong argument count")
            for argument, allowed in zip(arguments, types, strict=False):
                if allowed:
                    require(argument, *allowed)
            try:
                return function(*arguments)
            except Refused as refusal:
                raise Thrown(f"{name}: {refusal}") from None

        listed = [*names[:needed], *(f"[{optional}]" for optional in names[needed:])]
        LIBRARY[name], USAGES[name] = call, f"{name}({', '.join(listed)})"
        return function

    return register


def check(is_good, parameter):
    if not is_good:
        raise Refused(f"bad {parameter}")


def check_length(length):
    if length > MOST_ITEMS:
        raise Refused("too long")


def like(sequence, items):
    return "".join(items) if isinstance(sequence, str) else list(items)


def span(sequence, start, end):
    """A place lies between items, so there is one more place than there are indexes."""
    places = [start, len(sequence) if end is None else end]
    if any(abs(place) > len(sequence) for place in places):
        raise Thrown("index out of range")
    return range(*(place + len(sequence) if place < 0 else place for place in places))


def occurrences(sequence, item, start, end):
    within = span(sequence, start, end)
    if isinstance(sequence, list):
        return [at for at in within if equal(sequence[at], item)]
    check(require(item, str), "item")
    return [at for at in within if sequence.startswith(item, at, within.stop)]


def ranked(sequence, key):
    """Pairs of what an item is ordered by, and the item."""
    items = list(sequence)
    ranks = [require(key(item) if key else item, int, str) for item in items]
    for rank in ranks:
        require(rank, type(ranks[0]))
    return list(zip([r.lower() if isinstance(r, str) else r for r in ranks], items, strict=True))


def matcher(text, pattern):
    try:
        return Matcher(pattern, text)
    except BadPattern:
        raise Refused("bad pattern") from None


@builtin(TEXT)
def usage(name):
    return USAGES.get(name)


@builtin(SEQUENCE, INT, INT)
def slice_(sequence, start, end=None):
    return like(sequence, (sequence[at] for at in span(sequence, start, end)))


@builtin(SEQUENCE, ANY, INT, INT)
def find(sequence, item, start=0, end=None):
    return min(occurrences(sequence, item, start, end), default=None)


@builtin(SEQUENCE, ANY, INT, INT)
def count(sequence, item, start=0, end=None):
    return len(occurrences(sequence, item, start, end))


@builtin(SEQUENCE)
def reverse(sequence):
    return sequence[::-1]


@builtin(SEQUENCE, FUNCTION)
def map_(sequence, change):
    return [change(item) for item in list(sequence)]


@builtin(SEQUENCE, FUNCTION)
def filter_(sequence, test):
    return like(sequence, [item for item in list(sequence) if truthy(test(item))])


@builtin(SEQUENCE, FUNCTION)
def take_while(sequence, test):
    taken = []
    for item in list(sequence):
        if not truthy(test(item)):
            break
        taken.append(item)
    return like(sequence, taken)


@builtin(SEQUENCE, FUNCTION)
def sort(sequence, key=None):
    pairs = sorted(ranked(sequence, key), key=lambda pair: pair[0])
    return like(sequence, (item for _, item in pairs))


@builtin(SEQUENCE, FUNCTION)
def min_(sequence, key=None):
    check(sequence, "sequence")
    return min(ranked(sequence, key), key=lambda pair: pair[0])[1]


@builtin(LIST)
def sum_(numbers):
    return sum(require(number, int) for number in numbers)


@builtin(SEQUENCE, INT)
def windows(sequence, size):
    check(size > 0, "size")
    return [sequence[at : at + size] for at in range(len(sequence) - size + 1)]


@builtin(SEQUENCE, INT)
def repeat(sequence, times):
    check(times >= 0, "times")
    check_length(len(sequence) * times)
    return sequence * times


@builtin(INT, INT, INT)
def range_(start, end, step=1):
    check(step, "step")
    check_length(len(range(start, end, step)[: MOST_ITEMS + 1]))
    return list(range(start, end, step))


@builtin(LIST, INT, ANY)
def insert(items, index, item):
    items.insert(checked_index(items, index), item)


@builtin(LIST)
def pop(items):
    check(items, "items")
    return items.pop()


@builtin(LIST, TEXT)
def join(items, separator=" "):
    return separator.join(map(show, items))


@builtin(TEXT, TEXT)
def split(text, separator=" "):
    check(separator, "separator")
    return text.split(separator)


@builtin(ANY, INT, TEXT)
def pad_right(value, width, fill=" "):
    """Columns must line up, so a value that is too wide is cut, and ends in a mark."""
    check(width > 0, "width")
    check(len(fill) == 1, "fill")
    check_length(width)
    text = show(value)
    return text.ljust(width, fill) if len(text) <= width else text[: width - 1] + "~"


@builtin(TEXT)
def number(text):
    return int(text) if re.fullmatch("-?[0-9]+", text) else None


@builtin(TEXT, TEXT)
def matches(text, pattern):
    return matcher(text, pattern).search(0) is not None


@builtin(TEXT, TEXT)
def groups(text, pattern):
    spans = matcher(text, pattern).search(0)
    return spans and [found and text[slice(*found)] for found in spans]
