"""The append-only JSONL file beside an archive: trace, cost ledger and resume cache at once."""

import json
import os
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import from_json

from adas.errors import AdasError, InputError
from adas.records.base import Line
from adas.records.calls import Call

L = TypeVar("L", bound=Line)
FORMAT = 1


@dataclass
class Spend:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    known_usd: float = 0.0
    unpriced_calls: int = 0

    @property
    def cost_usd(self) -> float | None:
        return None if self.unpriced_calls else self.known_usd


class Journal:
    """Memory holds only each line's place in the file, so a long run stays small."""

    def __init__(self, path: Path):
        self.path = path
        self.spend: dict[str, Spend] = {role: Spend() for role in ("meta", "agent", "judge")}
        self._places: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        self.unpriced: Counter[tuple[str, str]] = Counter()  # tokens, by model and direction
        self._end = 0
        self._closed = False
        self._lock = threading.Lock()
        if path.exists():
            self._scan()

    @property
    def total(self) -> Spend:
        return Spend(*map(sum, zip(*(vars(s).values() for s in self.spend.values()), strict=True)))

    def get(self, kind: type[L], scope: str = "", key: str = "") -> L | None:
        place = self._places.get((kind.__name__, scope), {}).get(key)
        return None if place is None else self._read(kind, place)

    def all(self, kind: type[L], scope: str = "") -> list[L]:
        """A scope's lines, in the order that they were first written."""
        places = list(self._places.get((kind.__name__, scope), {}).values())
        return [self._read(kind, place) for place in places]

    def once(self, kind: type[L], scope: str, key: str, make: Callable[[], L]) -> L:
        """The line that is recorded, or else a new one."""
        return self.get(kind, scope, key) or self.add(make())

    def add(self, line: L) -> L:
        entry = {"format": FORMAT, "kind": type(line).__name__, **line.model_dump(mode="json")}
        data = json.dumps(entry, ensure_ascii=False).encode(errors="replace") + b"\n"
        with self._lock:
            if self._closed:
                raise AdasError("The run has stopped.")
            try:
                with self.path.open("ab") as file:
                    if file.tell() != self._end:  # a torn line, left by a kill or a full disk
                        file.truncate(self._end)
                    file.write(data)
            except OSError as error:
                raise AdasError(f"Can't write {self.path}: {error.strerror}.") from error
            self._index(entry, len(data))
        return line

    def close(self) -> None:
        """A call still in flight must not write once the next run may hold the file."""
        with self._lock:
            self._closed = True

    def sync(self) -> None:
        """Reach the disk itself. A killed process loses nothing without this; a power cut may."""
        with self.path.open("ab") as file:
            os.fsync(file.fileno())

    def _scan(self) -> None:
        with self.path.open("rb") as file:
            for number, data in enumerate(file, 1):
                if not data.endswith(b"\n"):
                    break
                if not data.strip():
                    self._end += len(data)
                    continue
                try:
                    entry = from_json(data)
                    if entry["format"] > FORMAT:
                        raise InputError(f"{self.path} is from a newer ADAS. Upgrade to open it.")
                    self._index(entry, len(data))
                except (ValueError, KeyError, TypeError) as error:
                    raise InputError(
                        f"{self.path}, line {number}: not a journal entry. Remove that line."
                    ) from error

    def _index(self, entry: dict[str, Any], size: int) -> None:
        self._places[entry["kind"], entry["scope"]][entry["key"]] = self._end
        self._end += size
        if entry["kind"] == Call.__name__:
            spend = self.spend[entry["role"]]
            spend.calls += 1
            spend.input_tokens += entry["input_tokens"]
            spend.output_tokens += entry["output_tokens"]
            spend.known_usd += entry["cost_usd"] or 0
            if entry["cost_usd"] is None:
                spend.unpriced_calls += 1
                for direction in ("input_tokens", "output_tokens"):
                    self.unpriced[entry["model"], direction] += entry[direction]

    def _read(self, kind: type[L], place: int) -> L:
        with self.path.open("rb") as file:
            file.seek(place)
            try:
                return kind.model_validate_json(file.readline())
            except ValidationError as error:
                raise InputError(
                    f"{self.path}: the {kind.__name__} at byte {place} is damaged. Remove its line."
                ) from error
