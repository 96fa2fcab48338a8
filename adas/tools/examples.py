"""Finds the training tasks that are most like a text.

Standard library only: exported scripts inline it.
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

MAX_EXAMPLES = 100
STEM_LETTERS = 4
# Chinese, Japanese and Thai have no spaces between words, so each character counts as one.
WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u0e00-\u0eff\u3040-\u9fff]+")


def plain(text: str) -> str:
    """Two questions are the same if they differ only in spacing or letter case."""
    return " ".join(text.casefold().split())


class Examples:
    """Ranks `{inputs, targets}` examples by the cosine of their TF-IDF vectors."""

    def __init__(self, examples: Sequence[dict[str, Any]]):
        self.examples = examples

    def nearest(self, text: str, k: int, but_not: str = "") -> list[dict[str, Any]]:
        """`but_not` is the task in hand, which is never its own example."""
        scores = [0.0] * len(self.examples)
        for term in _terms(text):
            for number, weight in self._index.get(term, ()):
                scores[number] += weight
        left_out = plain(but_not)
        others = (number for number, question in enumerate(self._questions) if question != left_out)
        best = heapq.nlargest(min(k, MAX_EXAMPLES), others, key=scores.__getitem__)
        return [dict(self.examples[number]) for number in best]

    @cached_property
    def _questions(self) -> list[str]:
        return [plain(example["inputs"]) for example in self.examples]

    @cached_property
    def _index(self) -> dict[str, list[tuple[int, float]]]:
        """For each term, the examples that have it and what it adds to their scores."""
        documents = list(map(_terms, self._questions))
        counts = Counter(term for terms in documents for term in terms)
        squares = {term: math.log(1 + len(documents) / n) ** 2 for term, n in counts.items()}
        index = defaultdict(list)
        for number, terms in enumerate(documents):
            length = math.sqrt(sum(squares[term] for term in terms))
            for term in terms:
                index[term].append((number, squares[term] / length))
        return index


def _terms(text: str) -> list[str]:
    """Words, and their first letters as a stand-in for stems. Sorted, so sums never vary."""
    words = WORD.findall(text.casefold())
    return sorted({*words, *(f"{word[:STEM_LETTERS]}-" for word in words)})
