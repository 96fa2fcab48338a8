"""Telling a new design from a near-copy, and naming what the archive has too much of."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from adas.records.designs import Design
from adas.search.sketch import Sketch, sketch
from adas.search.wording import words

# The shares of features that a near-copy has in common; see benchmarks/novelty.py.
SAME_WIRING = 0.8
SAME_WORDING = 0.6
FRESH_WORDING = 50  # this many new pairs of words are a rewrite, however long the rest
BITS = 4096
RECENT = 30


class Fingerprint(NamedTuple):
    """Wiring and wording are sets of features, each hashed into the bits of an integer."""

    steps: int
    wiring: int
    wording: int


def near_copy(code: str, others: Iterable[Design]) -> Design | None:
    """The closest design whose wiring and wording both nearly match, the earliest among equals."""
    if not (ours := fingerprint(code)):
        return None
    matches = [
        (wiring + wording, other)
        for other in others
        if (theirs := fingerprint(other.code))
        and theirs.steps == ours.steps  # one step more is new wiring, however large the design
        and (wiring := _overlap(ours.wiring, theirs.wiring)) >= SAME_WIRING
        and (wording := _overlap(ours.wording, theirs.wording)) >= SAME_WORDING
        and (ours.wording & ~theirs.wording).bit_count() < FRESH_WORDING
    ]
    return max(matches, key=lambda match: match[0])[1] if matches else None


def overused(designs: Sequence[Design]) -> list[str]:
    """Up to five roles and two wirings, each found in a third or more of the latest designs."""
    sketches = [found for design in designs[-RECENT:] if (found := sketch(design.code))]
    roles = Counter(phrase for found in sketches for phrase in _roles(found))
    wirings = Counter(_wiring(found) for found in sketches if found.agent_calls)
    common = roles.most_common(5) + wirings.most_common(2)
    return [phrase for phrase, count in common if count >= max(3, len(sketches) / 3)]


@lru_cache(maxsize=2**17)
def fingerprint(code: str) -> Fingerprint | None:
    if not (found := sketch(code)):
        return None
    nodes = [f"{node} {copy}" for node, n in Counter(found.nodes).items() for copy in range(n)]
    pairs = [f"{a} {b}" for text in found.texts for a, b in pairwise(["", *words(text)])]
    return Fingerprint(len(nodes), _bits([*nodes, *found.operations]), _bits(pairs))


def _overlap(ours: int, theirs: int) -> float:
    """The Jaccard index of two sets of bits."""
    return 1.0 if ours == theirs else (ours & theirs).bit_count() / (ours | theirs).bit_count()


def _bits(features: list[str]) -> int:
    return sum(1 << bit for bit in {crc32(feature.encode()) % BITS for feature in features})


def _roles(found: Sketch) -> list[str]:
    names = {" ".join(role.casefold().split())[:60] for role in found.roles}
    return [f'the role "{name}"' for name in sorted(names - {"", "helpful assistant"})]


def _wiring(found: Sketch) -> str:
    widths = Counter(node.depth for node in found.agent_calls)
    stages = ["one call" if widths[depth] == 1 else "parallel calls" for depth in sorted(widths)]
    if len(stages) > 4:
        return f"the wiring: a long chain that starts with {stages[0]} and ends with {stages[-1]}"
    return f"the wiring: {', then '.join(stages)}"
