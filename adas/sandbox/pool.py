"""The sandbox as the rest of the package uses it: warm cells, lent out one job at a time."""

import logging
import os
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from adas.errors import ServiceError
from adas.sandbox import isolation as isolations
from adas.sandbox.process import SandboxProcess, Stopped
from adas.sandbox.program import Program, Result

log = logging.getLogger("adas")
RESULT = TypeAdapter(Result)
GRACE_SECONDS = 5  # a program's own time limit should be the one that stops it


def _cores() -> int:
    """Those that this process may use, which on a cluster's node are few of the machine's."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Sandbox:
    """Nothing starts until the first job."""

    def __init__(self, isolation: str = "auto"):
        self._wanted, self._kind = isolation, ""
        self._folder = tempfile.TemporaryDirectory(prefix="adas-python-")
        self._library = Path(self._folder.name).resolve()
        self._readable: list[Path] = []
        self._cells: set[SandboxProcess] = set()
        # Designs and programs never share a cell, since hidden tests go where programs do.
        self._idle: dict[str, list[SandboxProcess]] = defaultdict(list)
        self._closed = False
        self._lock = threading.RLock()
        # More programs than cores would time each other out.
        self._cores = threading.Semaphore(_cores())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            while self._cells:
                self._cells.pop().close()
            self._folder.cleanup()

    @property
    def isolation(self) -> str:
        """The isolation in force, found by starting each in turn."""
        with self._lock:
            self._kind = self._kind or self._probe()
            return self._kind

    def run(self, program: Program) -> Result:
        with self._cores, self.job("program", asdict(program), GRACE_SECONDS) as cell:
            try:
                while (line := cell.receive()) is None:
                    pass
                result = RESULT.validate_json(line)
            except Stopped as stop:
                return Result(stopped=str(stop))
            except ValidationError:
                return Result(stopped="tampered with the process that ran it")
        if result.machine_fault:
            raise ServiceError(f"This machine can't run a program: {result.machine_fault}.")
        return result

    @contextmanager
    def job(self, purpose: str, job: dict[str, Any], grace: float = 0) -> Iterator[SandboxProcess]:
        with self._lock:
            self._refuse_if_closed()
            kind = self.isolation
            idle = self._idle[purpose].pop() if self._idle[purpose] else None
        cell = idle or self._new_cell(kind)
        try:
            cell.start(job, grace)
            yield cell
        finally:
            reusable = cell.finish()
            with self._lock:
                if reusable:
                    self._idle[purpose].append(cell)
                elif cell in self._cells:
                    self._cells.remove(cell)
                    cell.close()
                self._refuse_if_closed()  # a job that we cut short must not be scored

    def _new_cell(self, kind: str) -> SandboxProcess:
        cell = SandboxProcess(kind, self._library, self._readable)
        with self._lock:
            self._cells.add(cell)
        return cell

    def _probe(self) -> str:
        self._readable = self._readable or isolations.link_library(self._library)
        reasons = []
        for kind in isolations.candidates(self._wanted):
            try:
                self._idle["design"].append(self._new_cell(kind))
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

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise ServiceError("The sandbox was shut down.")
