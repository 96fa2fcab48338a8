"""One request to an OpenAI-compatible server, with every failure sorted by what to do next."""

import difflib
import json
import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

import httpx2

from adas.errors import InputError, ServiceError
from adas.models.completion import dig
from adas.models.failures import CAP_FIELD, FEATURES, Refusal, TransientError
from adas.models.streams import read_body
from adas.settings.models import DEFAULT_MODEL

CONNECT_SECONDS = 10
LONG_SILENCE_SECONDS = 20  # a connection dropped after this long was probably cut by a proxy
NO_CREDIT = "insufficient_quota|credit.balance|insufficient.(balance|credits)|budget_exceeded"
BAD_KEY = "api.key.(not valid|invalid|expired)|(invalid|incorrect|valid).api.key"
PART_OF_REQUEST = f"{FEATURES}|{CAP_FIELD}|(requested|support).* parameter|parameter.* support"
NO_MODEL = (
    "model_not_found|(invalid|unknown|no such|not a valid) model(?! (output|response))"
    "|decommissioned"
    r"|model\b.{0,80} (has been|was|is) (deprecated|retired|shut down)"
)


class Server:
    def __init__(
        self, base_url: str, headers: dict[str, str], secrets: Collection[str], key_advice: str
    ):
        parts = urlsplit(base_url)
        self._base = parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions"))
        self._secrets = [secret for secret in secrets if len(secret) > 8]
        self._key_advice = key_advice
        self._has_answered = False
        host = parts.netloc.rpartition("@")[2]
        self._shown = f"{parts.scheme}://{host}{self._base.path}"
        try:
            self._chat_url = httpx2.URL(self._url("chat/completions"))
            self._http = httpx2.Client(
                headers={"Content-Type": "application/json", "User-Agent": "adas", **headers},
                limits=httpx2.Limits(
                    max_connections=None,
                    max_keepalive_connections=None,
                    keepalive_expiry=3,  # many servers close an idle connection after 5 s
                ),
            )
        except (ImportError, ValueError, httpx2.InvalidURL) as error:  # such as a SOCKS proxy's
            raise InputError(f"Can't set up a connection to {self._shown}: {error}") from error

    def post(self, body: dict[str, Any], timeout: float) -> Any:
        started = time.monotonic()
        try:
            response = self._open(body, timeout)
            try:
                return self._read(response, body["model"], timeout)
            finally:
                response.close()
        except (httpx2.ReadTimeout, httpx2.WriteTimeout) as error:
            reason = f"no reply from {self._shown} in {timeout:g} s; see --call_timeout"
            raise TransientError(reason, timed_out=True) from error
        except httpx2.HTTPError as error:
            reason = self._hide(f"no reply from {self._shown} ({type(error).__name__}: {error})")
            unreachable = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
            was_cut = not unreachable and time.monotonic() - started > LONG_SILENCE_SECONDS
            raise TransientError(reason, timed_out=was_cut, unreachable=unreachable) from error

    def _open(self, body: dict[str, Any], timeout: float) -> httpx2.Response:
        request = self._http.build_request(
            "POST",
            self._chat_url,
            content=json.dumps(body, ensure_ascii=False).encode(errors="replace"),
            timeout=httpx2.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
        )
        request.extensions["deadline"] = time.monotonic() + timeout
        response = self._http.send(request, stream=True)
        moved = response.next_request
        # Follow a redirect only within this server, so keys and prompts go nowhere else.
        if moved and moved.method == "POST" and _origin(moved.url) == _origin(request.url):
            response.close()
            response = self._http.send(moved, stream=True)
        return response

    def _read(self, response: httpx2.Response, model: str, timeout: float) -> Any:
        if response.is_redirect:
            place = response.headers.get("location", "").partition("?")[0]
            raise ServiceError(f"{self._shown} redirects to {place}. Give the right address.")
        if not response.is_success:
            text = b"".join(islice(_chunks(response), 64)).decode(errors="replace")
            raise self._failure(model, response.status_code, text, _wait(response.headers))
        try:
            reply = read_body(_chunks(response))
        except (ValueError, RecursionError) as error:
            reason = f"the reply from {self._shown} was not JSON{self._suggest_v1('; try ')}"
            raise TransientError(reason) from error
        if dig(reply, "error"):  # some gateways send these as a 200
            status = str(dig(reply, "error", "code"))
            status = status if re.fullmatch(r"[45]\d\d", status) else "500"
            raise self._failure(model, int(status), json.dumps(reply), _wait(response.headers))
        self._has_answered = True
        with suppress(KeyError, TypeError, ValueError):  # in a stream it is sent early, as zero
            if cost := float(response.headers["x-litellm-response-cost"]):
                reply["usage"] = {"cost": cost} | reply["usage"]
        return reply

    def _failure(self, model: str, status: int, body: str, wait: float | None) -> Exception:
        refusal = Refusal(status, self._hide(body))
        says, reason = refusal.says, str(refusal)
        if status in (402, 403) and wait is not None:  # calls in flight may be holding the credit
            return TransientError(reason, wait, throttled=True)
        if cure := self._cure(model, refusal):
            return ServiceError(f"{self._shown} refused a call to {model}: {reason}. {cure}")
        if status >= 500 and says("Context size has been exceeded"):
            return TransientError(reason, busy=True)  # llama.cpp's calls share one context
        if refusal.is_too_long or (status in (500, 501) and says(f"{FEATURES}|{CAP_FIELD}")):
            return refusal
        if status in (408, 409, 425, 429) or status >= 500:
            busy, timed_out = status in (503, 529), status in (408, 504, 524)
            return TransientError(reason, wait, status == 429, busy, timed_out)
        return refusal

    def _cure(self, model: str, refusal: Refusal) -> str:
        """What the user must do, if no other request can work."""
        status, says = refusal.status, refusal.says
        if status == 402 or says(NO_CREDIT):
            return "Add credit to the account."
        if status == 401 or (status == 400 and says(BAD_KEY)):
            return self._key_advice
        if says(PART_OF_REQUEST) and not refusal.message.startswith("<"):  # skip HTML error pages
            return ""  # a plainer request may be allowed, or have a route at a gateway
        if status == 403 and not (refusal.is_flagged or self._has_answered):
            return f"{self._key_advice} The key must be allowed to use this model."
        if status in (404, 405, 410) and not says("model|deployment|endpoints"):
            return f"Check the address{self._suggest_v1(': try ')}."
        if status in (404, 410) or (status < 429 and says(NO_MODEL)):
            return (
                f"The name may be mistyped or retired. {self._suggest_models(model)}Set --model, "
                "--agent_model or --judge_model, and add --archive to go on with an earlier run."
            )
        return ""

    def _suggest_v1(self, lead: str) -> str:
        return "" if re.search(r"/v\d", self._base.path) else f"{lead}{self._shown}/v1"

    def _suggest_models(self, model: str) -> str:
        offered: list[str] = []
        with suppress(httpx2.HTTPError, ValueError, LookupError, TypeError):
            listing = self._http.get(self._url("models"), timeout=3).json()
            offered = [str(entry["id"]) for entry in listing["data"] if entry["id"] != model]
        names = difflib.get_close_matches(model, offered, n=5, cutoff=0)
        advice = f"The server also offers {', '.join(names)}. " if names else ""
        if model != DEFAULT_MODEL and model.startswith("gpt-"):
            advice += f"OpenAI's current small model is {DEFAULT_MODEL}. "
        return advice

    def _url(self, path: str) -> str:
        return self._base._replace(path=f"{self._base.path}/{path}").geturl()

    def _hide(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "<key>")
        return text


def _chunks(response: httpx2.Response) -> Iterator[bytes]:
    """The body's chunks, within the whole call's deadline. The library only limits each read."""
    is_stream = False
    try:
        for chunk in response.iter_bytes():
            if time.monotonic() > response.request.extensions["deadline"]:
                raise httpx2.ReadTimeout("the reply never ended")
            is_stream = is_stream or b"data:" in chunk[:64]
            yield chunk
    except (httpx2.ReadError, httpx2.RemoteProtocolError):
        if not is_stream:  # a stream that breaks off is billed as far as it got
            raise


def _origin(url: httpx2.URL) -> tuple[object, ...]:
    return url.scheme, url.host, url.port


def _wait(headers: httpx2.Headers) -> float | None:
    with suppress(ValueError):
        return max(0, float(headers.get("retry-after-ms", "")) / 1000)
    with suppress(ValueError):
        return max(0, float(headers.get("retry-after", "")))
    with suppress(ValueError):
        return max(
            0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
        )
    return None
