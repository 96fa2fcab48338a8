"""How many steps one trial may take.

Standard library only: it runs in the sandbox and in exported files.
"""

from collections import Counter
from concurrent.futures import Future

MAX_FILE_STEPS = 2000
COUNTED = {
    "call": "model calls (--max_calls)",
    "tool": "tool calls (--max_calls)",
    "file": "operations on a workspace's files",
}


class CallLimit(BaseException):
    """Not an Exception, so that a design's own error handling doesn't swallow it."""


def limit_on(kind: str, name: str, max_calls: int) -> tuple[str, int]:
    """What a step counts as, and how many of those one trial may have."""
    if kind != "tool":
        return kind, max_calls
    is_cheap = name.startswith("workspace.") and name != "workspace.run"
    return ("file", MAX_FILE_STEPS) if is_cheap else ("tool", max_calls)


class Allowance:
    """A tool loop takes all the calls that it may need, and gives back the rest as it ends."""

    def __init__(self, max_calls: int):
        self._max_calls = max_calls
        self._counts: Counter[str] = Counter()
        self._spare_calls: list[Future[int]] = []

    def take(self, kind: str, name: str, wanted: int) -> int:
        """As many as are left, up to `wanted`."""
        kind, limit = limit_on(kind, name, self._max_calls)
        left = limit - self._counts[kind]
        if kind == "call" and wanted > left:
            left = self.calls_left()
        if not (allowed := min(wanted, left)):
            raise CallLimit(f"more than {limit} {COUNTED[kind]}")
        self._counts[kind] += allowed
        return allowed

    def expect_spare_calls(self) -> Future[int]:
        self._spare_calls.append(spare := Future[int]())
        return spare

    def calls_left(self) -> int:
        """The calls left once all running tool loops have ended, so timing can't affect it."""
        while self._spare_calls:
            self._counts["call"] -= self._spare_calls.pop().result()
        return self._max_calls - self._counts["call"]
