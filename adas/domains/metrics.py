"""Reads and scores short answers. Feedback never gives the expected answer away."""

import json
import re
import string
import unicodedata
from contextlib import suppress
from fractions import Fraction
from typing import Any

from adas.domains.task_files import Row
from adas.records.tasks import Score
from adas.templates import render

ANSWER_FIELDS = ("answer", "final_answer", "refined_answer")
TOLERANCE = Fraction(1, 10**6)
CONCLUSION = re.compile(r"(?i)####|\\boxed|\b(?:answer|option|choice)\W*(?:is\b|:|=)|答えは|答案是")
HEDGE = re.compile(
    r"(?i)\b(?:or|maybe|perhaps|may|might|could|also|alternativ\w+|answer|no)\b|^\W*\d"
)
WORKING = re.compile(r"\A[\d\s.,$()]+(?:[-+*/x×÷][\d\s.,$()]+)+=")
ASCII_FORMS = str.maketrans("，．－−／\u00a0\u202f\u2009’", ",.--/   '")
NUMBER = re.compile(
    r"""
    (?P<minus> (?<![A-Za-z\d]) - [$€£¥]? )?
    (?: (?P<grouped> (?!0) \d{1,3} (?: (?:,\d\d){0,9} (?:,\d{3}){1,9} | (?:[ ']\d{3}){1,9} )
                     (?:\.\d+)? (?!,?\d|[ ]\d{3},) )                                  # 1,200.5
      | (?P<comma> \d{1,3} (?: (?:[. ]\d{3}){1,9} ,\d+ | (?:\.\d{3}){2,9} ) (?!\d)  # 1.200,5
                 | \d+,\d+ )
      | (?P<plain> \d+/\d+ | (?: \d+ (?:\.\d+)? | (?<![\w.]) \.\d+ ) (?:[eE][-+]?\d{1,3})? )
    )""",
    re.VERBOSE,
)
MAX_DIGITS = 100


def answer_fields(
    template: str, only_digits: bool = False, **values: object
) -> dict[str, dict[str, Any]]:
    """Describes the fields that designs keep their answers in.

    `only_digits` is for a local model, which keeps to no format that the schema doesn't enforce.
    """
    form = {"type": "string", "pattern": r"^-?[0-9]{1,12}(\.[0-9]{1,6})?$"} if only_digits else {}
    return {name: {"description": render(template, **values), **form} for name in ANSWER_FIELDS}


def unwrap(answer: Any) -> Any:
    """The value inside {"answer": value}, or inside a list or an object that holds only it."""
    if isinstance(answer, dict) and "answer" in answer:
        return unwrap(answer["answer"])
    if isinstance(answer, dict | list) and len(answer) == 1:
        return unwrap(*(answer.values() if isinstance(answer, dict) else answer))
    return answer


def spell(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return (
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
    )


def accepted(targets: Any) -> list[Any]:
    return targets if isinstance(targets, list) else [targets]


def after_conclusion(text: str) -> str:
    """What follows the first "the answer is" or the like; else all of the text."""
    return CONCLUSION.split(text, maxsplit=1)[-1]


def read_number(answer: Any) -> Fraction | None:
    """The one number that an answer gives. None if it gives several, or none."""
    value = unwrap(answer)
    text = " or ".join(map(spell, value)) if isinstance(value, list) else spell(value)
    text = text.translate(ASCII_FORMS).replace("{,}", ",")
    conclusion = WORKING.sub("", after_conclusion(text))
    sentence, _, rest = conclusion.partition(". ")
    is_firm = CONCLUSION.search(text) and not HEDGE.search(rest)
    for part in (text, conclusion, sentence if is_firm else ""):
        with suppress(ValueError, ZeroDivisionError):
            if len(numbers := set(map(_value, NUMBER.finditer(part)))) == 1:
                return numbers.pop()
    return None


def _value(number: re.Match[str]) -> Fraction:
    if len(number[0]) > MAX_DIGITS:
        raise ValueError("too many digits")
    if number["comma"]:
        digits = re.sub(r"[. ]", "", number["comma"]).replace(",", ".")
    else:
        digits = re.sub(r"[, ']", "", number["grouped"] or number["plain"])
    return -Fraction(digits) if number["minus"] else Fraction(digits)


def checked_number(row: Row, target: Any) -> str:
    """A file's target in plain digits. It must be a number and nothing more."""
    text = spell(target).rpartition("####")[2].strip()
    beside = NUMBER.sub("", text.translate(ASCII_FORMS), count=1)
    number = read_number(text)
    if number is None or beside.strip(" +$€£¥%"):
        raise row.error(f"the answer {text[:60]!r} is not a number. Write it like 1200 or -3.5.")
    # Semicolons come from places where a comma marks decimals and a point groups thousands.
    if row.separator == ";" and re.fullmatch(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*", text):
        cure = "Leave out a thousands mark, or add a 0 to the decimals."
        raise row.error(f"the answer {text!r} could have thousands or decimals. {cure}")
    return _digits(number)


def _digits(number: Fraction) -> str:
    # A fraction is exact where a float would overflow or round.
    short = abs(number) < 10**15 and Fraction(str(float(number))) == number
    return spell(float(number)) if short else str(number)


def number_ballot(answer: Any) -> str:
    number = read_number(answer)
    return text_ballot(answer) if number is None else _digits(number)


def text_ballot(answer: Any) -> str:
    """The answer without letter case, spacing, outer quotes or a closing full stop."""
    text = unicodedata.normalize("NFKC", spell(unwrap(answer))).casefold()
    return " ".join(text.split()).lstrip("\"'`").rstrip("\"'`.。") or text.strip()


def score_number(answer: Any, targets: Any) -> Score:
    if (number := read_number(answer)) is None:
        return Score(value=0, feedback="The answer must give exactly one number.")
    expected = map(Fraction, accepted(targets))
    if any(abs(number - goal) <= TOLERANCE * min(abs(goal), Fraction(1)) for goal in expected):
        return Score(value=1)
    return Score(value=0, feedback=f"The answer was read as {_digits(number)[:60]}: wrong.")


def score_exact(answer: Any, targets: Any) -> Score:
    if text_ballot(answer) in map(text_ballot, accepted(targets)):
        return Score(value=1)
    return Score(value=0, feedback="The answer is not exactly an accepted one.")


def score_f1(answer: Any, targets: Any) -> Score:
    """Token F1 as DROP defines it (Dua et al. 2019), best over the accepted answers."""
    best = max(_f1(answer, target) for target in accepted(targets))
    feedback = f"Token F1 {best:g}. Extra words cost as much as missing ones; a wrong number is 0."
    return Score(value=best, feedback=feedback if best < 1 else "")


def _f1(answer: Any, target: Any) -> float:
    given, expected = tokens(answer), tokens(target)
    if not expected:  # only articles or punctuation, such as the grade "A"
        return float(text_ballot(answer) == text_ballot(target))
    numbers = set(filter(_is_number, expected))
    if numbers and not numbers & given:
        return 0
    return round(2 * len(given & expected) / (len(given) + len(expected)), 2)


def tokens(answer: Any) -> set[str]:
    value = unwrap(answer)
    # DROP's file joins the spans of an answer in the same way.
    text = " and ".join(map(spell, value)) if isinstance(value, list) else spell(value)
    text = re.sub(
        r"([\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff])", r" \1 ", text
    )  # scripts without spaces
    words = re.split(r"[\s-]", text.lower())
    marks = str.maketrans("", "", string.punctuation + "、。")
    bare = (word if _is_number(word) else word.translate(marks) for word in words)
    normal = {str(float(word)) if _is_number(word) else word for word in bare}
    return normal - {"", "a", "an", "the"}


def f1_ballot(answer: Any) -> str:
    return " ".join(sorted(tokens(answer))) or text_ballot(answer)


def _is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True
