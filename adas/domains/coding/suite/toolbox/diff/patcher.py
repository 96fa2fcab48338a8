"""Read and apply unified diffs."""

import re
from itertools import dropwhile, takewhile
from typing import NamedTuple

HEADER = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class MalformedPatch(Exception):
    pass


class Hunk(NamedTuple):
    position: int
    old: list
    new: list
    leading: int
    trailing: int


def context_length(signs):
    return len(list(takewhile(lambda sign: sign == " ", signs)))


def read_hunk(header, lines, reverse):
    numbers = HEADER.match(header)
    if not numbers:
        raise MalformedPatch
    start, count, new_start, new_count = map(int, numbers.groups("1"))
    signs, texts = [], []
    for line in lines:
        if line[0] == "\\" and texts:
            texts[-1] = texts[-1].removesuffix("\n")
        elif line[0] in " -+\n":
            signs.append(line[0].replace("\n", " "))
            texts.append(line[1:].removesuffix("\n") + "\n")
        else:
            raise MalformedPatch
    old = [text for sign, text in zip(signs, texts, strict=True) if sign != "+"]
    new = [text for sign, text in zip(signs, texts, strict=True) if sign != "-"]
    if (len(old), len(new)) != (count, new_count) or set(signs) <= {" "}:
        raise MalformedPatch
    if reverse:
        start, old, new = new_start, new, old
    position = start - 1 if old else start
    return Hunk(position, old, new, context_length(signs), context_length(signs[::-1]))


def read_patch(lines, reverse):
    sections = []
    for line in dropwhile(lambda line: not line.startswith("@@"), lines):
        if line.startswith("@@"):
            sections.append((line, []))
        else:
            sections[-1][1].append(line)
    if not sections:
        raise MalformedPatch
    return [read_hunk(header, body, reverse) for header, body in sections]


def locate(hunk, lines, floor, drift, max_fuzz):
    """Give the fuzz, offset, matched span and replacement of a hunk, or None."""
    for fuzz in range(min(max_fuzz, max(hunk.leading, hunk.trailing)) + 1):
        head, tail = min(fuzz, hunk.leading), min(fuzz, hunk.trailing)
        old = hunk.old[head : len(hunk.old) - tail]
        stated = hunk.position + head
        places = [
            (abs(at - stated - drift), at)
            for at in range(floor, len(lines) - len(old) + 1)
            if lines[at : at + len(old)] == old
        ]
        if places:
            at = min(places)[1]
            return fuzz, at - stated, at, at + len(old), hunk.new[head : len(hunk.new) - tail]
    return None


def apply(hunks, lines, max_fuzz):
    """Give the patched lines, and for each hunk its offset and fuzz, or None if it failed."""
    result, outcomes = [], []
    done = drift = 0
    for hunk in hunks:
        found = locate(hunk, lines, done, drift, max_fuzz)
        if found is None:
            outcomes.append(None)
            continue
        fuzz, offset, start, end, replacement = found
        result += lines[done:start] + replacement
        done, drift = end, offset
        outcomes.append((offset, fuzz))
    result += lines[done:]
    return [line.removesuffix("\n") + "\n" for line in result[:-1]] + result[-1:], outcomes
