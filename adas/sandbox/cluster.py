"""Runs built programs on Dask workers, each in a sandbox there. Nothing else leaves here."""

import atexit
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from adas.errors import AdasError, InputError, ServiceError
from adas.sandbox.pool import Sandbox
from adas.sandbox.program import Program, Result, Runner

WAIT_FOR_WORKER_SECONDS = 600


@cache
def _sandbox(isolation: str) -> Sandbox:
    sandbox = Sandbox(isolation)
    atexit.register(sandbox.__exit__)
    return sandbox


def run_on_worker(isolation: str, program: Program) -> Result:
    return _sandbox(isolation).run(program)


@contextmanager
def cluster_runner(address: str, sandbox: Sandbox | str) -> Iterator[Runner]:
    isolation = sandbox if isinstance(sandbox, str) else sandbox.wanted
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

    def run(program: Program) -> Result:
        try:
            # Not pure: equal programs must each run, and Dask reruns the job of a lost worker.
            future = client.submit(run_on_worker, isolation, program, pure=False)
            result: Result = future.result(WAIT_FOR_WORKER_SECONDS + program.timeout)
        except AdasError:
            raise
        except Exception as error:
            raise ServiceError(f"The cluster didn't run a test: {error!r}") from error
        return result

    with client:
        yield run
