"""Reads which lettered option an answer picks."""

import re
from collections.abc import Mapping
from typing import Any

from adas.domains.metrics.conclusions import final_statement
from adas.domains.metrics.text import normal, spell, unwrap

LETTERS = "ABCDEFGHIJ"
PLAIN_FORMS = str.maketrans("ＡＢＣＤＥＦＧＨＩＪ（）：’", f"{LETTERS}():'")
LATEX = re.compile(r"\\(?:text\w{0,2}|math\w{2}) ?\{([^{}]{0,200})\}|\\[()]")
# "C is correct" is a conclusion at the start of a clause, but not after "neither A nor" or "if".
IS_CORRECT = re.compile(
    r"""(?mx) (?: ^ | (?<=[.;:][ ]) | \b (?i: so|thus|therefore|hence|but|only
        | (?:think|believe|conclude) (?:[ ]that)? ) ,? [ ] )
    [*(]{0,3} (?i: (?:option|choice) [ ] )? \(? ([A-J]) [*)]{0,3}
    [ ] (?:is|seems|(?:must|would)[ ]be) [ ] (?:the[ ])?
    (?:correct|right|best|answer|most[ ](?:likely|appropriate|accurate)) \b
    (?![^.\n]{0,20}\b(?:if|unless|wrong|incorrect)\b|\?)"""
)
I_PICK = re.compile(
    r"""(?x) (?: \b I (?:'d|'ll|[ ]would|[ ]will)? [ ] (?:choose|pick|select|go[ ]with)
    | (?: \A | (?<=[.\n]) [ ]? | \b(?:[Ss]o|I[ ]think)[ ] ) [Ii]t (?:'s|[ ]is|[ ]must[ ]be)
    | \b (?:[Tt]his|[Tt]hat|which) [ ] (?:corresponds[ ]to|matches|is (?=[ ]option|[ ]choice)) )
    [ ] (?:option[ ]|choice[ ])? (?= [*(]{0,3} [A-J] [*)]{0,3} (?:[.,\n]|\Z) )"""
)
# A letter alone, or one marked as a label: the A of "A dog" is neither.
LABEL = re.compile(
    r"(?is)\W*+(?:(?:option|choice|letter)\W++)?([A-J])"
    r"(?:\W*+\Z|[)\]}:*]|[.,]?\n|\.\s| [-(] ?|,? (?:because|as|since)\b|, not\b)"
)
ANOTHER_LABEL = re.compile(
    r"(?:\b(?:or|and)|[,;/\n]) ?(?:[Oo]ption )?\(?([A-J])[).:]|(?<!\S)\(?([A-J])\) \S"
    r"|\bor ([A-J])\b"
)
ONLY_LETTERS = re.compile(r"(?:\W|\b(?:[A-J]|or|and)\b)*+")
LETTER = re.compile(r"(?a)(?<![\w'])(?![AI] (?!or\b|and\b|is\b)[a-z])[A-J](?![\w'À-ž])")
DENIAL = re.compile(
    r"(?i)\W{0,5}(?:(?:is|was|seems|looks|must be) (?:wrong|incorrect|false|unlikely|ruled out)"
    r"|(?:is|was|seems|looks|does|could|would|can) ?not|\w{2,6}n't|fails|wrong|incorrect|no\b[,.])"
)


def read_choice(answer: Any, options: Mapping[str, str]) -> str | None:
    """The one letter that an answer picks, by its label or by the option's whole text."""
    value = unwrap(answer)
    if isinstance(value, list | dict | None) or not (text := spell(value).strip()):
        return None

    def mentions(part: str) -> set[str]:
        named = (_whole_option(part, options), _label(part))
        return {*options.keys() & LETTER.findall(part), *filter(None, named)}

    if letter := _whole_option(text, options):
        return letter
    text = LATEX.sub(r"\1", text).translate(PLAIN_FORMS).replace("です", "")
    text = I_PICK.sub(" answer: ", IS_CORRECT.sub(r" answer: (\1).\n", text))
    statement = final_statement(text, mentions)
    if letter := _whole_option(statement, options):
        return letter
    if not (label := LABEL.match(statement)) or (letter := _label(statement)) not in options:
        return None
    # One option's letter with another's words picks neither.
    rest = normal(statement[label.end() :])
    named = [each for each, option in options.items() if option and normal(option) == rest]
    return letter if letter in named or not named else None


def _whole_option(text: str, options: Mapping[str, str]) -> str | None:
    """The option whose text this is. Tried before labels, as "C. elegans" looks like one."""
    if (letter := text.strip("(). ").upper()) in options:
        return letter
    said = normal(text)
    quoted = [
        letter
        for letter, option in options.items()
        for form in ("{1}", "{0}) {1}", "({0}) {1}", "{0}. {1}", "{0}: {1}")
        if option and said == normal(form.format(letter, option))
    ]
    return quoted[0] if len(quoted) == 1 else None


def _label(text: str) -> str | None:
    if not (label := LABEL.match(text)):
        return None
    letter, rest = label[1].upper(), text[label.end(1) :]
    others = {"".join(found) for found in ANOTHER_LABEL.findall(rest)}
    if ONLY_LETTERS.fullmatch(rest):
        others |= set(rest) & set(LETTERS)
    return letter if others <= {letter} and not DENIAL.match(rest) else None
