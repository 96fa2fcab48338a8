"""Notices a server that cuts a long prompt in silence. Only its count of tokens shows that."""

import re
from itertools import accumulate

from adas.records.calls import Message

# Tokenisers split text into about these pieces first, and never make one token of two.
PIECE = re.compile(r"[^\w\n]?\w+(?:'\w+)?| ?[^\s\w]+\n*|\s+")
CHARS_PER_TOKEN = 4.2  # some servers only estimate, at four characters a token
CONTEXTS = [2**power for power in range(11, 21)]


class TruncationWatch:
    """A low count is not enough, as some servers make theirs up. A cut must explain it."""

    def __init__(self) -> None:
        self._counts_truly = False

    def was_cut(self, messages: list[Message], counted: int) -> bool:
        texts = [str(message.get("content") or "") for message in messages]
        most = sum(map(len, texts)) / CHARS_PER_TOKEN
        if counted >= most or most < CONTEXTS[0]:
            self._counts_truly |= 0 < most <= counted
            return False
        least = [min(len(PIECE.findall(text)), len(text) / CHARS_PER_TOKEN) for text in texts]
        if counted >= 0.9 * sum(least):
            self._counts_truly = True
            return False
        if any(abs(counted - context) <= 32 for context in CONTEXTS):
            return True
        # What is left of the prompt as the oldest messages after the first are dropped.
        remains = [least[0] + newest for newest in accumulate(reversed(least[2:]))]
        return self._counts_truly and any(0.9 * n <= counted <= 1.7 * n for n in remains)
