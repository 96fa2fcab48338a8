"""Operators and built-in functions."""

import operator

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Thrown(Exception):
    def __init__(self, value):
        self.value = value
        self.line = None


def require(value, *types):
    if type(value) not in types:
        raise Thrown("type error")
    return value


def truthy(value):
    return value is not None and value is not False


def show(value, nested=False):
    match value:
        case None:
            return "nil"
        case bool() | int():
            return str(value).lower()
        case str():
            return f'"{value}"' if nested else value
        case list():
            return "".join(list_pieces(value))
    return "<fn>"


def list_pieces(items):
    yield "["
    stack = [enumerate(items)]
    while stack:
        for index, item in stack[-1]:
            if index:
                yield ", "
            if isinstance(item, list):
                yield "["
                stack.append(enumerate(item))
                break
            yield show(item, True)
        else:
            yield "]"
            stack.pop()


def equal(left, right):
    """Uses no recursion, and compares each pair of lists once."""
    pending, seen = [(left, right)], set()
    while pending:
        left, right = pending.pop()
        if type(left) is not type(right):
            return False
        if not isinstance(left, list):
            if left != right:
                return False
        elif len(left) != len(right):
            return False
        elif (id(left), id(right)) not in seen:
            seen.add((id(left), id(right)))
            pending.extend(zip(left, right, strict=True))
    return True


def binary(symbol, left, right):
    if symbol in ("==", "!="):
        return equal(left, right) == (symbol == "==")
    require(right, type(left))
    if symbol in ORDERINGS:
        return ORDERINGS[symbol](require(left, int, str), right)
    if symbol == "+":
        return require(left, int, str, list) + right
    require(left, int)
    if symbol in ("-", "*"):
        return left - right if symbol == "-" else left * right
    if right == 0:
        raise Thrown("division by zero")
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    return quotient if symbol == "/" else left - quotient * right


def checked_index(sequence, index):
    if not -len(sequence) <= require(index, int) < len(sequence):
        raise Thrown("index out of range")
    return index


def builtin(count, function):
    def call(*arguments):
        if len(arguments) != count:
            raise Thrown("wrong argument count")
        return function(*arguments)

    return call


BUILTINS = {
    "print": lambda *values: print(*map(show, values)),
    "len": builtin(1, lambda value: len(require(value, str, list))),
    "str": builtin(1, show),
    "push": builtin(2, lambda items, value: require(items, list).append(value)),
}
