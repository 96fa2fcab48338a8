"""One trial's workspaces: the first, and its forks."""

import inspect
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from adas.sandbox.workspaces.commands import Shell
from adas.sandbox.workspaces.folders import Changes
from adas.sandbox.workspaces.output import trim
from adas.sandbox.workspaces.tree import Tree
from adas.sandbox.workspaces.workspace import Workspace, how_to_read

FIRST = 0  # the id of the workspace that a trial starts with
OPERATIONS: dict[str, Callable[..., Any]] = {
    name: getattr(Workspace, name) for name in ("files", "read", "write", "edit", "run", "diff")
}
MAX_WORKSPACES = 32
MAX_SHOWN = 24_000  # characters of one result, for an agent
MAX_LISTED = 300


class Workspaces:
    """Nothing is read, copied or started until it is needed.

    Different workspaces may be used at once. For a replay to give the same files, the caller
    must use each one in the same order every time.
    """

    def __init__(self, start: Callable[[], Path], open_shell: Callable[[], Shell]):
        self._start, self._open_shell = start, open_shell
        self._all: dict[int, tuple[Workspace, threading.Lock]] = {}
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for workspace, _lock in list(self._all.values()):
            workspace.close()

    @cached_property
    def start(self) -> Path:
        return self._start()

    @property
    def ids(self) -> list[int]:
        """Of the workspaces that have been used."""
        return sorted(self._all)

    def perform(
        self,
        id: int,
        operation: str,
        args: Sequence[Any] = (),
        keywords: Mapping[str, Any] | None = None,
        for_agent: bool = False,
    ) -> tuple[Any, Changes]:
        """The result, and the changes to `replay` in its place. A mistake gives "Error: ...".

        A design's code gets whole results. `for_agent` shortens long ones, and says how to go on.
        """
        try:
            if operation not in OPERATIONS:
                raise ValueError(f"A workspace can only {', '.join(OPERATIONS)}.")
            workspace, lock = self._get(id)
            call = _bind(getattr(workspace, operation), args, keywords or {})
            with lock:
                workspace.made = {}
                result = getattr(workspace, operation)(**call)
                return _shown(operation, call, result) if for_agent else result, workspace.made
        except (ValueError, TypeError, OverflowError) as error:
            message = f"Error: {error}"
            failed = {"ok": False, "exit_code": -1, "stdout": "", "stderr": message}
            return failed if operation == "run" else message, {}

    def replay(self, id: int, changes: Changes) -> None:
        """Take a recorded step's changes, and run nothing."""
        if changes:
            workspace, lock = self._get(id)
            with lock:
                workspace.tree.update(changes)

    def fork(self, id: int, new_id: int) -> None:
        """Copy a workspace. This costs next to nothing, so a replay does it again."""
        workspace, lock = self._get(id)
        tree = Tree(self.start)
        with lock:
            tree.changed = dict(workspace.tree.changed)
        with self._lock:
            if len(self._all) >= MAX_WORKSPACES:
                raise ValueError(f"A trial may have {MAX_WORKSPACES} workspaces.")
            if new_id in self._all:
                raise ValueError(f"There is already a workspace {new_id}.")
            self._add(new_id, tree)

    def changes(self, id: int = FIRST) -> Changes:
        """Since the start, without caches and ignored files."""
        if id == FIRST and not self._all:
            return {}
        workspace, lock = self._get(id)
        with lock:
            return workspace.tree.changes()

    def starting_text(self, limit: int) -> tuple[dict[str, str], list[str]]:
        """The starting files that fit in `limit` characters, smallest first, and the others."""
        tree = Tree(self.start)
        sizes = {path: (self.start / path).lstat().st_size for path in tree.paths()}
        shown = {}
        for path in sorted(sizes, key=sizes.__getitem__):
            file = tree.get(path) if sizes[path] + len(path) <= limit else None
            if file and (text := file.text) is not None:
                shown[path] = text
                limit -= sizes[path] + len(path)
        return dict(sorted(shown.items())), [path for path in sizes if path not in shown]

    def _get(self, id: int) -> tuple[Workspace, threading.Lock]:
        with self._lock:
            if not self._all:
                self._add(FIRST, Tree(self.start))
            if id not in self._all:
                raise ValueError(f"There is no workspace {id}.")
            return self._all[id]

    def _add(self, id: int, tree: Tree) -> None:
        self._all[id] = Workspace(tree, self._open_shell), threading.Lock()


def _bind(
    operation: Callable[..., Any], args: Sequence[Any], keywords: Mapping[str, Any]
) -> dict[str, Any]:
    signature = inspect.signature(operation)
    try:
        return signature.bind(*args, **keywords).arguments
    except TypeError as error:
        usage = f"{operation.__name__}({', '.join(signature.parameters)})"
        raise ValueError(f"{error}. Usage: {usage}") from None


def _shown(operation: str, call: dict[str, Any], result: Any) -> Any:
    if operation == "read":
        first_line = max(int(call.get("start") or 1), 1)
        return trim(result, MAX_SHOWN, how_to_read(call["path"]), first_line)
    if operation == "diff":
        return trim(result, MAX_SHOWN, lambda *_: "Read the files to see them") or "No changes."
    if operation == "files":
        return _listing(result) or "No files."
    return result


def _listing(paths: list[str]) -> str:
    """One path a line. In a long list, the largest folders give only their number of files."""
    entries = dict.fromkeys(paths, 1)
    while len(entries) > MAX_LISTED:
        # An entry's folder: "a/b/c.py" and "a/b/c/" are both in "a/b/".
        sizes = Counter(entry[: entry.rfind("/", 0, -1) + 1] for entry in entries)
        folders = [folder for folder in sizes if not all(p.startswith(folder) for p in paths)]
        if not folders:
            break
        largest = max(folders, key=sizes.__getitem__)
        inside = [entry for entry in entries if entry.startswith(largest)]
        entries[largest] = sum(map(entries.pop, inside))
    lines = [f"{e} ({n} files)" if e.endswith("/") else e for e, n in sorted(entries.items())]
    return trim("\n".join(lines), MAX_SHOWN, lambda *_: "Narrow the list with `under`")
