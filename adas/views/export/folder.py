"""An export's workspaces: temporary folders, with no sandbox."""

import os
import shlex
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from adas.runtime.workspace import WorkspaceHandle
from adas.sandbox.program import Program, Result, execute
from adas.sandbox.workspaces.folders import lay_changes
from adas.sandbox.workspaces.trial import OPERATIONS, Workspaces
from adas.tools.tool import Tool


class LocalShell:
    def __init__(self, environment: dict[str, str]):
        self._temporary = TemporaryDirectory(ignore_cleanup_errors=True)
        self.folder = Path(self._temporary.name).resolve()
        path = f"{Path(sys.executable).parent}{os.pathsep}{environment.get('PATH', '')}"
        self._environment = environment | {"PATH": path, "PYTHONPATH": str(self.folder)}

    def run(self, line: str, stdin: str, timeout: float, restore: Callable[[], None]) -> Result:
        command = ["bash", "-c", f"cd {shlex.quote(str(self.folder))} || exit\n{line}"]
        result = execute(Program({}, command, stdin, timeout), self._environment)
        out, err = (text.replace(f"{self.folder}/", "") for text in (result.stdout, result.stderr))
        return replace(result, stdout=out, stderr=err)

    def close(self) -> None:
        self._temporary.cleanup()


class LocalFolder:
    handle = WorkspaceHandle

    def __init__(self, stack: ExitStack, environment: dict[str, str]):
        self._environment = environment
        start = Path(stack.enter_context(TemporaryDirectory()))
        opened = Workspaces(lambda: start, lambda: LocalShell(environment))
        self.workspaces = stack.enter_context(opened)
        self.tools = {f"workspace.{name}": Tool(each) for name, each in OPERATIONS.items()}

    def run(self, program: Program) -> Result:
        shell = LocalShell(self._environment)
        try:
            lay_changes({**program.changes, **program.files}, shell.folder)
            return shell.run(
                shlex.join(program.command), program.stdin, program.timeout, lambda: None
            )
        finally:
            shell.close()
