"""A workspace as a design sees it. The host does the work; this keeps that work in order.

Standard library only: it runs in the sandbox and in exported files.
"""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from adas.runtime.session import Session


class WorkQueue:
    """Steps use one workspace in the order of the design's code, so a replay gives the same files.

    Steps that only read it overlap with each other.
    """

    def __init__(self, id: int):
        self.id = id
        self.last_writer = {id} - {0}  # a fork's id is the step that made it
        self._written: list[threading.Event] = []
        self._read_since: list[threading.Event] = []

    def queue(self, step: int, writes: bool) -> AbstractContextManager[None]:
        done, earlier = threading.Event(), self._written
        if writes:
            earlier = [*earlier, *self._read_since]
            self.last_writer, self._written, self._read_since = {step}, [done], []
        else:
            self._read_since.append(done)
        return _after(earlier, done)


@contextmanager
def _after(earlier: list[threading.Event], done: threading.Event) -> Iterator[None]:
    try:
        for event in earlier:
            event.wait()
        yield
    finally:
        done.set()


class WorkspaceHandle:
    """The host checks the arguments, and has the descriptions that models read."""

    def __init__(self, session: Session, id: int = 0):
        self._session, self._folder = session, WorkQueue(id)

    def __repr__(self) -> str:
        return "Workspace()"

    def files(self, *args: Any, **keywords: Any) -> Any:
        return self._session.use("workspace.files", args, keywords, self._folder)

    def read(self, *args: Any, **keywords: Any) -> Any:
        return self._session.use("workspace.read", args, keywords, self._folder)

    def diff(self) -> Any:
        return self._session.use("workspace.diff", (), {}, self._folder)

    def write(self, *args: Any, **keywords: Any) -> Any:
        return self._session.use("workspace.write", args, keywords, self._folder, writes=True)

    def edit(self, *args: Any, **keywords: Any) -> Any:
        return self._session.use("workspace.edit", args, keywords, self._folder, writes=True)

    def run(self, *args: Any, **keywords: Any) -> Any:
        return self._session.use("workspace.run", args, keywords, self._folder, writes=True)

    def fork(self) -> "WorkspaceHandle":
        made = self._session.use("workspace.fork", (), {}, self._folder)
        if not isinstance(made, int):
            raise RuntimeError(made)
        return WorkspaceHandle(self._session, made)
