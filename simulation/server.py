"""A scripted OpenAI-compatible server on the loopback interface, for tests and benchmarks."""

import json
import random
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from simulation.replies import fill, invent_design


@dataclass
class Raw:
    """A response of any kind. With `drop` the connection closes; with `trickle` it never ends."""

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


class Request:
    def __init__(self, body, authorization):
        self.body, self.authorization = body, authorization
        self.model, self.messages = body["model"], body["messages"]
        self.text = "\n".join(message["content"] for message in self.messages)
        self.system, self.last = self.messages[0]["content"], self.messages[-1]["content"]
        self.schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
        self.fields = list(self.schema.get("properties", []))
        self.role = "agent"
        if self.system.startswith(("You are a researcher who designs", "You design a team")):
            self.role = "meta"
        elif self.system.startswith("You judge the design"):
            self.role = "judge"

    def random(self):
        """The same for the same prompt."""
        return random.Random(self.text)


class Server:
    """Set `meta`, `agent` or `judge` to a function of the Request, or `before` to get in first.

    Each may return a Raw, the reply's text, a dict of some of its fields, or None for the default.
    """

    def __init__(self, latency=0.0):
        self.latency = latency
        self.requests = []
        self.in_flight = self.most_in_flight = 0
        self.before = self.meta = self.agent = self.judge = lambda request: None
        self._lock = threading.Lock()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def of(self, role):
        return [request for request in self.requests if request.role == role]

    def first(self, *responses):
        """Answer the next requests with these, and then as usual."""
        queue = list(responses)
        self.before = lambda request: queue.pop(0) if queue else None

    def answer(self, request):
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
            usual = fill(request.schema, request.random())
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
        raw = self.server.owner.answer(Request(body, self.headers["Authorization"]))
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
