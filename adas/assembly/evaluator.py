"""Puts the client, the sandbox and the domain together, and takes them apart again."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from pydantic import BaseModel

from adas.assembly.configure import Environment
from adas.assembly.harness import open_harness
from adas.assembly.models import open_client
from adas.domains.from_python import FromPython, Scorer
from adas.errors import AdasError
from adas.evaluation.evaluator import Evaluator
from adas.records.base import digest
from adas.records.calls import Role
from adas.settings import Settings
from adas.store.journal import Journal

M = TypeVar("M", bound=BaseModel)
MOST_TRIALS_AT_ONCE = 64  # each holds a sandbox


@contextmanager
def open_evaluator(
    settings: Settings,
    journal: Journal,
    environment: Environment,
    roles: Sequence[Role],
    scorer: Scorer | None = None,
) -> Iterator[Evaluator]:
    client = open_client(settings, journal, environment, roles)
    grading: dict[str, threading.Lock] = {}

    def ask_judge(prompt: str, shape: type[M]) -> M:
        messages = [{"role": "user", "content": prompt}]
        scope = f"grade/{digest(settings.judge_model, prompt)}"
        with grading.setdefault(scope, threading.Lock()):  # equal answers get one mark, paid once
            return client.ask("judge", scope, 0, messages, shape, temperature=0)

    pool = ThreadPoolExecutor(min(settings.max_workers, MOST_TRIALS_AT_ONCE))
    with open_harness(settings, ask_judge, scorer and FromPython.scored_by(scorer)) as harness:
        try:
            yield Evaluator(harness, client, pool)
        finally:  # after Ctrl-C, nothing more may be paid for
            client.halt(AdasError("The run has stopped."))
            journal.close()
            pool.shutdown(wait=False)
