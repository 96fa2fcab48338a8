import pytest

from adas.assembly.environment import Environment
from adas.assembly.models import open_client
from adas.settings import Settings
from adas.store.journal import Journal
from tests.conftest import KEY
from tests.models.asking import GOOD


@pytest.fixture
def connect(server, tmp_path, monkeypatch):
    """Makes clients of the scripted server. They share a journal, as a run's resumes do."""
    monkeypatch.setattr("adas.models.retry.LONGEST_WAIT", 0.02)
    server.agent = lambda request: GOOD

    def make(variables=None, **given):
        settings = Settings(**{"base_url": server.url, "model": "prod-1", **given})
        environment = Environment(KEY, "", variables or {})
        journal = Journal(tmp_path / "j.jsonl")
        return open_client(settings, journal, environment, ["meta", "agent", "judge"])

    return make
