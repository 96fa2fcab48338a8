"""Sorts a server's error by what can be done about it."""

import json
import re
from contextlib import suppress

from adas.errors import ServiceError

NO_CREDIT = re.compile("insufficient_quota|credit.balance", re.I)
TOO_LONG = re.compile(
    "context.(length|size|window)|prompt is too long|request too large|too large for", re.I
)
FILTERED = re.compile("content_filter|content_policy|invalid_prompt")
CURES = {
    401: "Check OPENAI_API_KEY.",
    402: "Add credit to the account.",
    403: "Check that the key may use this model.",
    404: "Check --model, --agent_model, --judge_model and --base_url.",
}


class TransientError(Exception):
    """The same request may work later."""

    def __init__(
        self,
        reason: str,
        wait: float | None = None,
        throttled: bool = False,
        unreachable: bool = False,
    ):
        super().__init__(reason)
        self.wait, self.throttled, self.unreachable = wait, throttled, unreachable


class Refusal(Exception):
    """A changed request may work."""

    def __init__(self, status: int, body: str):
        super().__init__(_reason(status, body))
        self.status, self.body = status, body
        self.too_long = status == 413 or bool(TOO_LONG.search(body))
        self.filtered = bool(FILTERED.search(body))


def classify(status: int, body: str, wait: float | None) -> TransientError | Refusal | ServiceError:
    refusal = Refusal(status, body)
    if cure := CURES.get(402 if NO_CREDIT.search(body) else status):
        return ServiceError(f"The model service refused: {refusal}. {cure}")
    if status >= 500 and "Context size has been exceeded" in body:
        return TransientError(str(refusal), throttled=True)  # llama.cpp's calls share one context
    if refusal.too_long or (status == 500 and "response_format" in body):
        return refusal
    if status in (408, 409, 425, 429) or status >= 500:
        return TransientError(str(refusal), wait, throttled=status == 429)
    return refusal


def _reason(status: int, body: str) -> str:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        body = str(json.loads(body)["error"]["message"])
    return f"HTTP {status}, {' '.join(body.split())[:400].rstrip('.')}"
