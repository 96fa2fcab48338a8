"""Asks a model through an OpenAI-style client."""

import inspect
import os
import re
import threading
from collections.abc import Callable
from functools import cache
from string import Template
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from adas.errors import InputError, PromptTooLong
from adas.models.caps import FIRST_CAPS
from adas.models.dialects import SMALLEST_CAP
from adas.models.failures import TOO_LONG
from adas.models.negotiation import CAP_GROWTH
from adas.models.prompt import without_system_role
from adas.runtime.conversation import Reply

FORMATS = ("schema", "strict", "json_object", "text")


class Style(NamedTuple):
    """How requests are worded. A server's refusals change it."""

    cap: int
    limit: int
    streams: bool
    cap_name: str = "max_tokens"
    takes_temperature: bool = True
    has_system: bool = True
    formats: tuple[str, ...] = FORMATS

    def after(self, said: str, has_shape: bool) -> "Style | None":
        names_cap = re.search("max_(completion_)?tokens", said)
        too_large = f"{TOO_LONG}|too (large|high)|at most|(less|greater) than|exceed|range|maximum"
        if names_cap and re.search(too_large, said) and (half := self.cap // 2) >= SMALLEST_CAP:
            return self._replace(cap=half, limit=half)
        if re.search(TOO_LONG, said):
            raise PromptTooLong(f"The prompt is too long for the model: {said[:500]}")
        if names_cap and self.cap_name == "max_tokens":
            return self._replace(cap_name="max_completion_tokens")
        if self.takes_temperature and "temperature" in said:
            return self._replace(takes_temperature=False)
        if self.streams and re.search(r"\bstream", said):
            return self._replace(streams=False)
        if has_shape and self.formats[1:]:
            return self._replace(formats=self.formats[1:])
        return self._replace(has_system=False, formats=FORMATS) if self.has_system else None


class DirectModel:
    """`strict` makes a schema strict. Only fields that have types need it."""

    def __init__(self, spec: dict[str, Any], strict: Any = None):
        self.spec, self._strict = spec, strict
        self._slots = threading.Semaphore(spec["max_workers"])
        self._styles: dict[str, Style] = {}  # that worked, by server and kind of reply

    def ask(self, request: dict[str, Any], client: Any, wait: Callable[[Any], Any]) -> Reply:
        """`wait` gives the result of what an async client returns."""
        limit, server = self.spec["max_tokens"], client and getattr(client, "base_url", "")
        kind = f"{server} {request['shape']}"
        streams = client is None and self.spec["extra"].get("stream", True)
        style = self._styles.get(kind) or Style(min(FIRST_CAPS["agent"], limit), limit, streams)
        send = (client or own_client(self.spec)).chat.completions
        while True:
            try:
                with self._slots:
                    body = self._body(request, style)
                    sent = read_stream(send, body) if style.streams else send.create(**body)
                    reply = read_reply(wait(sent) if inspect.isawaitable(sent) else sent)
            except Exception as error:
                said = str(error).lower().partition("failed_generation")[0]
                status = getattr(error, "status_code", 0)
                refused = status in (400, 413, 422) or (status == 500 and "response_format" in said)
                if not (refused and (changed := style.after(said, bool(request["shape"])))):
                    raise
                style = changed
                continue
            if not reply.cut_off or style.cap >= style.limit:
                self._styles[kind] = style._replace(limit=limit)
                return reply
            style = style._replace(cap=min(CAP_GROWTH * style.cap, style.limit))

    def _body(self, request: dict[str, Any], style: Style) -> dict[str, Any]:
        body = {"model": self.spec["name"], "messages": request["messages"]}
        body |= {style.cap_name: style.cap, **request.get("options", {})}
        if not style.has_system:
            body["messages"] = without_system_role(request["messages"])
        if style.takes_temperature:
            body["temperature"] = float(request["temperature"])
        if (shape := request["shape"]) and style.formats[0] == "json_object":
            body["response_format"] = {"type": "json_object"}
        elif shape and style.formats[0] != "text":
            strict = self._strict and self._strict(shape, lossy=style.formats[0] == "strict")
            schema = {"name": "reply", "strict": bool(strict), "schema": strict or shape}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body | ({"extra_body": self.spec["extra"]} if self.spec["extra"] else {})


def own_client(spec: dict[str, Any]) -> Any:
    """From today's environment, which is only read. A key goes to its own address alone."""
    try:
        url = Template(spec["base_url"]).substitute(os.environ)
        headers = tuple((k, Template(v).substitute(os.environ)) for k, v in spec["headers"].items())
        name = spec["key_env"]  # a local server needs no OpenAI key
        key = os.getenv(name) if name in ("", "OPENAI_API_KEY") else os.environ[name]
    except KeyError as error:
        raise InputError(f"{spec['name']} needs the variable {error}, or a client.") from None
    url = next(filter(None, map(os.getenv, spec["url_env"])), url)
    key = (key or "none").strip()
    return connect(url, key, headers, spec["timeout"], bool(spec["url_env"]), os.getpid())


@cache
def connect(url: str, key: str, headers: Any, timeout: float, is_usual: bool, process: int) -> Any:
    """A client for each process, as a forked one would otherwise share its parent's connections."""
    import openai

    address, _, query = url.partition("?")
    client = openai.OpenAI(base_url=address, api_key=key, timeout=timeout, max_retries=6)
    client = client.copy(default_headers=dict(headers), default_query=dict(parse_qsl(query)))
    if not is_usual:
        client.organization = client.project = None
    return client


def read_stream(send: Any, body: dict[str, Any]) -> Any:
    """Proxies cut a request that stays silent, so replies are streamed where the server will."""
    from openai.lib.streaming.chat import ChatCompletionStreamState
    from openai.types.chat import ChatCompletion

    streamed = {"stream": True, "stream_options": {"include_usage": True}}
    with send.with_streaming_response.create(**body, **streamed) as response:
        if "event-stream" not in response.headers.get("content-type", ""):
            return ChatCompletion.construct(**response.json())
        state: Any = ChatCompletionStreamState()
        for chunk in response.parse():
            state.handle_chunk(chunk)
        return state.current_completion_snapshot


def read_reply(completion: Any) -> Reply:
    choice: Any = next(iter(completion.choices or ()), None)
    message = getattr(choice, "message", None)
    asked = getattr(message, "tool_calls", None) or ()
    calls = [{"name": call.function.name, "arguments": call.function.arguments} for call in asked]
    # Given a schema, some servers put the whole reply with the thinking.
    thinking = "" if calls else getattr(message, "reasoning_content", "")
    text = str(getattr(message, "content", "") or thinking or "")
    return Reply(text, getattr(choice, "finish_reason", "") == "length", calls)
