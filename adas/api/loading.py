"""A design as a reusable function, whose sandbox stays open between calls."""

import itertools
import math
import os
import threading
import weakref
from contextlib import ExitStack
from typing import Any, Self

from adas.api.archives import ArchiveLike, DesignLike, find_designs
from adas.api.using import lend_tasks, settings_for
from adas.assembly.configure import Environment
from adas.assembly.harness import open_harness
from adas.assembly.models import open_client, within_file_limit
from adas.errors import AdasError, ServiceError
from adas.evaluation.running import DesignRunner
from adas.evaluation.trials import SINGLE_TASK, seed_for
from adas.models.client import Client
from adas.records.designs import Design
from adas.records.tasks import Task
from adas.settings import Settings
from adas.store.run import Run
from adas.store.unsaved import UnsavedJournal
from adas.views.export.carried.answers import LabelAnswer
from adas.views.export.carried.records import record_text
from adas.views.export.parts import answer_form
from adas.views.export.placing import parse


def load(design: DesignLike, archive: ArchiveLike = None, **settings: Any) -> "Loaded":
    """A function from a task to the design's answer, in the sandbox, for use from many threads."""
    (found,), run = find_designs([design], archive)
    return Loaded(found, run, within_file_limit(settings_for(run, settings)))


class Loaded:
    """Call it with a task, which is text or a dict. `close` or a `with` block ends its sandbox."""

    def __init__(self, design: Design, run: Run | None, settings: Settings):
        parse(design.code)
        self.design, self._settings = design, settings
        self._journal, self._environment = UnsavedJournal(), Environment.read()
        self._client, self._lock = self._new_client(), threading.Lock()
        self._numbers, self._process = itertools.count(), os.getpid()
        with ExitStack() as stack:
            self._harness = stack.enter_context(open_harness(settings))
            lend_tasks(self._harness, run)
            _ = self._harness.sandbox.isolation, self._harness.installed(design.code)
            self._close = weakref.finalize(self, _close_in, self._process, stack.pop_all())
        self._answers = answer_form(design.code, self._harness.domain)

    def __call__(self, task: Any) -> Any:
        settings, client = self._settings, self._client
        if os.getpid() != self._process:
            raise AdasError("This function was loaded before a fork. Load it in each worker.")
        if not self._close.alive:
            raise AdasError("This function was closed. Load the design again.")
        job = Task(id=SINGLE_TASK, inputs=record_text(settings.input_columns, task))
        scope, seed = str(next(self._numbers)), seed_for(settings.shuffle_seed, job.id, 0)
        runner = DesignRunner(self._harness, client)
        try:
            with self._journal.keeping(scope):
                outcome, _ = runner.run(self.design.code, job, scope, seed)
        except ServiceError:
            with self._lock:  # a halted client stays halted, so make a new one for later calls
                self._client = self._new_client() if self._client is client else self._client
            raise
        if outcome.fault:
            raise AdasError(f"The design failed. {outcome.fault}")
        answer, domain = outcome.answer, self._harness.domain
        if isinstance(self._answers, LabelAnswer) and not domain.unreadable(answer):
            answer = domain.ballot(answer)  # the label that a sentence concludes with
        return self._answers.value(answer, outcome.changes)

    @property
    def calls(self) -> int:
        """The model calls so far."""
        return self._journal.total.calls

    @property
    def cost_usd(self) -> float | None:
        """Of all calls so far; None if a price is unknown."""
        return self._journal.total.cost_usd

    def close(self) -> None:
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{self.design.name} on {self._settings.agent_model}>"

    def _new_client(self) -> Client:
        client = open_client(self._settings, self._journal, self._environment, ["agent"])
        if self._settings.budget_usd is None:  # a search's default cap would stop a service
            client.budget.cap = math.inf
        return client


def _close_in(process: int, stack: ExitStack) -> None:
    """A forked worker that exits must leave its parent's sandbox alone."""
    if os.getpid() == process:
        stack.close()
