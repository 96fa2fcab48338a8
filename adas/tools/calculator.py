"""Arithmetic without `eval`. It runs outside the sandbox, so no operation may take long."""

import ast
import math
from typing import Annotated, Any

from pydantic import Field
from simpleeval import DEFAULT_OPERATORS, SimpleEval

MAX_EXPRESSION = 1000
MAX_DIGITS = 4000
SYMBOLS = str.maketrans({"^": "**", "×": "*", "÷": "/", "−": "-"})
NumberAsText = Annotated[str, Field(json_schema_extra={"format": "decimal"})]


def calculator(expression: str) -> NumberAsText:
    """Works out arithmetic such as (3 + 4) * 2 ** 5 / sqrt(9)."""
    text = str(expression).strip().translate(SYMBOLS)
    if len(text) > MAX_EXPRESSION:
        raise ValueError(f"the expression is longer than {MAX_EXPRESSION} characters")
    try:
        tree = ast.parse(text, mode="eval")
    except SyntaxError as error:
        raise ValueError(f"{error.msg}. Give only numbers and operators, like 2 * 3.5") from error
    for node in ast.walk(tree):
        if isinstance(node, ast.Tuple):
            raise ValueError("write numbers without commas")
        is_text = isinstance(node, ast.Constant) and not isinstance(node.value, int | float)
        if is_text or isinstance(node, ast.Attribute | ast.JoinedStr | ast.LShift):
            raise ValueError(f"use only numbers, operators and {', '.join(FUNCTIONS)}")
    evaluator = SimpleEval(
        DEFAULT_OPERATORS | {ast.Pow: _power}, FUNCTIONS, {"pi": math.pi, "e": math.e}
    )
    value = evaluator.eval(text, previously_parsed=tree.body)
    if callable(value):
        raise ValueError("a function needs its argument, as in sqrt(9)")
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _power(base: float, exponent: float) -> Any:
    if base and exponent * math.log10(abs(base)) > MAX_DIGITS:
        raise ValueError(f"the result has more than {MAX_DIGITS} digits")
    return base**exponent if isinstance(exponent, int) else math.pow(base, exponent)


def _factorial(number: int) -> int:
    if number > 1000:
        raise ValueError("factorial takes numbers up to 1000")
    return math.factorial(number)


def _round(number: float, digits: int = 0) -> float:
    return round(float(number), digits)  # an int would first work out 10 ** -digits


FUNCTIONS = {"abs": abs, "min": min, "max": max, "round": _round, "factorial": _factorial} | {
    name: getattr(math, name)
    for name in ("sqrt", "exp", "log", "log2", "log10", "sin", "cos", "tan", "floor", "ceil", "gcd")
}
