"""What one model's calls did cost, and what the next one could."""

from adas.models.completion import Completion
from adas.models.model import Price
from adas.records.calls import Call

BYTES_PER_TOKEN = 3  # low, so costs are overestimated; for servers that report no usage
INPUT_SHARE = 1 / 8  # the lowest likely price of an input token, relative to an output token


class Costs:
    def __init__(self, price: Price | None):
        self._price = price
        self._longest_reply = 0  # some services let thinking run past the cap
        self._dearest_token = self._dearest_call = 0.0  # by the service's own figures

    def of(self, reply: Completion, size: int) -> tuple[int, int, float | None]:
        """Input tokens, output tokens and dollars, estimated where the server doesn't say."""
        text = reply.text + "".join(call["arguments"] for call in reply.tool_calls)
        read, written = reply.input_tokens, reply.output_tokens
        read = size // BYTES_PER_TOKEN if read is None else read
        written = len(text.encode()) // BYTES_PER_TOKEN if written is None else written
        if reply.cost_usd is None and self._price:
            return read, written, self._price.of(read, written, reply.cached_tokens)
        return read, written, reply.cost_usd

    def note(self, call: Call) -> None:
        self._longest_reply = max(self._longest_reply, call.output_tokens)
        if call.cost_usd and call.cost_usd > self._listed(call.input_tokens, call.output_tokens):
            tokens = max(INPUT_SHARE * call.input_tokens + call.output_tokens, 1)
            self._dearest_token = max(self._dearest_token, call.cost_usd / tokens)
            self._dearest_call = max(self._dearest_call, call.cost_usd)

    def needed(self, size: int, cap: int) -> float:
        """The dollars that must be left for a call to start, assuming a token for each byte."""
        return max(self._listed(size, max(cap, self._longest_reply)), self._dearest_call)

    def most(self, size: int, cap: int) -> float:
        """The dollars to reserve: `needed`, or more if the service charges above its list price."""
        tokens = size / BYTES_PER_TOKEN + max(cap, self._longest_reply)
        return max(self.needed(size, cap), self._dearest_token * tokens)

    def _listed(self, input_tokens: int, output_tokens: int) -> float:
        return self._price.of(input_tokens, output_tokens) if self._price else 0
