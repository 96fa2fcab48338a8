"""Reads the one number that an answer gives, in prose or in LaTeX."""

import re
import unicodedata
from fractions import Fraction
from typing import Any

from adas.domains.metrics.conclusions import final_statement
from adas.domains.metrics.text import spell, unwrap

MAX_DIGITS = 100
ASCII_FORMS = str.maketrans("，．－−–—‐‑‒―﹣／⁄\u00a0\u202f\u2009’", ",.---------//   '")
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6}
SCALES |= {"crore": 10**7, "billion": 10**9, "trillion": 10**12}
SCALES |= {"百": 100, "千": 10**3, "万": 10**4, "億": 10**8, "亿": 10**8}
SCALE = re.compile(rf"(?i)[ -]{{0,3}}({'|'.join(SCALES)})(?:s?\b|(?<![a-z]))")
# Each turns one piece of LaTeX, Markdown or prose into what NUMBER reads.
REWRITES = [
    (r"(?m)^A: (?=[^\n]*\s*\Z)", "Answer: "),  # as GSM8K's solutions end
    (r"\{,\}|,\\! ?", ","),
    (r"\\[,;: ]|\\q?quad|~", " "),
    (r"\\!|\\left|\\right|\\displaystyle|\\[()\[\]]|\^\{?\\circ\}?|\\degree", ""),
    (r"\\(?:[Ll]arge|color\{\w{1,20}\}|pounds|euro)", ""),
    (r"\\([$%])", r"\1"),
    (r"\\(?:text\w{0,2}|math(?:rm|bf|it)|mbox) ?\{([^{}]{0,200})\}", r" \1"),
    (r"(?<!\d)\*\*|\*\*(?!\d)", ""),
    (r"\\times|\\cdot", "×"),
    (r"\\div", "÷"),
    (r"\\approx", "="),
    (r"(?<=\d) ?[×x*] ?10\^\{?(-?\d{1,3})\}?", r"e\1"),
    (r"\\[dtc]?frac ?(?:\{ ?(-?\d+) ?\}|(\d)) ?(?:\{ ?(\d+) ?\}|(\d))", r" \1\2/\3\4"),
    (r"(?i)\b((?:[kcdm]?m|in|ft|yd|mi|s|[a-z]{4,12})\.?)\^\{?[23]\}?", r"\1"),  # a unit's power
    (r"(?i)\b(?:minus|negative) (?=[$\d])|(?:(?<=[{=])|(?<== )|\A)- {1,2}(?=\d)", "-"),
    (r"- (?=\d+/\d)", "-"),
]
PATTERNS = [(re.compile(pattern), replacement) for pattern, replacement in REWRITES]
NUMBER = re.compile(
    r"""
    (?P<minus> (?<![A-Za-z\d]) - [$€£¥]? )?
    (?: (?P<whole> (?<!\d) \d{1,9} ) [ ]{1,2} (?P<part> \d{1,9}/\d{1,9} )              # 2 1/2
      | (?P<grouped> (?!0) \d{1,3} (?: (?:,\d\d){0,9} (?:,\d{3}){1,9} | (?:[ ']\d{3}){1,9} )
                     (?:\.\d+)? (?!,?\d|[ ]\d{3},) )                                  # 1,200.5
      | (?P<comma> \d{1,3} (?: (?:[. ]\d{3}){1,9} ,\d+ | (?:\.\d{3}){2,9} ) (?!\d)  # 1.200,5
                 | \d+,\d+ )
      | (?P<plain> \d+/\d+ | (?: \d+ (?:\.\d+)? | (?<![\w.]) \.\d+ ) (?:[eE][-+]?\d{1,3})? )
    )""",
    re.VERBOSE,
)
WORKING = re.compile(r"\A(?:[A-Za-z ]++=)?(?:[\d\s.,$()]++(?:[-+*/x×÷][\d\s.,$()]++)++=)+")
# With any of these, the number is part of an expression or a bound, and not the answer itself.
MATHS = re.compile(
    r"[\\√∛π∞±^≤≥≠]|\A\s*\d+!\s*\Z|\b(?:sqrt|pi|squared|cubed|factorial|root of)\b"
    r"|[(\[]-?\d++,\d++[)\]]|\|-?\d++\|"  # a pair, an interval or an absolute value
)
BEFORE = re.compile(
    r"""(?ix) (?: \b (?:not|n't|never|than|least|most|twice|half[ ]of|log|ln|sin|cos|tan|exp)
    | \b (?: (?<!left[ ]) over | under | above | below )
    | n't (?:[ ]be)? | not[ ]be | (?<![-=])[<>]=? | [\w)][ ]?[+×÷/] | [\w)]\* | [\w)][ ]\*[ ]
    | \b[b-z][ ]?-[ ]? ) [ ({$]* \Z"""
)
AFTER = re.compile(
    r"""(?x) [⁰¹²³⁴-⁹] | (?:k|K|M|B|bn)\b | \+
    | [ ]? (?:[+×÷<>] | [-*/][ ]?[a-gi-rt-z]\b | \*[ ]?\d)
    | [ ]? (?![ap]\.m|a[ ]) [a-fi-knp-rt-z] (?![^\W\d]|['/]) | [ ]or[ ](?:more|less|fewer|so)\b
    | [ ]is[ ](?:wrong|incorrect|not)\b | [ ](?:third|quarter|fifth|tenth)s\b
    | [ ]and[ ](?:a|one)[ -](?:half|third|quarter) | [ ](?i:mil|mn|bn|mio|millones|millionen)\b"""
)


def read_number(answer: Any) -> Fraction | None:
    """None if the answer gives several numbers, or none, or an expression such as 6π."""
    value = unwrap(answer)
    text = " or ".join(map(spell, value)) if isinstance(value, list) else spell(value)
    statement = WORKING.sub("", final_statement(plain_maths(text), _mentions))
    if len(numbers := _mentions(statement)) != 1 or MATHS.search(statement):
        return None
    for number in NUMBER.finditer(statement):
        before = statement[max(number.start() - 20, 0) : number.start()]
        if BEFORE.search(before) or AFTER.match(statement, number.end()):
            return None
    return numbers.pop()


def plain_maths(text: str) -> str:
    text = re.sub("[¼-¾⅐-⅞]", lambda part: " " + unicodedata.normalize("NFKC", part[0]), text)
    text = text.translate(ASCII_FORMS)
    for pattern, replacement in PATTERNS:
        text = pattern.sub(replacement, text)
    return text


def digits(number: Fraction) -> str:
    # A fraction is exact where a float would overflow or round.
    short = abs(number) < 10**15 and Fraction(str(float(number))) == number
    return spell(float(number)) if short else str(number)


def _mentions(text: str) -> set[Fraction | None]:
    return set(map(_value, NUMBER.finditer(text)))


def _value(number: re.Match[str]) -> Fraction | None:
    if len(number[0]) > MAX_DIGITS:
        return None
    if number["comma"]:
        written = re.sub(r"[. ]", "", number["comma"]).replace(",", ".")
    else:
        written = re.sub(r"[, ']", "", number["part"] or number["grouped"] or number["plain"])
    try:
        value = int(number["whole"] or 0) + Fraction(written)
    except ZeroDivisionError:
        return None
    end = number.end()
    while (scale := SCALE.match(number.string, end)) and end - number.end() < 30:
        value, end = value * SCALES.get(scale[1].casefold(), 1), scale.end()
    return -value if number["minus"] else value
