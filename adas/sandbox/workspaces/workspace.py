"""What a design does with its files. The operations' docstrings are what models are told."""

import difflib
import hashlib
import posixpath
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import TypedDict

from adas.sandbox.workspaces.commands import MAX_CHANGED_BYTES, FolderLost, Shell, WorkingCopy
from adas.sandbox.workspaces.edits import replace_once
from adas.sandbox.workspaces.folders import LINK, Changes, File, as_change, is_inside, parents
from adas.sandbox.workspaces.ignoring import SAVED_OUTPUT
from adas.sandbox.workspaces.output import trim, without_varying
from adas.sandbox.workspaces.patches import patch, split_lines
from adas.sandbox.workspaces.tree import Tree

MAX_OUTPUT = 10_000  # characters, of stdout and of stderr
MAX_COMMAND_SECONDS = 600


class Ran(TypedDict):
    ok: bool
    exit_code: int
    stdout: str
    stderr: str


class Workspace:
    """A mistake raises ValueError. Each operation's changes are added to `made`."""

    def __init__(self, tree: Tree, open_shell: Callable[[], Shell]):
        self.tree, self._open_shell = tree, open_shell
        self.made: Changes = {}
        self._copy: WorkingCopy | None = None

    def files(self, under: str = "") -> list[str]:
        """Lists the paths of the project's files. `under` narrows the list to a folder, such as
        "src", or to a pattern, such as "*.py"."""
        wanted = posixpath.normpath(str(under or "."))
        is_ignored = self.tree.ignoring()
        return [
            path
            for path in self.tree.paths()
            if (wanted in (".", "/", *parents(path)) or fnmatchcase(path, wanted))
            and not is_ignored(path)
        ]

    def read(self, path: str, start: int = 1, end: int | None = None) -> str:
        """Gives a file's text. For a part, give its first and last line, counting from 1; `grep -n`
        finds them. An agent is shown only the start and end of over 24,000 characters."""
        path, file = self._existing(path)
        if b"\0" in file.data:
            raise ValueError(f"{path} is a binary file of {len(file.data)} bytes.")
        lines = split_lines(file.data.decode(errors="replace"))
        first, last = max(int(start or 1), 1), int(end or -1)
        if first > max(len(lines), 1) or 0 < last < first:
            raise ValueError(f"{path} has no such lines. Its lines are 1 to {len(lines)}.")
        return "".join(lines[first - 1 : last if last > 0 else None])

    def write(self, path: str, text: str) -> str:
        """Creates a file, and its folders, or replaces all of its text. To change a part of a
        file, use edit."""
        path = _tidy_path(path)
        if not isinstance(text, str):
            raise ValueError(f"`text` must be a string, not {type(text).__name__}.")
        changes = self.tree.writing({path: text})
        for other in [path, *parents(path)]:
            _refuse_link(other, self.tree.get(other))
        if "\ufffd" in text and (old := self.tree.get(path)) and old.text is None:
            raise ValueError(f"{path} is not UTF-8, so this would lose letters. Use edit.")
        if in_the_way := changes.keys() - {path}:
            raise ValueError(f"{path} can't be a file while {min(in_the_way)} is one.")
        self._make(changes)
        ignored = " It is an ignored file, so it won't be handed in." * self.tree.ignoring()(path)
        return f"Wrote {path}.{ignored}"

    def edit(self, path: str, old: str, new: str) -> str:
        """Replaces `old` with `new` in a file. `old` must occur exactly once, so copy it from the
        file with its indentation, and with enough lines to be unique."""
        path, file = self._existing(path)
        if not isinstance(old, str) or not isinstance(new, str):
            raise ValueError("`old` and `new` must be strings.")
        try:  # bytes that are not UTF-8 are kept as they are
            text, line = replace_once(file.data.decode(errors="surrogateescape"), old, new)
            data = text.encode(errors="surrogateescape")
        except ValueError as error:
            reason = str(error).encode(errors="replace").decode()
            raise ValueError(f"{path} is unchanged. {reason}") from None
        self._make({path: as_change(File(data, file.mode))})
        return f"Edited {path} at line {line}."

    def run(self, command: str, timeout: float = 120) -> Ran:
        """Runs a shell line in the project's top folder, for at most `timeout` seconds (120 by
        default, 600 at most), and gives its output and exit code. Files last from one command to
        the next; `cd`, variables and background processes don't. There is no network and no git
        history, and packages can't be installed."""
        if not isinstance(command, str) or not command.strip() or "\0" in command:
            raise ValueError('`command` must be a shell line, such as "pytest -q".')
        seconds = max(1, min(MAX_COMMAND_SECONDS, float(timeout or 120)))
        self._copy = self._copy or WorkingCopy(self.tree, self._open_shell())
        try:
            result, changes, undone = self._copy.run(command, seconds)
        except FolderLost:
            self.close()
            raise ValueError(
                "The command removed the project's folder, so it was undone."
            ) from None
        self._make(changes)
        notes = [f"Stopped: it {result.stopped}."] if result.stopped else []
        if undone:
            limit = f"{MAX_CHANGED_BYTES // 2**20} MB"
            notes.append(f"A command may change {limit}. Undone: {', '.join(undone[-5:])}.")
        return {
            "ok": result.exit_code == 0 and not notes,
            "exit_code": result.exit_code,
            "stdout": self._shorten(result.stdout),
            "stderr": "\n".join(filter(None, [self._shorten(result.stderr), *notes])),
        }

    def diff(self) -> str:
        """Shows every change since the start, as a unified diff. It is empty if there is none."""
        return patch(self.tree.start, self.tree.changes(), binary=False)

    def close(self) -> None:
        """Free the shell. The files stay, and a later command gets a new one."""
        if self._copy:
            self._copy.close()
            self._copy = None

    def _make(self, changes: Changes) -> None:
        self.tree.update(changes)
        self.made |= changes

    def _existing(self, name: str) -> tuple[str, File]:
        path = _tidy_path(name)
        file = self.tree.get(path)
        for other in [path, *parents(path)]:
            _refuse_link(other, self.tree.get(other))
        if file:
            return path, file
        paths = self.files()
        if any(other.startswith(f"{path}/") for other in paths):
            raise ValueError(f"{path} is a folder. Use files to list it.")
        same_name = [other for other in paths if other.endswith(f"/{posixpath.basename(path)}")]
        similar = same_name[:3] or difflib.get_close_matches(path, paths)
        hint = f" Similar: {', '.join(similar)}." if similar else ""
        raise ValueError(f"There is no file {path}.{hint}")

    def _shorten(self, output: str) -> str:
        output = without_varying(output)
        if len(output) <= MAX_OUTPUT:
            return output
        output = re.sub(r"(.{1000})(?=.)", "\\1\n", output)  # so that any part can be read by line
        name = hashlib.sha256(output.encode(errors="replace")).hexdigest()[:6]
        path = f"{SAVED_OUTPUT}/output-{name}.txt"
        self._make({path: output})
        return trim(output, MAX_OUTPUT, how_to_read(path))


def how_to_read(path: str) -> Callable[[int, int], str]:
    return lambda first, last: f'To see them: read("{path}", start={first}, end={last})'


def _tidy_path(name: str) -> str:
    path = posixpath.normpath(str(name))
    if not is_inside(path):
        raise ValueError(
            f"{str(name)[:200]!r} is not a file inside the project. "
            'Give a path from its top folder, such as "src/app.py".'
        )
    return path


def _refuse_link(path: str, file: File | None) -> None:
    if file and file.mode == LINK:
        raise ValueError(
            f"{path} is a link to {file.data.decode(errors='replace')}. Use that path."
        )
