"""Runs built programs on Dask workers, each in a sandbox there. Nothing else leaves here."""

import atexit
import logging
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from adas.errors import AdasError, InputError, ServiceError
from adas.sandbox.pool import Sandbox
from adas.sandbox.program import Program, Result, Runner
from adas.sandbox.workspaces.folders import File, lay_files, list_folder, read_entry

WAIT_FOR_WORKER_SECONDS = 600


@dataclass(frozen=True)
class Setup:
    """What a worker must have in common with the search's own machine."""

    isolation: str
    python: str
    version: tuple[int, ...]


class _Worker:
    """What a worker keeps between jobs."""

    def __init__(self) -> None:
        self._sandboxes: dict[Setup, Sandbox] = {}
        self._starts: dict[str, Path] = {}  # by name, which is a digest of their files
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._lock = threading.Lock()

    def sandbox(self, setup: Setup) -> Sandbox:
        with self._lock:
            if setup not in self._sandboxes:
                self._sandboxes[setup] = Sandbox(setup.isolation, (), setup.python)
                atexit.register(self._sandboxes[setup].__exit__)
        if (version := self._sandboxes[setup].software.version) != setup.version:
            raise ServiceError(
                "A worker has Python {}.{} and this machine {}.{}, so scores could differ. "
                "Give them the same.".format(*version, *setup.version)
            )
        return self._sandboxes[setup]

    def start(self, name: str, files: dict[str, File] | None) -> Path | None:
        with self._lock:
            if name not in self._starts and files is not None:
                self._folder = self._folder or tempfile.TemporaryDirectory(prefix="adas-starts-")
                lay_files(files, folder := Path(tempfile.mkdtemp(dir=self._folder.name)))
                self._starts[name] = folder
            return self._starts.get(name)


_worker = _Worker()


def run_on_worker(setup: Setup, program: Program, files: dict[str, File] | None) -> Result | None:
    """None if it needs the starting `files`, which are sent only to a worker that lacks them."""
    if program.start:
        if not (start := _worker.start(program.start.name, files)):
            return None
        program = replace(program, start=start)
    return _worker.sandbox(setup).run(program)


@contextmanager
def cluster_runner(address: str, sandbox: Sandbox) -> Iterator[Runner]:
    software = sandbox.software
    setup = Setup(sandbox.wanted, software.python, software.version)
    try:
        import distributed
    except ImportError as error:
        raise InputError("--cluster needs Dask. Install adas-search[cluster].") from error

    local = {
        "threads_per_worker": 1,
        "dashboard_address": None,
        "silence_logs": logging.ERROR,
        "env": {"OPENAI_API_KEY": ""},
    }
    try:
        client = distributed.Client(**local if address == "local" else {"address": address})  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ServiceError(f"No Dask scheduler answers at {address}: {error}") from error

    def submit(program: Program, files: dict[str, File] | None) -> Result | None:
        # Not pure: equal programs must each run, and Dask reruns the job of a lost worker.
        future = client.submit(run_on_worker, setup, program, files, pure=False)
        while True:
            try:
                return future.result(WAIT_FOR_WORKER_SECONDS)
            except TimeoutError:  # a long queue is no failure
                if future.done() or not client.nthreads():  # type: ignore[no-untyped-call]
                    raise

    def run(program: Program) -> Result:
        if program.lent:  # our own helper, whose modules workers may lack
            return sandbox.run(program)
        program = replace(program, packages=software.pinned(program.packages))
        try:
            result = submit(program, None) or submit(program, _read(program.start))
        except AdasError:
            raise
        except Exception as error:
            raise ServiceError(f"The cluster didn't run a test: {error!r}") from error
        assert result
        return result

    with client:
        yield run


def _read(start: Path | None) -> dict[str, File]:
    assert start
    entries = list_folder(start).items()
    found = {path: read_entry(f"{start}/{path}", status.st_mode) for path, status in entries}
    return {path: file or File(b"") for path, file in found.items()}  # or an empty folder
