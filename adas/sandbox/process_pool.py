"""The pool of live sandboxes: lends each out for one job, and tries again if it is killed."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar

from adas.errors import ServiceError
from adas.sandbox import isolation, limits, machine
from adas.sandbox.channel import Channel
from adas.sandbox.commands import run_command
from adas.sandbox.environment import Environment, for_designs
from adas.sandbox.forking import ForkServer
from adas.sandbox.process import SandboxProcess
from adas.sandbox.sharing import SharedProcess

T = TypeVar("T")
ATTEMPTS = 3  # a job that is killed this often on a healthy machine is the cause itself
LONGEST_CONTROL_SECONDS = 10
KEPT_KILLING = (
    "Something on this machine keeps killing the sandbox's processes, so nothing was scored. "
    "Once it has stopped, run the same command again."
)


@dataclass(frozen=True)
class Purpose:
    """What a sandbox is reused for, so that no design gets one that has held hidden tests."""

    job: Literal["design", "command"]
    environment: Environment
    folder: Path | None = None  # a shell's; otherwise each job gets an empty one
    modules: frozenset[str] = frozenset()  # imported before it was forked


class ProcessPool:
    def __init__(self, choose_isolation: Callable[[], str]):
        self._isolation = choose_isolation
        self._folder = tempfile.TemporaryDirectory(prefix="adas-", ignore_cleanup_errors=True)
        self.root = Path(self._folder.name).resolve()
        self.design_environment = for_designs(self.root / "python")
        self._fork_server = ForkServer(self.design_environment, self.root)
        self._most = limits.most_sandboxes()
        self._slots = {
            "design": threading.Semaphore(self._most),
            # Some commands sleep, but many more than cores would fail tests that time themselves.
            "command": threading.Semaphore(min(2 * machine.cores(), -(-self._most // 4))),
        }
        self._starting = threading.Semaphore(machine.cores())
        self._busy: set[SandboxProcess] = set()
        self._idle: dict[SandboxProcess, Purpose] = {}  # the longest idle first
        self._shared: dict[Purpose, SharedProcess] = {}
        self._closed = False
        self._lock = threading.Lock()

    def use(self, purpose: Purpose, job: Callable[[SandboxProcess], T], kind: str = "") -> T:
        """The job's result, tried again if something outside the job may have disturbed it."""
        kind = kind or self._isolation()
        with self._slots[purpose.job], machine.shortages_stop_the_run():
            started = time.monotonic()
            for _ in range(ATTEMPTS):
                with self._lend(purpose, kind) as process:
                    machine.require_disk(self.root)
                    result = job(process)
                    process.finish()
                    machine.require_disk(self.root)
                    if not process.disturbed:
                        return result
                    # Under bubblewrap no job can kill its own supervisor.
                    from_outside = kind == "bubblewrap" and not process.is_alive
            machine.require_memory()
            if from_outside or self._disturbs_any_job(purpose, kind, time.monotonic() - started):
                raise machine.Shortage(KEPT_KILLING)
            return result

    def share(
        self, purpose: Purpose, job: dict[str, Any], talk: Callable[[Channel], T]
    ) -> T | None:
        """The result of a design that can run beside others, or None if it needs `use`."""
        start = partial(self._start, purpose, self._isolation())
        new = SharedProcess(start, lambda process: self._give_back(process, None))
        if not (shared := self._shared.setdefault(purpose, new)).suits(job):
            return None
        with self._slots[purpose.job], machine.shortages_stop_the_run():
            return shared.run(job, talk)

    def _disturbs_any_job(self, purpose: Purpose, kind: str, seconds: float) -> bool:
        """Run a control: a program that does nothing, for as long as the attempts took."""
        code = f"import time; time.sleep({min(seconds, LONGEST_CONTROL_SECONDS) + 0.2})"
        with self._lend(purpose, kind) as process:
            result = run_command(process, ["python", "-S", "-c", code], "", 60, {})
            return process.disturbed or result.exit_code != 0

    @contextmanager
    def _lend(self, purpose: Purpose, kind: str) -> Iterator[SandboxProcess]:
        if not (process := self._take(purpose)):
            with self._starting:  # one may come free meanwhile, and save a start
                process = self._take(purpose) or self._start(purpose, kind)
        reusable = False
        try:
            yield process
            process.finish()
            reusable = process.is_alive and (bool(purpose.folder) or process.wipe())
        finally:
            self._give_back(process, purpose if reusable else None)

    def release(self, folder: Path) -> None:
        self._close_idle(lambda purpose: purpose.folder == folder)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._busy:  # their own threads close them
                process.kill()
        self._close_idle(lambda _: True)
        for shared in list(self._shared.values()):
            shared.close()
        self._fork_server.close()
        self._folder.cleanup()

    def _take(self, purpose: Purpose) -> SandboxProcess | None:
        while True:
            with self._lock:
                self._refuse_if_closed()
                process = next((c for c, p in reversed(self._idle.items()) if p == purpose), None)
                if not process:
                    return None
                del self._idle[process]
                self._busy.add(process)
            if process.is_alive:
                return process
            self._give_back(process, None)

    def _start(self, purpose: Purpose, kind: str) -> SandboxProcess:
        modules = [*purpose.modules, *isolation.modules_for(kind)]
        for _ in range(ATTEMPTS):
            try:
                process = SandboxProcess(kind, purpose.environment, self.root, purpose.folder)
            finally:
                self._refuse_if_closed()
            with self._lock:
                self._busy.add(process)
            try:
                process.boot(partial(self._fork_server.fork, modules))
                return process
            except BaseException as error:
                self._give_back(process, None)
                if not isinstance(error, ConnectionError):
                    raise
                machine.require_disk(self.root)
                reason = self._fork_server.complaint or error
        raise ServiceError(f"The {kind} sandbox didn't start: {reason}")

    def _give_back(self, process: SandboxProcess, purpose: Purpose | None) -> None:
        with self._lock:
            self._busy.discard(process)
            spare = [process]
            if purpose and not self._closed:
                self._idle[process] = purpose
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
            found = [process for process, purpose in self._idle.items() if unwanted(purpose)]
            for process in found:
                del self._idle[process]
        for process in found:
            process.close()

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise ServiceError("The sandbox was shut down.")
