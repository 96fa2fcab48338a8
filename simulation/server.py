"""A scripted OpenAI-compatible server on the loopback interface, for tests and benchmarks."""

import json
import random
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from simulation.replies import as_events, fill, invent_design, schema_in

EVENTS = "text/event-stream"


@dataclass
class Raw:
    """A response of any kind. With `drop` the connection closes; with `trickle` it never ends.

    A chat completion is streamed if the request asks for that.
    """

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)
    drop: bool = False
    trickle: bool = False


def error(status, message, headers=None, **details):
    return Raw(status, {"error": {"message": message, **details}}, headers or {})


def completion(content, finish_reason="stop", usage=(100, 20)):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    tokens = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return Raw(body={"choices": [choice], "usage": tokens})


def tool_call(name, /, **arguments):
    """A reply that calls one tool."""
    return tool_calls((name, arguments))


def tool_calls(*calls, text=None, usage=(100, 20)):
    """Each call is a tool's name and its arguments, as a dict or as text."""
    raw = completion(text, "tool_calls", usage)
    raw.body["choices"][0]["message"]["tool_calls"] = [
        {
            "id": f"call_{number}",
            "type": "function",
            "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
        }
        for number, (name, a) in enumerate(calls)
    ]
    return raw


class Request:
    def __init__(self, body, headers=None, path=""):
        self.body, self.headers, self.path = body, headers or {}, path
        self.authorization = self.headers.get("Authorization")
        self.model, self.messages = body["model"], body["messages"]
        texts = [message.get("content") or "" for message in self.messages]
        self.text, self.system, self.last = "\n".join(texts), texts[0], texts[-1]
        self.cap = body.get("max_tokens") or body.get("max_completion_tokens")
        self.schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
        self.fields = list(self.schema.get("properties", []))
        self.tools = [tool["function"]["name"] for tool in body.get("tools", [])]
        self.results = [m["content"] for m in self.messages if m["role"] == "tool"]
        self.role = "agent"
        if self.system.startswith(("You are a researcher who designs", "You design a team")):
            self.role = "meta"
        elif self.system.startswith("You judge the design"):
            self.role = "judge"
        elif self.system.startswith("This is a test of the connection"):
            self.role = "contact"

    def random(self):
        """The same for the same prompt."""
        return random.Random(self.text)


class Server:
    """Set `meta`, `agent` or `judge` to a function of the Request, or `before` to get in first.

    Each may return a Raw, the reply's text, a dict of some of its fields, or None for the default.
    Each request has a thread of its own, so they must expect several at once, in any order.
    First contacts are kept apart: they are listed in `contacts`, and only `contact` answers them.
    """

    def __init__(self, latency=0.0):
        self.latency = latency
        self.requests, self.contacts = [], []
        self.streams = True  # if not, it ignores a request for a stream
        self.offered = []  # the names at /models
        self.in_flight = self.most_in_flight = 0
        self.before = self.meta = self.agent = self.judge = self.contact = lambda request: None
        self._lock = threading.Lock()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def of(self, role):
        return [request for request in self.requests if request.role == role]

    def first(self, *responses):
        """Answer the next requests with these, and then as usual."""
        queue = list(responses)

        def before(request):
            with self._lock:
                return queue.pop(0) if queue else None

        self.before = before

    def post(self, body, timeout=None):
        """Without HTTP, for `Model("m", server.post)`. It can't refuse or fail."""
        return self.answer(Request(body)).body

    def answer(self, request):
        if request.role == "contact":
            self.contacts.append(request)
            return self.contact(request) or completion('{"ok": true}', usage=(0, 0))
        with self._lock:
            self.requests.append(request)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            reply = self.before(request)
            time.sleep(self.latency)
            reply = getattr(self, request.role)(request) if reply is None else reply
        finally:
            with self._lock:
                self.in_flight -= 1
        if reply is None or isinstance(reply, dict):
            usual = fill(request.schema or schema_in(request.system), request.random())
            if request.role == "meta" and "steps" not in request.fields:
                usual = invent_design(request.random())
            reply = json.dumps({**usual, **(reply or {})}, ensure_ascii=False)
        if isinstance(reply, str):
            reply = completion(reply, usage=(len(request.text) // 4, len(reply) // 4))
        return reply


class _Http(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        with suppress(ConnectionError, json.JSONDecodeError):  # a client that was killed
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        raw = self.server.owner.answer(Request(body, self.headers, self.path))
        is_completion = isinstance(raw.body, dict) and raw.body.get("choices")
        if body.get("stream") and self.server.owner.streams and is_completion:
            events = as_events(raw.body, with_usage="stream_options" in body)
            raw = replace(raw, body=events, headers={"Content-Type": EVENTS, **raw.headers})
        self._send(raw)

    def do_GET(self):
        self._send(Raw(body={"data": [{"id": name} for name in self.server.owner.offered]}))

    def _send(self, raw):
        if raw.drop:
            self.close_connection = True
            return
        data = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self.send_response(raw.status)
        size = 10**9 if raw.trickle else len(data)
        headers = {"Content-Type": "application/json", "Content-Length": size, **raw.headers}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)
        while raw.trickle:
            self.wfile.write(b" ")
            time.sleep(0.05)

    def log_message(self, *_):
        pass
