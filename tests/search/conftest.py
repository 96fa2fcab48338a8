import pytest

import adas
from simulation import tickets


@pytest.fixture
def search(server, tmp_path, monkeypatch):
    """Runs or resumes a search on support tickets. `changes` limits the kinds of change."""
    monkeypatch.chdir(tmp_path)
    usual = tickets.script(server, tmp_path) | {"metric": "exact", "parallel": 1, "n_generation": 1}
    usual |= {"train_size": 24, "valid_size": 24, "test_size": 0}

    def run(tasks=None, score=None, changes=None, **given):
        if changes:
            monkeypatch.setattr("adas.assembly.search.CHANGES", changes)
        settings = usual | given
        count = sum(settings[f"{name}_size"] for name in ("train", "valid", "test"))
        return adas.run_search(tasks or tickets.tickets(count), score, **settings)

    return run
