"""Workspaces in temporary folders, with no sandbox."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from adas.runtime.workspace import WorkspaceHandle
from adas.sandbox.program import Program, Result
from adas.sandbox.workspaces.folders import lay_changes
from adas.sandbox.workspaces.trial import OPERATIONS, Workspaces
from adas.tools.tool import Tool
from adas.views.export.carried.programs import execute_in


class LocalShell:
    def __init__(self) -> None:
        self._temporary = TemporaryDirectory(ignore_cleanup_errors=True)
        self.folder = Path(self._temporary.name).resolve()

    def run(self, line: str, stdin: str, timeout: float, restore: Callable[[], None]) -> Result:
        program = Program({}, ["bash", "-c", line], stdin, timeout)
        return execute_in(self.folder, program, name_libraries=True)

    def close(self) -> None:
        self._temporary.cleanup()


class LocalFolder:
    handle = WorkspaceHandle

    def __init__(self, stack: ExitStack):
        start = Path(stack.enter_context(TemporaryDirectory()))
        self.workspaces = stack.enter_context(Workspaces(lambda: start, LocalShell))
        self.tools = {f"workspace.{name}": Tool(each) for name, each in OPERATIONS.items()}

    def run(self, program: Program) -> Result:
        with TemporaryDirectory(ignore_cleanup_errors=True) as name:
            lay_changes({**program.changes, **program.files}, Path(name))
            return execute_in(Path(name).resolve(), program)
