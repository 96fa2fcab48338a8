"""Replaces a piece of text, or explains why it can't."""

import difflib
import re

MAX_LINES_SHOWN = 40
MAX_LINE_COMPARED = 200
ANCHORS = 3
BOM = "\ufeff"


def replace_once(text: str, old: str, new: str) -> tuple[str, int]:
    """The new text, and the line where it changed. Raises ValueError with advice for a model."""
    if not old:
        raise ValueError("`old` is empty. Give the text to replace, or use write for a whole file.")
    if old == new:
        raise ValueError("`old` and `new` are the same.")
    if _is_crlf(text) or ("\r\n" in text and old not in text):
        old, new = _with_crlf(old), _with_crlf(new)
    first = text.find(old)
    if first < 0:
        raise ValueError(_not_found(text, old, new))
    if text.find(old, first + 1) >= 0:
        found = re.finditer(f"(?={re.escape(old)})", text)
        lines = [str(_line_at(text, m.start())) for m, _ in zip(found, range(10), strict=False)]
        raise ValueError(
            f"`old` occurs more than once, at lines {', '.join(lines)}. "
            "Add the lines around it, so that it occurs once."
        )
    return text[:first] + new + text[first + len(old) :], _line_at(text, first)


def in_form_of(old: str, new: str) -> str:
    """`new` with the line ends and byte order mark of `old`, which models don't reproduce."""
    new = _with_crlf(new) if _is_crlf(old) else new
    return BOM + new.removeprefix(BOM) if old.startswith(BOM) else new


def _is_crlf(text: str) -> bool:
    return 0 < text.count("\r\n") == text.count("\n")


def _with_crlf(text: str) -> str:
    return re.sub(r"\r?\n", "\r\n", text)


def _line_at(text: str, index: int) -> int:
    return text.count("\n", 0, index) + 1


def _not_found(text: str, old: str, new: str) -> str:
    reason = "`old` is not in the file."
    if old.split() and "".join(old.split()) in "".join(text.split()):
        reason = "`old` differs from the file in its spaces, indentation or line breaks."
    elif len(new.strip()) > 10 and new in text:
        reason += " `new` is, so this edit may have been made already."
    lines = text.replace("\r\n", "\n").split("\n")
    wanted = old.strip("\r\n").split("\n")[:MAX_LINES_SHOWN]
    first = _nearest(_comparable(lines), _comparable(wanted))
    if first is None:
        return f"{reason} Nothing in it is similar: read it again."
    shown = [line[:1000] for line in lines[first : first + len(wanted)]]
    where = f"lines {first + 1} to {first + len(shown)}" if shown[1:] else f"line {first + 1}"
    return "\n".join([f"{reason} The nearest text is at {where}:", *shown])


def _comparable(lines: list[str]) -> list[str]:
    return [line.strip()[:MAX_LINE_COMPARED] for line in lines]


def _nearest(lines: list[str], wanted: list[str]) -> int | None:
    """Where the most similar lines start. Only places like the longest wanted lines are tried."""
    starts: set[int] = set()
    for offset in sorted(range(len(wanted)), key=lambda n: -len(wanted[n]))[:ANCHORS]:
        if anchor := wanted[offset]:
            alike = difflib.get_close_matches(anchor, set(lines), cutoff=0.5)
            places = [n for n, line in enumerate(lines) if line in alike or anchor in line]
            starts.update(max(n - offset, 0) for n in places[:50])

    def likeness(start: int) -> float:
        pairs = zip(wanted, lines[start : start + len(wanted)], strict=False)
        return sum(difflib.SequenceMatcher(None, *pair).ratio() for pair in pairs)

    return max(sorted(starts), key=likeness, default=None)
