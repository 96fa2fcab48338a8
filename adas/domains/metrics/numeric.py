"""Scores a number, or an expression that is equal to the target."""

import logging
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from adas.domains.metrics import expressions
from adas.domains.metrics.base import Metric, Schema
from adas.domains.metrics.numbers import NUMBER, SCALE, digits, plain_maths, read_number
from adas.domains.metrics.text import accepted, spell, text_ballot
from adas.domains.task_files import Row
from adas.records.tasks import Score
from adas.sandbox.program import Runner

log = logging.getLogger("adas")
TOLERANCE = Fraction(1, 10**6)
STORED_NUMBER = re.compile(r"-?\d+(?:/\d+|(?:\.\d+)?(?:e[-+]?\d{1,3})?)")
ONLY_DIGITS = {"type": "string", "pattern": r"^-?[0-9]{1,12}(\.[0-9]{1,6})?$"}
BEFORE_A_TARGET = re.compile(r"[ +$€£¥]*(?:\\boxed\{|[a-z] ?=)?[ +$€£¥]*")
NOT_ONE_NUMBER = "The answer must give exactly one number."


class Numeric(Metric):
    """Plain numbers are compared without math-verify, so they score alike on every install."""

    def __init__(self, run: Runner):
        super().__init__()
        self._equal = expressions.Comparer(run).equal

    def checked(self, row: Row, targets: Any) -> list[str]:
        return [_checked(row, target) for target in accepted(targets)]

    def infer_schema(self, targets: Sequence[Any]) -> Schema:
        has_expressions = any(_number(target) is None for target in targets)
        if has_expressions and not expressions.is_installed():
            log.warning(
                "Some targets are expressions, and only an answer that is written the same way "
                "will match. To compare them by value, run %s.",
                expressions.INSTALL,
            )
        return {"format": "latex"} if has_expressions else {}

    def answer_form(self, small_agents: bool) -> Schema:
        return ONLY_DIGITS if small_agents and not self.schema else {}

    def score(self, answer: Any, targets: Sequence[Any]) -> Score:
        number, goals = read_number(answer), list(map(_number, targets))
        for target, goal in zip(targets, goals, strict=True):
            if self._equal(answer, target) if goal is None else _is_close(number, goal):
                return Score(value=1)
        if None in goals:
            return Score(
                value=0, feedback="The answer is not equal to the right one.", kind="wrong"
            )
        if number is None:
            return Score(value=0, feedback=NOT_ONE_NUMBER, kind="unreadable")
        feedback = f"The answer was read as {digits(number)[:60]}: wrong."
        return Score(value=0, feedback=feedback, kind="wrong")

    def rules(self) -> list[Any]:
        return [expressions.is_installed()]

    def unreadable(self, answer: Any) -> str:
        return NOT_ONE_NUMBER if not self.schema and read_number(answer) is None else ""

    def ballot(self, answer: Any) -> str:
        number = read_number(answer)
        return text_ballot(answer) if number is None else digits(number)


def _is_close(number: Fraction | None, goal: Fraction) -> bool:
    return number is not None and abs(number - goal) <= TOLERANCE * min(abs(goal), Fraction(1))


def _number(target: Any) -> Fraction | None:
    return Fraction(text) if STORED_NUMBER.fullmatch(text := spell(target)) else None


def _checked(row: Row, target: Any) -> str:
    """A number in plain digits, without its unit, or else an expression as it is written."""
    text = spell(target).rpartition("####")[2].strip()
    plain, number = plain_maths(text), read_number(text)
    first = NUMBER.search(plain)
    # "2 million" may stand for 2 or for 2000000, and "(5)" or "5-" for 5 or for -5.
    is_clear = first and BEFORE_A_TARGET.fullmatch(plain, 0, first.start())
    if number is not None and is_clear and not (SCALE.search(plain) or plain.endswith("-")):
        # Semicolons come from places where a comma marks decimals and a point groups thousands.
        if row.separator == ";" and re.fullmatch(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*", text):
            cure = "Leave out a thousands mark, or add a 0 to the decimals."
            raise row.error(f"the answer {text!r} could have thousands or decimals. {cure}")
        return digits(number)
    if not expressions.is_expression(text):
        raise row.error(f"the answer {text[:60]!r} is not a number. Write it like 1200 or -3.5.")
    return text
