"""Reads the body of a reply, whether or not the server streamed it."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from adas.models.completion import dig, text_of
from adas.models.failures import TransientError

MAX_REPLY_BYTES = 4 * 2**20
EVENT_STARTS = (b"data:", b"event:", b"id:", b"retry:", b":")


def read_body(chunks: Iterable[bytes]) -> Any:
    """The JSON that an unstreamed reply would be. Raises ValueError if the body is neither."""
    pending, stream = bytearray(), None
    for chunk in chunks:
        pending += chunk
        if stream is None and pending[:64].lstrip().startswith(EVENT_STARTS):
            stream = _Stream()
        if stream and b"\n" in chunk:
            *lines, pending = pending.split(b"\n")
            for line in lines:
                stream.add(line)
        if len(pending) + (stream.size if stream else 0) > MAX_REPLY_BYTES:
            raise TransientError(f"the reply was over {MAX_REPLY_BYTES // 2**20} MB")
    if stream is None:
        return json.loads(pending)
    stream.add(pending)
    return stream.whole()


class _Stream:
    def __init__(self) -> None:
        self.size = 0
        self._texts: dict[str, list[str]] = defaultdict(list)
        self._calls: list[dict[str, Any]] = []
        self._by_index: dict[str, dict[str, Any]] = {}
        self._finish_reason = self._usage = self._error = None
        self._done = self._damaged = False

    def add(self, line: bytearray) -> None:
        if not line.startswith(b"data:") or not (data := line[5:].strip()):
            return
        if data == b"[DONE]":
            self._done = True
            return
        try:
            event = json.loads(data.decode(errors="replace"))
        except ValueError:
            self._damaged = True
            return
        if not isinstance(event, dict):
            return
        self._error = event.get("error") or self._error
        choice = dig(event, "choices", 0)
        self._usage = event.get("usage") or dig(choice, "usage") or self._usage
        self._finish_reason = dig(choice, "finish_reason") or self._finish_reason
        delta = dig(choice, "delta")
        for name, piece in delta.items() if isinstance(delta, dict) else ():
            if name == "tool_calls" and isinstance(piece, list):
                self.size += len(data) // 8  # most of an event is its wrapping
                for part in piece:
                    self._add_to_call(part)
            elif piece and name != "role":
                self._texts[name].append(text := piece if type(piece) is str else text_of(piece))
                self.size += len(text)

    def _add_to_call(self, part: Any) -> None:
        index, identity = str(dig(part, "index")), dig(part, "id")
        name, arguments = dig(part, "function", "name"), dig(part, "function", "arguments") or ""
        call = self._by_index.get(index)
        # Some servers give every call the same index, or none.
        if call is None or (name and call["name"] and identity and identity != call["id"]):
            call = self._by_index[index] = {"id": identity, "name": name, "arguments": []}
            self._calls.append(call)
        call["name"] = call["name"] or name
        call["arguments"].append(arguments if isinstance(arguments, str) else json.dumps(arguments))

    def whole(self) -> dict[str, Any]:
        if self._error and not self.size:
            return {"error": self._error}
        message: dict[str, Any] = {name: "".join(pieces) for name, pieces in self._texts.items()}
        message["tool_calls"] = [
            {"id": c["id"], "function": {"name": c["name"], "arguments": "".join(c["arguments"])}}
            for c in self._calls
        ]
        is_whole = (self._finish_reason or self._done) and not (self._error or self._damaged)
        choice = {"message": message, "finish_reason": self._finish_reason if is_whole else "error"}
        return {"choices": [choice], "usage": self._usage}
