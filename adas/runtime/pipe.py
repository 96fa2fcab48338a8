"""Runs a design inside the sandbox, and sends its requests to the parent process."""

import ast
import json
import re
import socket
import threading
import traceback
from concurrent.futures import Future
from typing import Any

from adas.errors import PromptTooLong
from adas.replies import storable
from adas.runtime.session import DESIGN_FILE, Session
from adas.runtime.watch import watch_empties


class Pipe:
    """The runtime's host: every request goes to the parent process as a line of JSON."""

    def __init__(self, connection: socket.socket):
        self.connection = connection
        self.lines = connection.makefile("rb")
        self.waiting: dict[int, Future[dict[str, Any]]] = {}
        self.lock = threading.Lock()

    def send(self, **message: Any) -> None:
        data = json.dumps(message, ensure_ascii=False).encode(errors="replace")
        with self.lock:
            self.connection.sendall(data + b"\n")

    def listen(self) -> None:
        for line in self.lines:
            reply = json.loads(line)
            self.waiting.pop(reply["step"]).set_result(reply)

    def note(self, step: dict[str, Any]) -> None:
        self.send(step=step)

    def ask(self, request: dict[str, Any]) -> tuple[str, bool]:
        system, prompt = (message["content"] for message in request.pop("messages"))
        text, cut_off = self._request("ask", {**request, "system": system, "prompt": prompt})
        return text, cut_off

    def use(self, request: dict[str, Any]) -> Any:
        return self._request("use", request)

    def _request(self, kind: str, request: dict[str, Any]) -> Any:
        pending = self.waiting[request["step"]] = Future()
        self.send(**{kind: request})
        reply = pending.result()
        if "too_long" in reply:
            raise PromptTooLong(reply["too_long"])
        return reply["result"]


def run_job(job: dict[str, Any], pipe: Pipe) -> dict[str, Any]:
    threading.Thread(target=pipe.listen, daemon=True).start()
    try:
        tree = ast.parse(job["code"], DESIGN_FILE)
        answer = Session(job, pipe).run(watch_empties(tree) if job["watch"] else tree)
        return {"done": {"answer": storable(answer)}}
    except BaseException as error:  # sys.exit() is a fault like any other
        return {"done": {"fault": _describe(error, job["code"])}}


def _describe(error: BaseException, code: str) -> str:
    frames = traceback.walk_tb(error.__traceback__)
    numbers = [number for frame, number in frames if frame.f_code.co_filename == DESIGN_FILE]
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename == DESIGN_FILE and error.lineno:
        numbers, message = [error.lineno], error.msg
    # Addresses differ from run to run, and this text goes into prompts.
    text = f"{type(error).__name__}: {re.sub(r' at 0x[0-9a-f]+', '', message)[:1500]}"
    lines = dict(enumerate(code.split("\n"), 1))
    for number in numbers[-3:]:
        text += f"\n  line {number}: {lines.get(number, '').strip()[:200]}"
    return text
