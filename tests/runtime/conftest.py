"""Runs designs with the real client, journal and sandbox, against the scripted server."""

import itertools
from types import SimpleNamespace

import pytest

from adas.assembly.configure import Environment, configure
from adas.assembly.harness import open_harness
from adas.assembly.models import open_client
from adas.evaluation.running import DesignRunner
from adas.records.tasks import Task
from adas.settings import Settings
from adas.store.journal import Journal
from tests.designs import forward


@pytest.fixture(scope="module")
def harness():
    with open_harness(Settings(timeout=20)) as opened:
        yield opened


@pytest.fixture
def trial(harness, server, tmp_path):
    """Each use is a new process's, as far as the journal can tell. One `scope` is one trial."""
    numbers = itertools.count()

    def trial(body, task="the task", scope="", on=harness, models="m"):
        given = {"model": "m", "agent_model": models, "base_url": server.url, "patience": 1}
        settings = configure(given, None, Environment.read())
        journal = Journal(tmp_path / "journal.jsonl")
        client = open_client(settings, journal, Environment.read(), ["agent"])
        code = body if "def forward" in body else forward(body)
        task = Task(inputs=task) if isinstance(task, str) else task
        scope = scope or f"trial{next(numbers)}"
        outcome, calls = DesignRunner(on, client).run(code, task, scope, 0)
        return SimpleNamespace(**dict(outcome), calls=calls, journal=journal, scope=scope)

    return trial
