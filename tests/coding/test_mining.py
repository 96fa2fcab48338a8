"""`adas tasks`, on a small repository with a history of every kind of commit."""

import ast
import json
import logging
import subprocess
import venv

import pytest

from adas.api.mining import make_tasks
from adas.domains import Services
from adas.domains.coding.checks import UNFINISHED, Check
from adas.domains.coding.domain import Coding
from adas.domains.coding.grading import Grader
from adas.errors import InputError
from adas.mining.candidates import Candidate, Dropped, Project
from adas.mining.names import new_names
from adas.mining.project import open_project, require_running_tests
from adas.mining.seeding import bugs_by_function
from adas.mining.verifying import Verifier
from adas.records.outcomes import Outcome
from adas.sandbox.pool import Sandbox
from adas.sandbox.workspaces.starts import start_folder
from adas.settings import Settings

DOUBLE = "def double(n):\n    return n + n\n"
CLAMP = "def clamp(n, most=9):\n    return min(n, most)\n"
TEST_DOUBLE = "def test_double():\n    assert double(4) == 8\n"
TEST_CLAMP = "def test_clamp():\n    assert clamp(12) == 9\n"
HISTORY = {
    "Begin": {"calc.py": DOUBLE, "tests/test_calc.py": f"from calc import double\n{TEST_DOUBLE}"},
    "Add clamp\n\nSigned-off-by: Someone": {
        "calc.py": DOUBLE + CLAMP,
        "tests/test_calc.py": f"from calc import clamp, double\n{TEST_DOUBLE}{TEST_CLAMP}",
    },
    "Explain": {"README.md": "Sums."},
    "Tidy": {"calc.py": f"{DOUBLE}\n{CLAMP}", "tests/__init__.py": ""},
}


def commit_all(repo, history):
    git = ["git", "-C", repo, "-c", "user.name=A", "-c", "user.email=a@example.org"]
    subprocess.run(["git", "init", "-q", repo], check=True)
    for message, files in history.items():
        for name, text in files.items():
            (repo / name).parent.mkdir(exist_ok=True)
            (repo / name).unlink() if text is None else (repo / name).write_text(text)
        subprocess.run([*git, "add", "-A"], check=True)
        subprocess.run([*git, "commit", "-qm", message], check=True)
    return repo


@pytest.fixture
def repo(tmp_path):
    return commit_all(tmp_path / "calc", HISTORY)


@pytest.mark.slow
def test_from_a_repository_to_scores(repo, tmp_path, sandbox, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "adas")
    out = tmp_path / "tasks.jsonl"
    make_tasks(repo, out, 1, "pytest -q")
    assert "Of 2 candidates, kept 1 from history and dropped 1" in caplog.text
    assert "1: no test fails before it and passes after" in caplog.text

    out.write_text(out.read_text().replace("Add clamp", "Add my clamp"))
    tried, verify = [], Verifier.verify
    monkeypatch.setattr(Verifier, "verify", lambda self, c: tried.append(c) or verify(self, c))
    assert make_tasks(repo, out, 2, "pytest -q").kept == {"history": 1, "seeded bugs": 1}
    assert all(candidate.bug for candidate in tried)
    assert "def " not in out.read_text()

    coding = Coding(Settings(data_filename=str(out)), Services(sandbox.run, None))
    feature, bug = coding.load()
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    assert coding.task_reader.from_python(rows, coding.read_task)[1].start == bug.start != {}
    assert "Add my clamp" in feature.inputs
    assert "`clamp(n, most)` in calc.py" in feature.inputs
    assert "Signed" not in feature.inputs
    assert feature.meta["fail_to_pass"] == ["tests/test_calc.py::test_clamp"]
    start = [path for path in start_folder(feature).rglob("*") if path.is_file()]
    assert not any("clamp" in path.read_text() for path in start)

    def score(task, changes):
        return coding.score_outcome(task, Outcome(changes=changes)).value

    assert score(feature, {"calc.py": DOUBLE + CLAMP}) == 1
    assert score(feature, {"calc.py": DOUBLE + "clamp = None"}) == 0
    assert score(feature, {"calc.py": "double = None\n" + CLAMP}) == 0.5
    assert "AssertionError" in bug.inputs
    assert score(bug, {"calc.py": DOUBLE + CLAMP}) == 1
    assert (
        score(bug, {"tests/test_calc.py": "def test_double(): pass\ndef test_clamp(): pass"}) == 0
    )


@pytest.mark.slow
def test_a_model_rewrites_the_statement_once_and_never_sees_the_fix(adas, server, repo):
    server.meta = server.agent = lambda request: {"issue": "Numbers need a ceiling."}
    for _ in range(2):
        adas("tasks", repo, "--out", "made/tasks.jsonl", "--limit", 1, "--model", "writer")
        task = json.loads((out := adas.folder / "made/tasks.jsonl").read_text())
        assert task["inputs"].startswith("Numbers need a ceiling.")
        assert "clamp(n, most)" in task["inputs"]
        out.unlink()
    assert sum("Add clamp" in request.text for request in server.requests) == 1
    assert not any("min(n" in request.text for request in server.requests)


@pytest.mark.parametrize(
    ("files", "package"),
    [
        ({"test_it.py": "import requests"}, "requests"),
        ({"pytest.ini": "[pytest]\naddopts = --cov=calc --cov-branch"}, "pytest-cov"),
    ],
)
def test_a_missing_package_is_named(tmp_path, files, package):
    repo = commit_all(tmp_path / "needy", {"Begin": files})
    with pytest.raises(InputError, match=rf"(?s)passes no test.*add --with {package}\.$"):
        make_tasks(repo, tmp_path / "tasks.jsonl", 1, "pytest")


@pytest.mark.slow
def test_an_old_commits_package_is_named_and_other_settings_keep_the_tasks(tmp_path, monkeypatch):
    old = {"calc.py": "double = None", "tests/test_calc.py": "import mock"}
    history = {"Begin": HISTORY["Begin"], "Mock": old, "Undo": HISTORY["Begin"]}
    repo, out = commit_all(tmp_path / "calc", history), tmp_path / "tasks.jsonl"
    assert make_tasks(repo, out, 1, "pytest").kept == {"history": 1}

    tried, verify = [], Verifier.verify
    monkeypatch.setattr(Verifier, "verify", lambda self, c: tried.append(c.id) or verify(self, c))
    tally = make_tasks(repo, out, 2, "pytest -q")
    assert any(reason.endswith("add --with mock.") for reason in tally.dropped)
    assert tally.kept == {"history": 1, "seeded bugs": 1}
    assert json.loads(out.read_text().split("\n")[0])["id"] not in tried


def mined(history, tmp_path, command="pytest", **settings):
    """A function that scores changes to the newest commit's task."""
    make_tasks(commit_all(tmp_path / "calc", history), tmp_path / "t.jsonl", 1, command, **settings)
    settings = Settings(data_filename=str(tmp_path / "t.jsonl"), **settings)

    def score(changes):
        with Sandbox(settings.sandbox, python=settings.python) as sandbox:
            coding = Coding(settings, Services(sandbox.run, None))
            return coding.score_outcome(coding.load()[0], Outcome(changes=changes)).value

    return score


@pytest.mark.slow
def test_a_renamed_files_old_tests_earn_nothing_and_changing_ids_cost_nothing(tmp_path):
    timed = "import pytest, time\n@pytest.mark.parametrize('t', [time.time()])\ndef test(t): pass"
    added = {
        "calc.py": DOUBLE + CLAMP,
        "tests/test_calc.py": None,
        "tests/test_sums.py": f"from calc import clamp, double\n{TEST_DOUBLE}{TEST_CLAMP}",
    }
    score = mined({"Begin": HISTORY["Begin"] | {"test_now.py": timed}, "Add": added}, tmp_path)
    assert score({"calc.py": DOUBLE + CLAMP}) == 1
    assert score({"calc.py": DOUBLE + "clamp = None"}) == 0


@pytest.mark.slow
def test_an_installed_copy_is_warned_of_and_never_tested(tmp_path, caplog):
    venv.create(environment := tmp_path / "env")
    (next(environment.glob("lib/*/site-packages")) / "calc.py").write_text(CLAMP)
    tests = "import calc, unittest\nclass T(unittest.TestCase):\n def test(self): calc.clamp(1)"
    history = {"Begin": {"src/calc.py": ""}, "Add": {"src/calc.py": CLAMP, "test_it.py": tests}}
    score = mined(history, tmp_path, "python -m unittest", python=str(environment))
    assert "its own copy of calc," in caplog.text
    assert (score({"src/calc.py": CLAMP}), score({"src/calc.py": None})) == (1, 0)


def test_a_test_that_hangs_is_named():
    ending = Check("", "It ran for too long.", is_file=True, stopped=True)
    with pytest.raises(InputError, match=r"It was at b\."):
        checks = [Check("a"), Check("b", UNFINISHED), Check("c", UNFINISHED), ending]
        require_running_tests(checks, "pytest")


def test_a_checkout_that_was_never_installed_can_be_imported(tmp_path, sandbox):
    files = {
        "pyproject.toml": """[project]\nname = "my-calc"
[tool.setuptools_scm]\nversion_file = "calc/built.py"
""",
        "calc/__init__.py": "from importlib import metadata\nfrom .built import version",
        "test_it.py": "import calc\ndef test_it(): assert calc.metadata.version('my-calc')",
    }
    project = open_project(commit_all(tmp_path / "calc", {"Begin": files}), "pytest", [])
    assert Verifier(project, Grader(sandbox.run)).at_head == [[Check("test_it.py::test_it")]]


def test_bad_input_is_refused_and_nothing_is_lost(repo, tmp_path):
    (mine := tmp_path / "mine.jsonl").write_text('{"inputs": "my own"}\n')
    out = tmp_path / "tasks.jsonl"
    for folder, file, limit, cause in [
        (tmp_path / "absent", out, 1, "not a folder"),
        (tmp_path, out, 1, "not a git repository"),
        (commit_all(tmp_path / "empty", {}), out, 1, "no commits"),
        (repo, out, 0, "at least 1"),
        (repo, tmp_path / "tasks.csv", 1, "must end in .jsonl"),
        (repo, mine, 1, "Choose another --out"),
    ]:
        with pytest.raises(InputError, match=cause):
            make_tasks(folder, file, limit, "pytest")
    assert mine.read_text() == '{"inputs": "my own"}\n'


class Scripted:
    """A grader whose runs before the fix go as listed."""

    def __init__(self, *before):
        self.before = iter(before)

    def check(self, *_, **__):
        return [Check("a"), Check("b")]

    def check_start(self, *_, **__):
        return next(self.before)


@pytest.mark.parametrize(
    ("before", "reason"),
    [
        ([[Check("a", "No."), Check("b")], [Check("a"), Check("b")]], "different results"),
        ([[Check("a"), Check("b")]], "no test catches"),
        ([[Check("", "Slow.", is_file=True, stopped=True)]], "past a limit"),
        ([[Check("f.py", "ImportError.", is_file=True)]], "stops the tests"),
    ],
)
def test_unreliable_candidates_are_dropped(repo, before, reason):
    verifier = Verifier(Project(repo, "HEAD", "pytest", [], {}), Scripted(*before))
    bug = {"path": "calc.py", "offset": 0, "old": "def", "new": "def"}
    with pytest.raises(Dropped, match=reason):
        verifier.verify(Candidate("bug", "HEAD", bug=bug))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_each_seeded_bug_is_valid_python_and_a_real_change(ending):
    source = """'''Ünïcode.'''
def pick(items, seen):
    label = "é" + f"{len(items) - 1}"
    for item in items:
        if not item or item in seen: continue
        seen.add(item); label += "!"
        seen.discard(None)
    return max(len(seen) * 2, 1) > 3, True
""".replace("\n", ending)
    (bugs,) = bugs_by_function("m.py", source.encode())
    assert len(bugs) >= 10
    for bug in bugs:
        assert source.startswith(bug.old, bug.offset)
        broken = source[: bug.offset] + bug.new + source[bug.offset + len(bug.old) :]
        assert ast.dump(ast.parse(broken)) != ast.dump(ast.parse(source))


def test_only_new_names_that_the_tests_use_are_told(tmp_path):
    (tmp_path / "cart.py").write_text("class Cart:\n    def total(self): pass\n")
    fix = {
        "cart.py": "class Cart:\n    def total(self, tax=0.2): pass\n    def _round(self): pass\n",
        "rates.py": "\ufeffVAT = 0.2",
        "shop/__init__.py": "from shop.taxes import VAT\nfrom decimal import tax",
    }
    tests = {"test_cart.py": "from rates import VAT\nCart().total(tax=VAT)"}
    assert new_names(tmp_path, fix, tests) == [
        "`Cart.total(self, tax)` in cart.py",
        "the module rates.py",
        "`VAT` in rates.py",
        "`VAT` in shop/__init__.py",
    ]
