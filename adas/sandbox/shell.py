"""Shell lines in a folder that lasts from one to the next."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from adas.sandbox.commands import run_command
from adas.sandbox.environment import Environment
from adas.sandbox.isolation import has_program
from adas.sandbox.process import SandboxProcess
from adas.sandbox.process_pool import ProcessPool, Purpose
from adas.sandbox.program import Result

SHELL_SECONDS = 120


class Shell:
    """Between lines nothing runs in `folder`, so the caller may read and change it."""

    def __init__(self, pool: ProcessPool, environment: Callable[[], Environment]):
        self._pool, self._environment = pool, environment
        self._own = TemporaryDirectory(prefix="", dir=pool.root, ignore_cleanup_errors=True)
        self.folder = Path(self._own.name, "project")
        self.folder.mkdir()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(
        self,
        line: str,
        stdin: str = "",
        timeout: float = SHELL_SECONDS,
        restore: Callable[[], None] = lambda: None,
    ) -> Result:
        """A line that is killed from outside runs again, after `restore` has undone its work."""
        command = ["bash" if has_program("bash") else "sh", "-c", line]
        tried = False

        def attempt(process: SandboxProcess) -> Result:
            nonlocal tried
            if tried:
                restore()
            tried = True
            return run_command(process, command, stdin, timeout, {})

        return self._pool.use(Purpose("command", self._environment(), self.folder), attempt)

    def close(self) -> None:
        self._pool.release(self.folder)
        self._own.cleanup()
