"""Takes validation answers out of text that the meta agent will read."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from adas.records.tasks import Task
from adas.search.wording import WORD

MARK = "[withheld]"
QUOTE = 3  # words in a row that count as quoting a longer answer
NUMBER_OR_WORD = re.compile(rf"(\d+(?:,\d{{3}})*(?:\.\d+)?)\b|{WORD.pattern}")


def without_answers(text: str, tasks: Iterable[Task]) -> str:
    """The text with the tasks' answers masked, whether whole, in part or as Python prints them."""
    accepted = (t.targets if isinstance(t.targets, list) else [t.targets] for t in tasks)
    values = [value for targets in accepted for each in targets for value in _values(each)]
    spellings = {spell(value).strip() for value in values for spell in (str, repr, json.dumps)}
    text = _without_quotes(text, spellings)
    whole = {str(value).strip() for value in values} - {""}
    # An answer may also be a mere symbol, or be joined to the next word, as in Korean.
    for answer in sorted(whole, key=lambda answer: (-len(answer), answer)):
        # Withholding each "a" would show that the answer is A.
        pattern = re.escape(answer) if len(answer) == 1 else f"(?ui:{re.escape(answer)})"
        text = re.sub(rf"(?a)(?<!\w){pattern}(?!\w)", MARK, text)
    return text


def _values(target: Any) -> Iterator[Any]:
    """The texts and numbers in an answer. A row of numbers stays whole."""
    if isinstance(target, dict):
        target = list(target.values())
    elif isinstance(target, list) and all(isinstance(item, int) for item in target):
        target = str(target)
    if isinstance(target, list):
        yield from (value for item in target for value in _values(item))
    elif target is not None:
        yield target


def _without_quotes(text: str, answers: Iterable[str]) -> str:
    quotes: set[tuple[object, ...]] = set()
    for answer in answers:
        keys = [_key(word) for word in NUMBER_OR_WORD.finditer(answer)]
        quotes |= {tuple(keys[n : n + QUOTE]) for n in range(max(len(keys) - QUOTE, 0) + 1)}
    words = list(NUMBER_OR_WORD.finditer(text))
    keys = [_key(word) for word in words]
    quoted = {
        word.start()
        for n in range(len(words))
        for end in range(n + 1, n + QUOTE + 1)
        if tuple(keys[n:end]) in quotes
        for word in words[n:end]
    }
    text = NUMBER_OR_WORD.sub(lambda word: MARK if word.start() in quoted else word[0], text)
    return re.sub(rf"{re.escape(MARK)}(?:[\W_]*?{re.escape(MARK)})+", MARK, text)


def _key(word: re.Match[str]) -> object:
    if word[1]:
        return float(word[1].replace(",", ""))
    return word[0] if len(word[0]) == 1 else word[0].casefold()
