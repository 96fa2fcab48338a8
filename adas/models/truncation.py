"""Notices, from the token count that it reports, a server that silently cuts a long prompt."""

import re
from itertools import accumulate

from adas.records.calls import Message

# Tokenisers first split text into roughly these pieces, and no token spans two of them.
PIECE = re.compile(r"[^\w\n]?\w+(?:'\w+)?| ?[^\s\w]+\n*|\s+")
CHARS_PER_TOKEN = 4.2  # some servers only estimate, at four characters a token
TEMPLATE_TOKENS = 48  # that a chat template may put around a few messages
CONTEXTS = [2**power for power in range(11, 21)]


class TruncationWatch:
    """Some servers invent their counts, so a low count must also match a known way of cutting."""

    def __init__(self) -> None:
        self._true_counts: set[int] = set()  # of prompts that were read whole

    def was_cut(self, messages: list[Message], counted: int) -> bool:
        texts = [str(message.get("content") or "") for message in messages]
        most = sum(map(len, texts)) / CHARS_PER_TOKEN
        if counted in CONTEXTS and counted < sum(map(len, texts)) / 4:  # only just too long
            return self._true_counts != {counted}
        if counted >= most or most < CONTEXTS[0]:
            self._true_counts |= {counted} if 0 < most <= counted else set()
            return False
        least = [min(len(PIECE.findall(text)), len(text) / CHARS_PER_TOKEN) for text in texts]
        if counted >= 0.9 * sum(least):
            self._true_counts.add(counted)
            return False
        if self._true_counts == {counted}:  # it gives one figure for every prompt
            return False
        if any(abs(counted - context) <= 32 for context in CONTEXTS):
            return True
        # What is left of the prompt as the oldest messages after the first are dropped.
        remains = [least[0] + newest for newest in accumulate(reversed(least[2:]))]
        fits = any(0.9 * n <= counted <= 1.7 * n + TEMPLATE_TOKENS for n in remains)
        return fits and bool(self._true_counts)
