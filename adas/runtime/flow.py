"""Values that may still be awaiting a model's reply, and which steps each one went into.

Standard library only: it runs in the sandbox and in exported files.
"""

import copy
import json
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

SHORTEST_QUOTE = 4  # shorter text turns up in prompts by chance


class PendingField:
    """One field of a step's result. Reading it waits for the step."""

    def __init__(self, flow: "Flow", step: int, result: Future[dict[str, Any]], field: str):
        self.flow, self.step, self.result, self.field = flow, step, result, field

    def peek(self) -> Any:
        return self.result.result()[self.field]

    def read(self) -> Any:
        # The design gets its own copy, so changing it can't alter a call that is still waiting.
        if self not in self.flow.read:
            self.flow.read[self] = copy.deepcopy(self.peek())
            self.flow.newly_read.add(self.step)
        return self.flow.read[self]


class Info:
    """A named piece of content. It behaves like the tuple (name, author, content, iteration_idx).

    Reading `.content` waits for the model. Passing an Info to another agent does not.
    """

    _fields = ("name", "author", "content", "iteration_idx")

    def __init__(self, name: str, author: str, content: Any, iteration_idx: int = -1):
        self.name, self.author, self.iteration_idx = name, author, iteration_idx
        self._value = content

    @property
    def content(self) -> Any:
        return self._value.read() if isinstance(self._value, PendingField) else self._value

    def __getitem__(self, index: int | slice) -> Any:
        names = self._fields[index]
        if isinstance(names, str):
            return getattr(self, names)
        return tuple(getattr(self, name) for name in names)

    def __iter__(self) -> Iterator[Any]:
        yield from self[:]

    def __len__(self) -> int:
        return len(self._fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Info | tuple) and self[:] == other[:]

    def __lt__(self, other: "Info") -> bool:
        return bool(self[:] < other[:])

    def __hash__(self) -> int:
        return hash(self[:])

    def __repr__(self) -> str:
        return f"Info({', '.join(f'{key}={value!r}' for key, value in self._asdict().items())})"

    def __deepcopy__(self, memo: dict[int, Any]) -> "Info":
        waiting = isinstance(self._value, PendingField)
        return self._replace() if waiting else self._replace(content=copy.deepcopy(self._value))

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))

    def _replace(self, **changes: Any) -> "Info":
        values: tuple[Any, ...] = (self.name, self.author, self._value, self.iteration_idx)
        return Info(**dict(zip(self._fields, values, strict=True)) | changes)


class Flow:
    """What one run of a design has read so far."""

    def __init__(self, literals: set[str]):
        self.literals = literals  # the strings written out in the design's code
        self.read: dict[PendingField, Any] = {}
        self.newly_read: set[int] = set()

    def finished(self, step: int, value: Any) -> PendingField:
        result: Future[dict[str, Any]] = Future()
        result.set_result({"": value})
        return PendingField(self, step, result, "")


class Inputs:
    """Takes one step's inputs as they are now, and notes which earlier steps they came from."""

    def __init__(self, flow: Flow):
        self.flow = flow
        self.sources: set[int] = set()
        self.computed = False

    def take(self, value: Any) -> Callable[[], Any]:
        """Gives a function that returns the value as plain JSON, once any replies in it arrive."""
        if isinstance(value, Info):
            return self.take(value._value)
        if isinstance(value, PendingField):
            self.sources.add(value.step)
            if value not in self.flow.read:
                return lambda: plain(value.peek())
            value = self.flow.read[value]
        elif isinstance(value, list | tuple | set):
            items = [self.take(item) for item in value]
            return lambda: [item() for item in items]
        elif isinstance(value, dict):
            pairs = {str(key): self.take(item) for key, item in value.items()}
            return lambda: {key: item() for key, item in pairs.items()}
        elif not (isinstance(value, str) and value in self.flow.literals):
            self.computed = True
            self.sources |= self._quoted_in(str(value))
        now = plain(value)
        return lambda: now

    def _quoted_in(self, text: str) -> set[int]:
        return {
            output.step
            for output, value in self.flow.read.items()
            for part in _strings(plain(value))
            if part and (part == text or (len(part) >= SHORTEST_QUOTE and part in text))
        }


def plain(value: Any) -> Any:
    """The value as JSON data."""

    def simplify(other: Any) -> Any:
        if isinstance(other, Info):
            return other.content
        if hasattr(other, "_folder"):
            raise TypeError("a workspace is not data: pass on its diff(), or return it alone")
        methods = (getattr(other, name, None) for name in ("model_dump", "tolist", "__str__"))
        return next(filter(None, methods))()

    return value if isinstance(value, str) else json.loads(json.dumps(value, default=simplify))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    else:
        yield str(value)
