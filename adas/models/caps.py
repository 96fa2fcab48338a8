"""Sizes a call's token cap to its job. Rate limits and the budget both count the whole cap."""

from collections import Counter

from adas.models.completion import Completion
from adas.models.prompt import Prompt
from adas.replies import PLAIN_ATTEMPTS

FIRST_CAPS = {"meta": 4096, "agent": 4096, "judge": 2048}
CAP_UNDER_RATE_LIMIT = 256
REPLIES_TO_SIZE_BY = 3
HEADROOM = 1.5


class Caps:
    def __init__(self) -> None:
        self.rate_limited = False  # only then is a tight cap worth the risk of paying twice
        self._thinks = False
        self._longest: Counter[str] = Counter()
        self._replies: Counter[str] = Counter()

    def first(self, prompt: Prompt) -> int:
        job = prompt.job
        cap = FIRST_CAPS[prompt.role] * (2 if self._thinks else 1)
        # A reply that could not be used may have been cut off without the server saying so.
        if self.rate_limited and self._replies[job] >= REPLIES_TO_SIZE_BY and not prompt.attempt:
            cap = CAP_UNDER_RATE_LIMIT
        if prompt.attempt >= PLAIN_ATTEMPTS:
            cap *= 4
        while cap < HEADROOM * self._longest[job]:
            cap *= 2
        return cap

    def note(self, prompt: Prompt, cap: int, reply: Completion) -> None:
        job = prompt.job
        length = cap if reply.cut_off else reply.output_tokens or len(reply.text) // 3
        self._longest[job] = max(self._longest[job], length)
        self._replies[job] += 1
        self._thinks |= reply.thought
