"""The append-only JSONL file beside an archive: trace, cost ledger and resume cache at once."""

import errno
import hashlib
import json
import os
import shutil
import threading
from array import array
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeVar

from pydantic_core import from_json

from adas.errors import AdasError, InputError
from adas.records.base import Line, Setup
from adas.records.calls import CONTACT, Call

L = TypeVar("L", bound=Line)
FORMAT = 2
STOPPED = "The run has stopped."
LEAST_FREE_BYTES = 16 * 2**20  # for the calls in flight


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
        # For each call: its place, and the dollars and tokens spent up to it.
        self._ledger = array("d", [-1]), array("d", [0]), array("d", [0])
        self._end = 0
        self._failure = ""  # why nothing more can be written
        # Digest of a conversation's prefix -> key of the call that holds it.
        self._beginnings: dict[bytes, str] = {}
        self._lock = threading.Lock()
        if path.exists():
            self._scan()

    @property
    def total(self) -> Spend:
        return Spend(*map(sum, zip(*(vars(s).values() for s in self.spend.values()), strict=True)))

    def get(self, kind: type[L], scope: str = "", key: str = "") -> L | None:
        place = self._places.get((kind.__name__, scope), {}).get(key)
        return None if place is None else self._read(kind, place)

    def all(self, kind: type[L], scope: str = "", limit: int | None = None) -> list[L]:
        """A scope's lines, in the order that they were first written."""
        places = list(self._places.get((kind.__name__, scope), {}).values())
        return [self._read(kind, place) for place in places[:limit]]

    def count(self, kind: type[L], scope: str = "") -> int:
        return len(self._places.get((kind.__name__, scope), ()))

    def spent_until(
        self, kind: type[L], scope: str, keys: Iterable[str]
    ) -> tuple[float, float] | None:
        """The dollars and tokens spent when the last of these lines was written, if any was."""
        with self._lock:
            lines, (places, dollars, tokens) = (
                self._places.get((kind.__name__, scope), {}),
                self._ledger,
            )
            if not (found := [lines[key] for key in keys if key in lines]):
                return None
            last = bisect(places, max(found)) - 1
            return dollars[last], tokens[last]

    def once(self, kind: type[L], scope: str, key: str, make: Callable[[], L]) -> L:
        """The line that is recorded, or else a new one."""
        return self.get(kind, scope, key) or self.add(make())

    def add(self, line: L) -> L:
        entry = {"format": FORMAT, "kind": type(line).__name__, **line.model_dump(mode="json")}
        beginnings = self._shorten(entry) if isinstance(line, Call) else []
        data = json.dumps(entry, ensure_ascii=False).encode(errors="replace") + b"\n"
        with self._lock:
            with self._writing() as file:
                if file.tell() > self._end:  # a torn line, left by a kill or a full disk
                    file.truncate(file.seek(self._end))
                file.write(data)
            self._index(entry, len(data))
            self._beginnings |= dict.fromkeys(beginnings, line.key)
        return line

    def require_writable(self) -> None:
        """Call this before paying for anything, as its result would otherwise be lost."""
        if self._failure:
            raise AdasError(self._failure)
        if shutil.disk_usage(self.path.parent).free < LEAST_FREE_BYTES:
            raise AdasError(
                f"Can't write {self.path}: its disk is nearly full. Free some space, and the same "
                "command resumes."
            )

    def close(self) -> None:
        """Refuse further writes, as a late call must not write once another run has the file."""
        with self._lock:
            self._failure = STOPPED

    def sync(self) -> None:
        """Flush to the disk, which guards against a power cut. A killed process doesn't need it."""
        with self._writing() as file:
            os.fsync(file.fileno())

    @contextmanager
    def _writing(self) -> Iterator[IO[bytes]]:
        """The file, at its end. One that was moved or deleted is not begun again."""
        if self._failure == STOPPED:
            raise AdasError(STOPPED)
        written = self._end
        try:
            with self.path.open("r+b" if written else "ab") as file:
                if file.seek(0, os.SEEK_END) < written:
                    raise OSError(errno.EIO, "something else has shortened or replaced it")
                yield file
        except OSError as error:
            self._failure = f"Can't write {self.path}: {error.strerror}."
            raise AdasError(self._failure) from error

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
            self._count(entry)
            places, dollars, tokens = self._ledger
            places.append(self._end)
            dollars.append(dollars[-1] + (entry["cost_usd"] or 0))
            tokens.append(tokens[-1] + entry["input_tokens"] + entry["output_tokens"])

    def _count(self, entry: dict[str, Any]) -> None:
        spend = self.spend[entry["role"]]
        spend.calls += not entry["scope"].startswith(CONTACT)
        spend.input_tokens += entry["input_tokens"]
        spend.output_tokens += entry["output_tokens"]
        spend.known_usd += entry["cost_usd"] or 0
        if entry["cost_usd"] is None and not entry["scope"].startswith(CONTACT):
            spend.unpriced_calls += 1
            for direction in ("input_tokens", "output_tokens"):
                self.unpriced[entry["model"], direction] += entry[direction]

    def _shorten(self, entry: dict[str, Any]) -> list[bytes]:
        """Replace the messages that an earlier call holds with a reference to that call.

        A conversation of n turns would otherwise take n squared space. Returns the digests of the
        prefixes that are new.
        """
        is_again = entry["key"] in self._places.get((Call.__name__, entry["scope"]), ())
        if len(entry["messages"]) <= 2 or is_again:  # a rewritten call could refer to itself
            return []
        beginnings = list(_running_digests(entry["scope"], entry["messages"]))
        known = sum(beginning in self._beginnings for beginning in beginnings)
        if known:
            entry["follows"] = [self._beginnings[beginnings[known - 1]], known]
            entry["messages"] = entry["messages"][known:]
        return beginnings[known:]

    def _read(self, kind: type[L], place: int) -> L:
        try:
            with self.path.open("rb") as file:
                return kind.model_validate(_upgraded(self._whole(file, place)))
        except OSError as error:
            raise AdasError(f"Can't read {self.path}: {error.strerror}.") from error
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(
                f"{self.path}: the {kind.__name__} at byte {place} is damaged. Remove its line."
            ) from error

    def _whole(self, file: IO[bytes], place: int) -> dict[str, Any]:
        """The entry at a place, with any messages that it shares with earlier calls."""
        file.seek(place)
        entry = earlier = from_json(file.readline())
        needed = entry["follows"][1] if "follows" in entry else 0
        while needed:
            place = self._places[Call.__name__, entry["scope"]][earlier["follows"][0]]
            file.seek(place)
            earlier = from_json(file.readline())
            held_before = earlier["follows"][1] if "follows" in earlier else 0
            if held_before >= needed:
                raise ValueError("the calls refer to each other")
            entry["messages"][:0] = earlier["messages"][: needed - held_before]
            needed = held_before
        return dict(entry)


def _running_digests(scope: str, messages: list[Any]) -> Iterator[bytes]:
    running = hashlib.sha256(scope.encode(errors="replace"))
    for message in messages:
        running.update(json.dumps(message).encode())
        yield running.digest()


def _upgraded(entry: dict[str, Any]) -> dict[str, Any]:
    """A run of format 1 goes on with the prompts that its agents had then."""
    if entry["format"] == 1 and entry["kind"] == Setup.__name__:
        entry["settings"]["conditions"] = 1
    return entry
