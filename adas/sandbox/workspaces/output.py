"""Makes a command's output fit for a prompt: the same on every run, and not too long."""

import re
from collections.abc import Callable

VARYING = {
    # Durations, as pytest, unittest, cargo, go, jest and node print them
    r"(?m)^(=* ?(?:\d+ [a-z]+[\w, ]{0,200}|no tests ran|Ran \d+ tests?)) in \d+\.\d+s"
    r"(?: \([\d:]+\))?(?: =+)?$": r"\1",
    r"(?m)^=+ (?=\d+ [a-z]+[\w, ]{0,200}$|no tests ran$)": "",
    r"(?m)^\d+\.\d\ds (?=call|setup|teardown)": "",
    r"(?m)(; finished| target\(s\)) in \d+\.\d+s$": r"\1",
    r"(?m)^((?:ok|FAIL) *\t\S+)\t\d+\.\d+s$": r"\1",
    r"(?m)^( *(?:--- [A-Z]+:|[✓✕✔✖]) .{0,300}) \([\d.]+ ?m?s\)$": r"\1",
    r"(?m)^(?:Time: +[\d.]+ m?s.*|[ #\u2139]*duration_ms:? [\d.]+)\n": "",
    # The date in `ls -l`
    r"(?m)^([-dlp][-rwxsStT]{9}\S? +\d+ \S+ +\S+ +\S+) \w{3} [ \d]\d [ \d:]{5} ": r"\1 ",
    r"\bat 0x[0-9a-f]{6,}": "at 0x...",
    r"(Mock [^<>\n]{0,200}id=')\d+": r"\1...",
    r"(?<=/)tmp(?:[a-z0-9_]{8}|\.[A-Za-z0-9]{10})\b": "tmp...",
    r"(?<=/)pytest-of-[^/\s]+/pytest-\d+": "pytest-...",
}


def without_varying(text: str) -> str:
    for pattern, replacement in VARYING.items():
        text = re.sub(pattern, replacement, text)
    return text


def trim(text: str, limit: int, how_to_see: Callable[[int, int], str], first_line: int = 1) -> str:
    """Leaves out the middle. `how_to_see` is given the first and the last line left out."""
    if len(text) <= limit:
        return text
    head, tail = text[: limit // 2], text[-limit // 2 :]
    head = head[: head.rfind("\n") + 1] or head
    tail = tail.partition("\n")[2] or tail
    first = first_line + head.count("\n")
    last = first_line + text.count("\n", 0, len(text) - len(tail) - 1)
    note = f"[... lines {first} to {last} are left out. {how_to_see(first, last)} ...]"
    return "\n".join([head.removesuffix("\n"), note, tail])
