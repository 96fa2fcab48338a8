"""Refuses a near-copy that is offered as a new start."""

from functools import lru_cache
from itertools import pairwise

from adas.evaluation import phrases
from adas.search.gates import Submission
from adas.search.syntax import strings
from adas.search.wording import words

SAME_WORDING = 0.75  # the share of the shorter wording's pairs of words that the longer one has


def new_starts_are_new(submission: Submission) -> str:
    design, structure = submission.design, submission.structure
    if design.parents or not (ours := _word_pairs(design.code)):
        return ""
    for other in submission.others():
        theirs = _word_pairs(other.code)
        is_alike = theirs and len(ours & theirs) >= SAME_WORDING * min(len(ours), len(theirs))
        if is_alike and not structure.is_rewired(design.code, other.code):
            title = phrases.title(other)
            return f"A near-copy of {title}, in wiring and in wording, so not a new start."
    return ""


@lru_cache(maxsize=4096)
def _word_pairs(code: str) -> frozenset[tuple[str, str]]:
    return frozenset(pair for text in strings(code) for pair in pairwise(words(str(text.value))))
