"""Token F1 as DROP defines it (Dua et al. 2019), best over the accepted answers."""

import re
import string
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from adas.domains.metrics.base import Metric
from adas.domains.metrics.text import folded, normal, spell, text_ballot, unwrap
from adas.records.tasks import Score

UNSPACED_SCRIPTS = re.compile(r"([\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff])")
ASCII_MARKS = str.maketrans("", "", string.punctuation + "、。")
NUMBER = re.compile(
    r"(?<![\w.,])(-?)[$€£¥]?((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)(?![.,]?\d)"
)
# A fraction, a time, a version or a decimal with a comma is one token, with its marks.
JOINED_DIGITS = re.compile(
    r"(?<![\d.,])(?!\d{1,3}(?:,\d{3})++(?:\.\d++)?(?![.,]?\d)|\d++\.\d++(?![.,:/]\d))"
    r"\d++(?:[.,:/⁄]\d++)++"
)
ADVICE = "Extra words cost as much as missing ones; a wrong number is 0."


class F1(Metric):
    """A number keeps its sign and its decimal point, whatever stands beside it."""

    def score(self, answer: Any, targets: Sequence[Any]) -> Score:
        best = max(self._f1(answer, target) for target in targets)
        if best == 1:
            return Score(value=1)
        kind = "partly right" if best else "wrong"
        return Score(value=best, feedback=f"Token F1 {best:g}. {ADVICE}", kind=kind)

    def ballot(self, answer: Any) -> str:
        return " ".join(sorted(self._tokens(answer))) or text_ballot(answer)

    def _f1(self, answer: Any, target: Any) -> float:
        given, expected = self._tokens(answer), self._tokens(target)
        if not expected:  # only articles or punctuation, such as the grade "A"
            return float(normal(unwrap(answer)) == normal(unwrap(target)))
        numbers = set(filter(_is_number, expected))
        if numbers and not numbers & given:
            return 0
        return round(2 * len(given & expected) / (len(given) + len(expected)), 2)

    def _tokens(self, answer: Any) -> set[str]:
        value = unwrap(answer)
        # DROP's file joins the spans of an answer in the same way.
        text = " and ".join(map(spell, value)) if isinstance(value, list) else spell(value)
        return self._words(UNSPACED_SCRIPTS.sub(r" \1 ", text)) - {"", "a", "an", "the"}

    def _words(self, text: str) -> set[str]:
        text = folded(text)
        joined, text = JOINED_DIGITS.findall(text), JOINED_DIGITS.sub(" ", text)
        numbers = (Decimal(sign + size.replace(",", "")) for sign, size in NUMBER.findall(text))
        words = re.split(r"[\s-]", NUMBER.sub(" ", text))
        return {*(f"{number.normalize():f}" for number in numbers), *joined, *map(_letters, words)}


class DropF1(F1):
    """The published rule, so that scores compare with others'. It reads 41.5% as 415."""

    def _words(self, text: str) -> set[str]:
        words = re.split(r"[\s-]", text.lower())
        bare = (word if _is_number(word) else word.translate(ASCII_MARKS) for word in words)
        return {str(float(word)) if _is_number(word) else word for word in bare}


def _letters(word: str) -> str:
    kept = (letter for letter in word if unicodedata.category(letter)[0] != "P")
    return "".join(kept).translate(ASCII_MARKS)


def _is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True
