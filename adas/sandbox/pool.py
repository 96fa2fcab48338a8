"""The sandbox as the rest of the package uses it."""

import logging
import re
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self, TypeVar

from adas.errors import ServiceError
from adas.sandbox import isolation as isolations
from adas.sandbox import machine
from adas.sandbox.channel import Channel
from adas.sandbox.commands import run_command, run_program
from adas.sandbox.process import SandboxProcess
from adas.sandbox.process_pool import ProcessPool, Purpose
from adas.sandbox.program import Program, Result
from adas.sandbox.shell import Shell
from adas.sandbox.software import Software

log = logging.getLogger("adas")
T = TypeVar("T")
# Slow libraries, and signs that a design will import them. Typed fields need pydantic.
SLOW_IMPORTS = {"numpy.random": r"numpy|\bnp\.", "pydantic": r"pydantic|[(=]\s*\{\s*['\"]"}


class Sandbox:
    """Nothing starts until the first job. `packages` and `python` are for commands, not designs."""

    def __init__(self, isolation: str = "auto", packages: Sequence[str] = (), python: str = ""):
        self.wanted, self.software = isolation, Software(packages, python)
        self._kind = ""
        self._opened: ProcessPool | None = None
        self._closed = False
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            if self._opened:
                self._opened.close()

    @property
    def isolation(self) -> str:
        """The isolation in force, found by running a program under each in turn."""
        with self._lock:
            self._kind = self._kind or self._probe()
            return self._kind

    def run(self, program: Program) -> Result:
        if program.lent:
            environment = self.software.lending(program.lent, self._pool.root)
        else:
            environment = self.software.environment(program.packages, self._pool.root)
        job = partial(run_program, program=program)
        return self._pool.use(Purpose("command", environment), job)

    def shell(self, packages: Sequence[str] = ()) -> Shell:
        with machine.shortages_stop_the_run():
            pool = self._pool
            return Shell(pool, partial(self.software.environment, packages, pool.root))

    def installed(self, packages: Sequence[str] = ()) -> str:
        """What commands can use, for a prompt. It installs what is missing."""
        return self.software.describe(packages)

    def run_design(self, job: dict[str, Any], talk: Callable[[Channel], T]) -> T:
        """Start the job and let `talk` serve it; both again if it is killed from outside."""

        def attempt(process: SandboxProcess) -> T:
            process.start(job)
            result = talk(process.channel)
            if b'"fault":' in (ending := process.channel.last_line):
                process.suspect(ending.decode(errors="replace"))
            return result

        purpose = self._for_design(job["code"])
        result = self._pool.share(purpose, job, talk)
        return self._pool.use(purpose, attempt) if result is None else result

    @property
    def _pool(self) -> ProcessPool:
        with self._lock, machine.shortages_stop_the_run():
            if self._closed:
                raise ServiceError("The sandbox was shut down.")
            self._opened = self._opened or ProcessPool(lambda: self.isolation)
            return self._opened

    def _for_design(self, code: str) -> Purpose:
        modules = frozenset(name for name, sign in SLOW_IMPORTS.items() if re.search(sign, code))
        return Purpose("design", self._pool.design_environment, None, modules)

    def _probe(self) -> str:
        purpose, reasons = self._for_design(""), []
        for kind in isolations.candidates(self.wanted):
            try:
                self._pool.use(purpose, _start_python, kind)
            except machine.Shortage:
                raise
            except ServiceError as error:
                reasons.append(str(error))
                continue
            risk = " Model-written code can read your files and your key." * (kind == "none")
            log.info("Sandbox: %s.%s", kind, risk)
            return kind
        raise ServiceError(
            f"{' '.join(reasons) or 'This system does not offer that sandbox.'} "
            "Install bubblewrap, or pass --sandbox none to run model-written code unconfined."
        )


def _start_python(process: SandboxProcess) -> None:
    """Check that Python starts, or a too strict sandbox would give every design a zero."""
    result = run_command(process, ["sh", "-c", "python -S -c 'print(6 * 7)'"], "", 30, {})
    if result.stdout.strip() != "42" and not process.disturbed:
        reason = result.stopped or result.stderr.strip()[-300:] or f"status {result.exit_code}"
        raise ServiceError(f"Python doesn't start in the {process.kind} sandbox: {reason}.")
