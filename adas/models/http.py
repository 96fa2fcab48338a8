"""One request to an OpenAI-compatible server, with every failure sorted into what to do next."""

import json
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
import openai

from adas.errors import ServiceError
from adas.models.failures import Refusal, TransientError, classify

MAX_REPLY_BYTES = 4 * 2**20


class Server:
    def __init__(self, base_url: str, key: str, timeout: float):
        self._key, self._timeout = key, timeout
        # Local servers need some key, any key. The SDK's retries would multiply with ours.
        self._sdk = openai.OpenAI(
            base_url=base_url,
            api_key=key or "none",
            max_retries=0,
            timeout=httpx2.Timeout(timeout, connect=min(timeout, 20)),
        )

    def complete(self, body: dict[str, Any]) -> Any:
        try:
            reply = json.loads(self._post(body))
        except openai.APIStatusError as error:
            wait = _seconds(error.response.headers.get("retry-after", ""))
            raise self._failure(error.status_code, error.response.text, wait) from error
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            cause = error.__cause__ or error
            unreachable = isinstance(cause, httpx2.ConnectError)
            reason = f"no reply from {self._sdk.base_url} ({type(cause).__name__}: {cause})"
            raise TransientError(reason, unreachable=unreachable) from error
        except (ValueError, RecursionError) as error:
            raise TransientError("the reply was not JSON; is --base_url right?") from error
        if isinstance(reply, dict) and reply.get("error"):  # some gateways send these as a 200
            code = re.search(r'"code": "?([45]\d\d)\b', text := json.dumps(reply))
            raise self._failure(int(code[1]) if code else 500, text, None)
        return reply

    def _post(self, body: dict[str, Any]) -> bytearray:
        # Streamed, as the SDK's time limit is for each read and it has none on size.
        deadline, data = time.monotonic() + self._timeout, bytearray()
        response = self._sdk.post(
            "/chat/completions", body=body, cast_to=httpx2.Response, stream=True
        )
        try:
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > MAX_REPLY_BYTES:
                    raise TransientError(f"the reply was over {MAX_REPLY_BYTES // 2**20} MB")
                if time.monotonic() > deadline:
                    raise TransientError(
                        f"the reply took over {self._timeout:g} s (--call_timeout)"
                    )
        finally:
            response.close()
        return data

    def _failure(
        self, status: int, text: str, wait: float | None
    ) -> TransientError | Refusal | ServiceError:
        is_secret = len(self._key) > 8
        return classify(status, text.replace(self._key, "<key>") if is_secret else text, wait)


def _seconds(retry_after: str) -> float | None:
    with suppress(ValueError):
        return max(0, float(retry_after))
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None
