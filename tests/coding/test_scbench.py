"""SlopCodeBench's layout, with a small problem of our own."""

import pytest

from adas.domains import Services, open_domain
from adas.domains.split import split
from adas.errors import InputError
from adas.settings import Settings

FIRST = "import sys\nprint(sys.argv[-1].upper())\n"
SECOND = (
    "import sys\nword = sys.argv[-1].upper()\nprint(word[::-1] if '-r' in sys.argv else word)\n"
)
PROBLEM = {
    "config.yaml": """
entry_file: shout
static_assets: {words: {path: data}}
checkpoints:
  checkpoint_2: {order: 2}
  checkpoint_1: {order: 1}
""",
    "checkpoint_1.md": "<!-- a canary -->\n`%%%ENTRYPOINT:entry_command%%% WORD` prints capitals.",
    "checkpoint_2.md": "With -r, %%%ENTRYPOINT:entry_file%%% prints them backwards.",
    "data/word.txt": "quiet",
    "solutions/checkpoint_1/shout.py": FIRST,
    "solutions/checkpoint_2/shout.py": SECOND,
    "tests/conftest.py": """
import pathlib, pytest, shlex, subprocess
def pytest_addoption(parser):
    parser.addoption("--entrypoint", required=True)
    parser.addoption("--checkpoint", required=True)
@pytest.fixture
def shout(request, tmp_path):
    word = (pathlib.Path(__file__).parent / "assets/words/word.txt").read_text()
    command = shlex.split(request.config.getoption("--entrypoint"))
    return lambda *flags: subprocess.check_output([*command, *flags, word], cwd=tmp_path).strip()
""",
    "tests/test_checkpoint_1.py": "def test_capitals(shout): assert shout() == b'QUIET'",
    "tests/test_checkpoint_2.py": "def test_backwards(shout): assert shout('-r') == b'TEIUQ'",
}


def write(folder, changes=None):
    for name, text in (PROBLEM | (changes or {})).items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)


def opened(folder, run=None, **settings):
    chosen = Settings(domain="scbench", data_filename=str(folder), **settings)
    return open_domain("scbench")(chosen, Services(run, None))


def test_a_later_checkpoint_has_the_specs_so_far_and_the_solution_before(tmp_path, caplog):
    write(tmp_path / "shout")
    with caplog.at_level("INFO", "adas"):
        first, second = opened(tmp_path).load()
    assert (first.id, first.start) == ("shout/checkpoint_1", {})
    assert (second.id, second.start) == ("shout/checkpoint_2", {"shout.py": FIRST})
    assert "`python shout.py WORD`" in first.inputs
    assert "backwards" not in first.inputs
    assert "capitals" in second.inputs
    assert "With -r, shout.py" in second.inputs
    assert "canary" not in second.inputs
    assert "leaderboard" in caplog.text


@pytest.mark.parametrize(
    ("number", "program", "value"),
    [(0, FIRST, 1), (1, SECOND, 1), (1, FIRST, 0), (1, "print('TEIUQ')", 0.5)],
)
def test_scores(tmp_path, sandbox, number, program, value):
    write(tmp_path / "shout")
    domain = opened(tmp_path / "shout", sandbox.run)
    assert domain.score(domain.load()[number], {"shout.py": program}).value == value


def test_a_test_may_change_the_path_that_finds_python(tmp_path, sandbox):
    test = "def test_alone(shout, monkeypatch): monkeypatch.setenv('PATH', '/none'); assert shout()"
    write(tmp_path / "shout", {"tests/test_checkpoint_1.py": test})
    domain = opened(tmp_path, sandbox.run)
    assert domain.score(domain.load()[0], {"shout.py": FIRST}).value == 1


def test_what_cannot_run_is_skipped_with_a_reason(tmp_path, caplog):
    write(tmp_path / "server", {"tests/helpers.py": "import socket"})
    write(tmp_path / "broken", {"config.yaml": "entry_file: ["})
    with pytest.raises(InputError, match="no problem that can run"):
        opened(tmp_path).load()
    write(tmp_path / "unsolved", {"solutions/checkpoint_1/shout.py": None})
    assert [task.id for task in opened(tmp_path).load()] == ["unsolved/checkpoint_1"]
    assert "Skipped server: its tests talk to a server" in caplog.text
    assert "config.yaml is not valid" in caplog.text
    assert "the rest of unsolved: there is no solutions/checkpoint_1" in caplog.text


def test_a_start_that_this_python_cannot_read_is_skipped(tmp_path, caplog):
    write(tmp_path / "shout", {"solutions/checkpoint_1/shout.py": "print(new syntax)"})
    assert [task.id for task in opened(tmp_path).load()] == ["shout/checkpoint_1"]
    assert "shout.py needs a newer Python" in caplog.text
    assert len(opened(tmp_path, python="python3").load()) == 2


def test_tests_that_run_uv_get_it(tmp_path):
    write(tmp_path / "shout", {"tests/helper.py": 'LINE = ["uv", "run", "made.py"]'})
    assert all("uv" in task.requirements for task in opened(tmp_path).load())


@pytest.mark.parametrize(
    ("changes", "missing"),
    [
        ({"data/word.txt": None}, "data"),
        ({"solutions/checkpoint_2/shout.py": "FILES = 'word.txt', 'more.txt'"}, "data/more.txt"),
    ],
)
def test_a_checkpoint_whose_data_is_missing_is_skipped(tmp_path, caplog, changes, missing):
    write(tmp_path / "whole", {"solutions/checkpoint_2/shout.py": "FILES = 'word.txt', 'out.csv'"})
    write(tmp_path / "shout", changes)
    ids = {task.id for task in opened(tmp_path).load()}
    assert ids & {"whole/checkpoint_2", "shout/checkpoint_2"} == {"whole/checkpoint_2"}
    assert f"shout/{missing}, which is missing" in caplog.text


@pytest.mark.parametrize("installed", [True, False])
def test_a_checkpoint_whose_compiler_is_missing_is_skipped(
    tmp_path, caplog, monkeypatch, installed
):
    monkeypatch.setattr("adas.domains.coding.scbench.has_program", lambda _: installed)
    rust = {"tests/helper.py": "BUILD = ['rustc']", "tests/test_checkpoint_2.py": "LANG = 'rust'"}
    write(tmp_path / "shout", rust)
    assert len(opened(tmp_path).load()) == 1 + installed
    assert ("checkpoint_2: it needs rustc" in caplog.text) != installed


def test_a_checkpoint_that_its_start_solves_is_skipped(tmp_path, caplog):
    write(tmp_path / "shout", {"solutions/checkpoint_1/shout.py": SECOND})
    assert [task.id for task in opened(tmp_path).load()] == ["shout/checkpoint_1"]
    assert "Skipped shout/checkpoint_2" in caplog.text


@pytest.mark.parametrize("sizes", [{}, {"valid_size": 3, "test_size": 5}])
@pytest.mark.parametrize("problems", [2, 3, 7, 15])
def test_no_problem_is_in_two_sets(tmp_path, problems, sizes):
    for number in range(problems):
        write(tmp_path / f"p{number}", {"checkpoint_1.md": f"Problem {number}."})
    domain = opened(tmp_path, **sizes if problems > 3 else {})
    tasks = split(domain, domain.load(), {})
    sets = [set(map(domain.split_group, part)) for part in (tasks.valid, tasks.test, tasks.train)]
    assert sum(map(len, sets)) == len(set().union(*sets))
    assert tasks.valid
    assert tasks.test
    assert tasks.train or problems < 15
