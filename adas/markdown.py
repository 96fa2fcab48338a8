"""Finds the fenced code blocks in a model's Markdown, each with the prose that leads to it.

Models put fences inside a README or a Python string without lengthening the outer fence, so a
CommonMark parser would end the block there. Standard library only: exported scripts inline it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

FENCE = re.compile(r"([ \t>]*+(?:(?:[-*+]|\d{1,3}[.)]) +)?)(`{3,}+(?!.*`)|~{3,}+)(.*)")
PYTHON_QUOTES = re.compile(r"""\\.|\"\"\"|'''|["'#]""")
MARKDOWN_FILE = re.compile(r"(?i)\.md\b|\breadme\b")


class CodeBlock(NamedTuple):
    lead: list[str]  # the lines since the block before
    info: str  # what follows the opening fence
    code: str


def code_blocks(text: str) -> Iterator[CodeBlock]:
    lines = re.split(r"\r\n|\r|\n", text.removesuffix("\n"))
    start = at = 0
    is_well_nested = True
    while at < len(lines):
        if not (fence := FENCE.fullmatch(lines[at])):
            at += 1
            continue
        lead, info = lines[start:at], fence[3].strip()
        end = _nested_end(lines, at, fence, lead) if is_well_nested else None
        if end is None:  # a fence or a string is never closed, so go by the plain rule from here
            is_well_nested = False
            rest = range(at + 1, len(lines))
            end = next((n for n in rest if _inner_info(lines[n], fence) == ""), len(lines))
        margin = re.compile(rf"\A[ \t{'>' * ('>' in fence[1])}]{{0,{len(fence[1])}}}")
        code = "".join(margin.sub("", line) + "\n" for line in lines[at + 1 : end])
        yield CodeBlock(lead, info, code)
        start = at = end + 1


def _nested_end(lines: list[str], at: int, fence: re.Match[str], lead: list[str]) -> int | None:
    """The closing line, passing over inner blocks and Python's triple-quoted strings."""
    info = fence[3].strip().lower()
    title = info or " ".join(lead[-3:])
    is_prose = info.startswith(("markdown", "md")) or bool(MARKDOWN_FILE.search(title))
    is_python = not is_prose and (info.startswith("py") or ".py" in title)
    depth, quote = 0, ""
    for number in range(at + 1, len(lines)):
        inner = None if quote else _inner_info(lines[number], fence)
        if inner is None:
            quote = _open_quote(lines[number], quote) if is_python else ""
        elif inner or (is_prose and not depth and _opens_bare_block(lines, number)):
            depth += 1
        elif (depth := depth - 1) < 0:
            return number
    return None


def _inner_info(line: str, outer: re.Match[str]) -> str | None:
    """What follows a fence that could close the outer one. None for any other line."""
    fence = FENCE.fullmatch(line)
    can_close = fence and fence[2].startswith(outer[2]) and len(fence[1]) < len(outer[1]) + 4
    return fence[3].strip() if fence and can_close else None


def _opens_bare_block(lines: list[str], number: int) -> bool:
    """A fence with no language opens a block if prose leads to it and code follows at once."""
    above, below = lines[number - 1].strip(), "".join(lines[number + 1 : number + 2]).strip()
    is_led_to = not above or above.endswith(":") or above.startswith("#")
    is_in_prose = above.endswith(".") and not below.endswith((".", ":"))
    return (is_led_to or is_in_prose) and bool(below) and not below.startswith(("##", "**", "```"))


def _open_quote(line: str, quote: str) -> str:
    """The triple quote that is still open after this line of Python."""
    for mark in PYTHON_QUOTES.findall(line):
        if not quote and mark == "#":
            break
        if quote:
            quote = "" if mark.startswith(quote) else quote
        elif not mark.startswith("\\"):
            quote = mark
    return quote if len(quote) == 3 else ""
