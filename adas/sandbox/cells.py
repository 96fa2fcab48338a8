"""The pool of live sandboxes: lends each out for one job, and tries again if it is killed."""

import logging
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

from adas.errors import ServiceError
from adas.sandbox import isolation, limits, machine
from adas.sandbox.environment import Environment, for_designs
from adas.sandbox.process import SandboxProcess
from adas.sandbox.warm import Zygote

log = logging.getLogger("adas")
T = TypeVar("T")
ULIMIT_NOTICE = "Open files allow only %d designs at once. For more, raise `ulimit -n`."
ATTEMPTS = 3  # a job that is killed this often on a sound machine is killing itself


@dataclass(frozen=True)
class Purpose:
    """A sandbox only serves its own purpose. So no design gets one that has held hidden tests."""

    job: Literal["design", "command"]
    environment: Environment
    folder: Path | None = None  # a shell's; otherwise each job gets an empty one
    modules: frozenset[str] = frozenset()  # imported before it was forked


class Cells:
    def __init__(self, choose_isolation: Callable[[], str]):
        self._isolation = choose_isolation
        self._folder = tempfile.TemporaryDirectory(prefix="adas-", ignore_cleanup_errors=True)
        self.root = Path(self._folder.name).resolve()
        self.design_environment = for_designs(self.root / "python")
        self._zygote = Zygote(self.design_environment, self.root)
        self._most = limits.most_sandboxes()
        self._slots = {
            "design": threading.Semaphore(self._most),
            # Some commands sleep, but many more than cores would fail tests that time themselves.
            "command": threading.Semaphore(min(2 * machine.cores(), -(-self._most // 4))),
        }
        self._starting = threading.Semaphore(machine.cores())
        self._busy: set[SandboxProcess] = set()
        self._idle: dict[SandboxProcess, Purpose] = {}  # the longest idle first
        self._closed = self._told_of_ulimit = False
        self._lock = threading.Lock()

    def use(self, purpose: Purpose, job: Callable[[SandboxProcess], T], kind: str = "") -> T:
        """The job's result, from an attempt that the machine left alone."""
        kind = kind or self._isolation()
        with self._slot(purpose.job), machine.shortages_stop_the_run():
            for _ in range(ATTEMPTS):
                with self.lend(purpose, kind) as cell:
                    machine.require_disk(self.root)
                    result = job(cell)
                    cell.finish()
                    machine.require_disk(self.root)
                    if not cell.killed:
                        return result
                    lost = not cell.is_alive
            machine.require_memory()
            if lost and kind == "bubblewrap":  # there no job can kill its supervisor
                raise ServiceError("Something keeps killing the sandbox, so nothing was scored.")
            return result

    @contextmanager
    def lend(self, purpose: Purpose, kind: str) -> Iterator[SandboxProcess]:
        if not (cell := self._take(purpose)):
            with self._starting:  # one may come free meanwhile, and save a start
                cell = self._take(purpose) or self._start(purpose, kind)
        reusable = False
        try:
            yield cell
            cell.finish()
            reusable = cell.is_alive and (bool(purpose.folder) or cell.wipe())
        finally:
            self._give_back(cell, purpose if reusable else None)

    def release(self, folder: Path) -> None:
        self._close_idle(lambda purpose: purpose.folder == folder)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for cell in self._busy:  # their own threads close them
                cell.kill()
        self._close_idle(lambda _: True)
        self._zygote.close()
        self._folder.cleanup()

    @contextmanager
    def _slot(self, job: str) -> Iterator[None]:
        if not self._slots[job].acquire(blocking=False):
            if job == "design" and self._most < limits.MOST_SANDBOXES and not self._told_of_ulimit:
                self._told_of_ulimit = True
                log.warning(ULIMIT_NOTICE, self._most)
            self._slots[job].acquire()
        try:
            yield
        finally:
            self._slots[job].release()

    def _take(self, purpose: Purpose) -> SandboxProcess | None:
        while True:
            with self._lock:
                self._refuse_if_closed()
                cell = next((c for c, p in reversed(self._idle.items()) if p == purpose), None)
                if not cell:
                    return None
                del self._idle[cell]
                self._busy.add(cell)
            if cell.is_alive:
                return cell
            self._give_back(cell, None)

    def _start(self, purpose: Purpose, kind: str) -> SandboxProcess:
        modules = [*purpose.modules, *isolation.modules_for(kind)]
        for _ in range(ATTEMPTS):
            try:
                cell = SandboxProcess(kind, purpose.environment, self.root, purpose.folder)
            finally:
                self._refuse_if_closed()
            with self._lock:
                self._busy.add(cell)
            try:
                cell.boot(partial(self._zygote.fork, modules))
                return cell
            except BaseException as error:
                self._give_back(cell, None)
                if not isinstance(error, ConnectionError):
                    raise
                machine.require_disk(self.root)
                reason = self._zygote.complaint or error
        raise ServiceError(f"The {kind} sandbox didn't start: {reason}")

    def _give_back(self, cell: SandboxProcess, purpose: Purpose | None) -> None:
        with self._lock:
            self._busy.discard(cell)
            spare = [cell]
            if purpose and not self._closed:
                self._idle[cell] = purpose
                spare = [*self._idle][: max(0, len(self._idle) - self._most)]
                for oldest in spare:
                    del self._idle[oldest]
        try:
            for each in spare:
                each.close()
        finally:
            self._refuse_if_closed()  # a job that we cut short must not be scored

    def _close_idle(self, unwanted: Callable[[Purpose], bool]) -> None:
        with self._lock:
            cells = [cell for cell, purpose in self._idle.items() if unwanted(purpose)]
            for cell in cells:
                del self._idle[cell]
        for cell in cells:
            cell.close()

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise ServiceError("The sandbox was shut down.")
