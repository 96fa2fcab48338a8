"""Finds the conclusion of a text. The last one counts, unless the text casts doubt on it."""

import re
from collections.abc import Callable, Iterator, Set
from itertools import islice, pairwise
from typing import NamedTuple

MAX_CHARS = 20_000  # of the end of an answer
MAX_CONCLUSIONS = 50
MARKER = re.compile(
    r"""(?ix) (?P<box> \\(?:boxed|fbox) \s* \{ )
    | \\boxed\b | <answer> | \#{4} (?= [ ]*+ [^\sa-z#]{1,99}+ [ ]*+ $ | [ ]*+[-$]?\d.{0,99}+\Z )
    | \b (?: answer (?: [ ]to[ ](?:the|this|your)[ ]\w{1,20} )? | option | choice
          | label | category | intent | sentiment ) [*_"' ]{0,5}
      (?: [:=] | (?! would[ ]be (?:[^.\n]|\.\d){1,40} \bif\b )
        (?: is | (?:must|should|would|will) [ ] be ) \b
        (?: [ ] (?:therefore|thus|clearly|definitely|indeed|most[ ]likely) \b )? [*_ ]{0,3} :? )
    | ^ [#*_ ]{0,9} (?:final[ ])? answer [*_ ]{0,5} $ | 答えは | 答案[是：:]""",
    re.MULTILINE,
)
# How a text that marks no conclusion may still end in one: "So ...", or one word on its own.
CLOSING = re.compile(
    r"""(?ix) (?: (?: \A | (?<=[.,;!][ ]) | (?<=\n) ) (?:so|therefore|thus|hence) \b ,? [ ]
                | (?<=[.!]) [ ]{0,2} \n{1,3} (?=\S{1,40}\s*\Z) )
    ( (?:[^.?\n]|\.\d){1,200}+ ) \.? [*\s]* \Z"""
)
# A full stop after an initial, as in "C. elegans", ends nothing.
STATEMENT_END = re.compile(
    r"\n|。|</answer>|(?<!\b[A-Z])\.\s|\.\s(?![a-z])|,? (?:because|since|which)\b|, as\b"
)
OPENING = re.compile(r"(?:[\s*_:]|\\\[|\$\$)*")
SENTENCE_END = re.compile(r"[.!?。]\s|\n")
ALTERNATIVE = r"or|maybe|perhaps|possibly|(?:might|could|may)(?: \w+)? be|alternativ\w+"
OFFERS_ANOTHER = re.compile(rf"(?i)\b(?:(?:{ALTERNATIVE}|another)\b|(?:wrong|incorrect) \Z)")
SECOND_THOUGHT = re.compile(
    rf"(?i)\b(?:{ALTERNATIVE}|also(?! verif| check| confirm)|actually|rather|instead|wait"
    r"|no(?=[,.!])|correction|should be|the (?:correct|right|real) \w+ is)\b"
    r"(?=((?:[^.\n]|\.\d){0,60}))"
)
CORRECTION = re.compile(r"(?i)\b(?:oops|sorry|wait|hmm+|my mistake|I (?:forgot|meant|mis\w+))\b")
RETRACTION = re.compile(
    r"(?i)\b(?:that|this|which|it)(?:'s| is| was| seems)? "
    r"(?:fails|wrong|incorrect|a mistake|not (?:right|correct)|can(?:'|no)t be)\b"
)
NO_ANSWER = re.compile(
    r"(?i)(?:(?:I|we|it) )?(?:can(?:'|no)t|do(?:n't| not) know|none|unknown|unclear|impossible"
    r"|undefined|not (?:sure|possible|enough)|no (?:solution|answer|idea))\b"
)
ONLY_A_LIST = re.compile(r"[^\w\n]*(?:(?:\\text|\\q?quad|and)[^\w\n]*){0,4}")
Mentions = Callable[[str], Set[object]]


class Conclusion(NamedTuple):
    start: int
    statement: str
    end: int
    is_boxed: bool


def final_statement(text: str, mentions: Mentions) -> str:
    """The words of the last conclusion; all of the text if it marks none; nothing if in doubt.

    `mentions` gives the possible answers that a piece of text names.
    """
    whole, text = text, text[-MAX_CHARS:]
    marked = list(_conclusions(text))[-MAX_CONCLUSIONS:]
    answers = (each for each in reversed(marked) if each.is_boxed or mentions(each.statement))
    found = list(islice(answers, 2))[::-1]
    if not found:
        return _closing(text, mentions) or (whole if whole == text else "")
    last = found[-1]
    if last != marked[-1] and NO_ANSWER.match(marked[-1].statement):
        return ""
    said = mentions(last.statement)
    if len(found) > 1 and mentions(found[0].statement) != said and _is_rival(text, *found):
        return ""
    return "" if _is_taken_back(text[last.end :], said, mentions) else last.statement


def _conclusions(text: str) -> Iterator[Conclusion]:
    for marker, following in pairwise([*MARKER.finditer(text), None]):
        assert marker
        part = text[marker.end() : following.start() if following else None]
        if marker["box"]:
            start, end = 0, _closing_brace(part)
        else:
            start = next(OPENING.finditer(part)).end()
            stop = STATEMENT_END.search(part, start)
            end = stop.start() if stop else len(part)
        yield Conclusion(marker.start(), part[start:end], marker.end() + end, bool(marker["box"]))


def _closing(text: str, mentions: Mentions) -> str:
    closing = CLOSING.search(text, max(len(text) - 300, 0))
    if not closing or not mentions(closing[1]) or OFFERS_ANOTHER.search(text[-300:]):
        return ""
    # A text that opens with an answer may only be explaining it.
    return closing[1] if mentions(text.split()[0]) <= mentions(closing[1]) else ""


def _closing_brace(text: str) -> int:
    depth = 1
    for brace in re.finditer(r"(?<!\\)[{}]", text):
        if (depth := depth + (1 if brace[0] == "{" else -1)) == 0:
            return brace.start()
    return len(text)


def _is_rival(text: str, earlier: Conclusion, last: Conclusion) -> bool:
    """Whether the last conclusion is offered beside the one before, and not in its place."""
    is_listed = earlier.is_boxed and ONLY_A_LIST.fullmatch(text, earlier.end, last.start)
    lead = SENTENCE_END.split(text[earlier.start : last.start].rstrip("\n"))[-1]
    return bool(is_listed or OFFERS_ANOTHER.search(lead))


def _is_taken_back(rest: str, said: Set[object], mentions: Mentions) -> bool:
    retraction = RETRACTION.search(rest)
    if retraction and mentions(rest[: retraction.start()]) <= said:
        return True
    others = [thought[1] for thought in SECOND_THOUGHT.finditer(rest)]
    if correction := CORRECTION.search(rest):  # what follows must end where it began
        sentences = SENTENCE_END.split(rest[correction.end() :])
        if not said <= next(filter(None, map(mentions, reversed(sentences))), said):
            return True
    following = SENTENCE_END.split(rest.lstrip(".} \n"), maxsplit=1)[0]
    if len(re.sub(r"\band\b", "", following).strip(" ,;$\\()").split()) == 1:
        others.append(following)  # the next item of a list
    return any(mentions(other) - said for other in others)
