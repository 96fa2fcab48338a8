"""Carries an edit from one design over to another, word by word."""

import re
from difflib import SequenceMatcher
from itertools import pairwise

from adas.records.designs import MAX_CODE_CHARS
from adas.search.syntax import normalised

TOKEN = re.compile(r"\n| *(?:\w+|\\.|[^ \n])| +")
MOST_TOKENS = 5000  # between the first difference and the last; comparing them is quadratic
Hunk = tuple[int, int, tuple[str, ...]]  # the tokens from start to end, and what replaces them


def merge(base: str, ours: str, theirs: str) -> str | None:
    """`theirs` with our changes to `base` as well. None if they clash, or we add nothing.

    Where both insert text at one place, both are kept, theirs first.
    """
    tokens = TOKEN.findall(base)
    hunks = list(dict.fromkeys(_hunks(tokens, theirs) + _hunks(tokens, ours)))
    hunks.sort(key=lambda hunk: hunk[:2])
    if any(first[1] > second[0] for first, second in pairwise(hunks)):
        return None
    for start, end, new in reversed(hunks):
        tokens[start:end] = new
    merged = "".join(tokens)
    is_usable = len(merged) <= MAX_CODE_CHARS and normalised(merged)
    return merged if is_usable and normalised(merged) != normalised(theirs) else None


def _hunks(old: list[str], code: str) -> list[Hunk]:
    new = TOKEN.findall(code)
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > MOST_TOKENS:
        return [(head, head + len(old), tuple(new))]
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(head + a, head + b, tuple(new[c:d])) for tag, a, b, c, d in steps if tag != "equal"]


def _shared(ours: list[str], theirs: list[str]) -> int:
    """How many tokens they start with in common."""
    differences = (n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
    return next(differences, min(len(ours), len(theirs)))
