import importlib.util
import itertools

import pytest

from adas.cli import export as command
from tests.conftest import KEY


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_server(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


@pytest.fixture
def named(tmp_path):
    """A design's name: as it is, or that of a file with this code."""

    def named(design):
        if "\n" not in design:
            return design
        (tmp_path / "design.py").write_text(design, encoding="utf-8", newline="")
        return "design.py"

    return named


@pytest.fixture
def export(tmp_path, named):
    """Exports a design and imports the file."""
    numbers = itertools.count()

    def export(design, archive=None, **settings):
        path = tmp_path / "app" / f"team{next(numbers)}.py"
        path.parent.mkdir(exist_ok=True)
        usual = {} if archive else {"model": "m", "domain": "qa"}
        command.run(named(design), path, False, archive, **usual | settings)
        spec = importlib.util.spec_from_file_location(path.stem, path)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        module.text = path.read_text(encoding="utf-8")
        return module

    return export
