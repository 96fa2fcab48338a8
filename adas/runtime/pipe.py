"""Runs a design inside the sandbox, and sends its requests to the parent process."""

import ast
import importlib
import json
import random
import re
import socket
import threading
from functools import lru_cache
from typing import Any

from adas.errors import PromptTooLong
from adas.replies import storable
from adas.runtime.conversation import Reply
from adas.runtime.faults import fault_of
from adas.runtime.loop import ToolLoop
from adas.runtime.session import DESIGN_FILE, Session
from adas.runtime.watch import watch_empties
from adas.runtime.workspace import WorkspaceHandle


class Pipe:
    """The runtime's host: every request goes to the parent process as a line of JSON."""

    def __init__(self, connection: socket.socket):
        self.connection = connection
        self.lines = connection.makefile("rb")
        self.replies: dict[int, dict[str, Any]] = {}  # by step, until its thread takes it
        self.arrived = threading.Condition()
        self.is_being_read = False
        self.notes = b""
        self.lock = threading.Lock()

    def send(self, **message: Any) -> None:
        data = _line(message)
        with self.lock:
            notes, self.notes = self.notes, b""
            self.connection.sendall(notes + data)

    def note(self, step: dict[str, Any]) -> None:
        """It goes with the next request, which saves waking the parent."""
        with self.lock:
            self.notes += _line({"step": step})

    def ask(self, request: dict[str, Any]) -> Reply:
        return Reply(*self._request("ask", request))

    def use(self, request: dict[str, Any]) -> Any:
        return self._request("use", request)

    def unreadable(self, answer: Any, workspace: int) -> str:
        request = {"step": 0, "answer": storable(answer), "workspace": workspace}
        return str(self._request("read", request))

    def _request(self, kind: str, request: dict[str, Any]) -> Any:
        self.send(**{kind: request})
        reply = self._reply_to(request["step"])
        if "too_long" in reply:
            raise PromptTooLong(reply["too_long"])
        return reply["result"]

    def _reply_to(self, step: int) -> dict[str, Any]:
        """One of the waiting threads reads for them all, which saves a thread for each trial."""
        while True:
            with self.arrived:
                self.arrived.wait_for(lambda: step in self.replies or not self.is_being_read)
                if step in self.replies:
                    return self.replies.pop(step)
                self.is_being_read = True
            try:
                reply = json.loads(self.lines.readline())
                self.replies[reply["step"]] = reply
            finally:
                with self.arrived:
                    self.is_being_read = False
                    self.arrived.notify_all()


def _line(message: dict[str, Any]) -> bytes:
    return json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"


def run_job(job: dict[str, Any], pipe: Pipe) -> dict[str, Any]:
    session = Session(job, pipe, WorkspaceHandle, ToolLoop)
    try:
        tree = _parse(job["code"], job["watch"])
        _seed_chance(job["seed"], job["code"])
        ending = {"answer": storable(session.run(tree))}
    except BaseException as error:  # sys.exit() is a fault like any other
        ending = {"fault": fault_of(error, session)}
    if errors := session.loop_errors:
        ending["loop_fault"] = fault_of(errors[min(errors)], session)
    return {"done": {"workspace": session.handed_in, **ending}}


@lru_cache(maxsize=16)
def _parse(code: str, watch: bool) -> ast.Module:
    tree = ast.parse(code, DESIGN_FILE)
    return watch_empties(tree) if watch else tree


def _seed_chance(seed: int, code: str) -> None:
    """This process runs one design at a time, so the generators are that design's alone."""
    random.seed(seed)
    if re.search(r"numpy|\bnp\b", code):
        importlib.import_module("numpy").random.seed(seed)
