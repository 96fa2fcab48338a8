"""Puts the client, the sandbox and the domain together, and takes them apart again."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from pydantic import BaseModel

from adas.assembly.configure import Environment
from adas.assembly.harness import open_harness
from adas.assembly.models import MOST_TRIALS, open_client, within_file_limit
from adas.domains.from_python import FromPython, Scorer
from adas.errors import AdasError
from adas.evaluation.evaluator import Evaluator
from adas.evaluation.harness import Harness
from adas.evaluation.running import DesignRunner
from adas.evaluation.trials import Trials
from adas.models.client import Client
from adas.records.base import digest
from adas.records.calls import Role
from adas.settings import Settings
from adas.store.journal import Journal

M = TypeVar("M", bound=BaseModel)


@contextmanager
def open_evaluator(
    settings: Settings,
    journal: Journal,
    environment: Environment,
    roles: Sequence[Role],
    scorer: Scorer | None = None,
) -> Iterator[Evaluator]:
    settings = within_file_limit(settings)
    client = open_client(settings, journal, environment, roles)
    grading: dict[str, threading.Lock] = {}

    def ask_judge(prompt: str, shape: type[M]) -> M:
        messages = [{"role": "user", "content": prompt}]
        scope = f"grade/{digest(settings.judge_model, prompt)}"
        with grading.setdefault(scope, threading.Lock()):  # equal answers get one mark, paid once
            return client.ask("judge", scope, 0, messages, shape, temperature=0)

    pool = ThreadPoolExecutor(min(settings.max_workers, MOST_TRIALS))
    with open_harness(settings, ask_judge, scorer and FromPython.scored_by(scorer)) as harness:
        try:
            yield Evaluator(
                settings, harness, client, build_trials(settings, harness, client), pool
            )
        finally:  # after Ctrl-C, nothing more may be paid for
            client.halt(AdasError("The run has stopped."))
            journal.close()
            pool.shutdown(wait=False)


def build_trials(settings: Settings, harness: Harness, client: Client) -> Trials:
    return Trials(
        DesignRunner(harness, client),
        harness.domain,
        client.journal,
        {model.name: model.price.of for model in client.agent_models if model.price},
        agent_model=settings.agent_model,
        max_tokens=max(model.max_tokens for model in client.agent_models),
        seed=settings.shuffle_seed,
        scorer_errors_score_zero=settings.on_scorer_error == "zero",
    )
