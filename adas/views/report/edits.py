"""The difference between two designs' code, word by word, and short enough for a glance."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

WORD = re.compile(r"\w+|\s+|[^\w\s]")
MOST_WORDS = 1500  # comparing them takes their number squared
MOST_LINES = 2000
CONTEXT = 26  # characters on each side of a change
LONGEST = {"del": 60, "ins": 400, "": 100}  # of a piece; what is new matters most
LONGEST_EDIT = 1200
ALIKE = 0.5
Piece = tuple[str, str]  # `del`, `ins` or nothing, and a text


@dataclass(frozen=True)
class Edit:
    places: list[list[Piece]]  # the first of those that changed
    removed: int  # lines
    added: int


@lru_cache(maxsize=512)
def edit_between(old: str, new: str) -> Edit:
    before, after = (code.splitlines()[:MOST_LINES] for code in (old, new))
    places: list[list[Piece]] = []
    removed = added = size = 0
    for kind, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes():
        if kind == "equal":
            continue
        removed, added = removed + j - i, added + m - k
        texts = ("\n".join(line.strip() for line in some) for some in (before[i:j], after[k:m]))
        if size < LONGEST_EDIT and (pieces := list(_pieces(*texts))):
            places.append(pieces)
            size += sum(len(text) for _, text in pieces)
    return Edit(places, removed, added)


def _pieces(old: str, new: str) -> Iterator[Piece]:
    """Words that both start or end with are context. The rest is compared if it is alike."""
    before, after = WORD.findall(old), WORD.findall(new)
    if before == after:
        return
    start = _shared(before, after)
    end = _shared(before[start:][::-1], after[start:][::-1])
    gone, come = before[start : len(before) - end], after[start : len(after) - end]
    head, tail = "".join(before[:start]), "".join(before[len(before) - end :])
    pieces = [("", head if len(head) <= CONTEXT else f"…{_last_words(head)}")]
    pieces += _middle(gone, come)
    pieces.append(("", _cut(tail, CONTEXT)))
    yield from ((kind, _cut(text, LONGEST[kind])) for kind, text in pieces[:40] if text)


def _middle(gone: list[str], come: list[str]) -> Iterator[Piece]:
    blocks = []
    if len(gone) + len(come) <= MOST_WORDS:
        found = SequenceMatcher(None, gone, come, autojunk=False).get_matching_blocks()
        blocks = [(i, j, size) for i, j, size in found if size > 4]  # not a stray word or two
    if sum(size for *_, size in blocks) < ALIKE * min(len(gone), len(come)):
        blocks = []
    old_at = new_at = 0
    for i, j, size in [*blocks, (len(gone), len(come), 0)]:
        yield "del", "".join(gone[old_at:i])
        yield "ins", "".join(come[new_at:j])
        same = "".join(gone[i : i + size])
        yield "", same if len(same) <= 2 * CONTEXT else f"{same[:CONTEXT]}…{same[-CONTEXT:]}"
        old_at, new_at = i + size, j + size


def _shared(these: list[str], those: list[str]) -> int:
    pairs = enumerate(zip(these, those, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(these), len(those)))


def _last_words(text: str) -> str:
    return text[-CONTEXT:].partition(" ")[2] or text[-CONTEXT:]


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}…"
