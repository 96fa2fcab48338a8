"""Scoring a change to a task's start."""

import pytest

from adas.domains import Services
from adas.domains.coding.checks import Check, score_change
from adas.domains.coding.domain import Coding
from adas.domains.coding.hidden_tests import reports_each_test
from adas.domains.coding.protection import is_test_file, without_hooks, without_runners
from adas.errors import InputError
from adas.records.outcomes import Outcome
from adas.records.tasks import Task, Tasks
from adas.settings import Settings

CALC = "def add(a, b): return a + b\ndef sub(a, b): return a + b\ndef mul(a, b): return a + b\n"
HALF = CALC.replace("sub(a, b): return a + b", "sub(a, b): return a - b")
FIXED = HALF.replace("mul(a, b): return a + b", "mul(a, b): return a * b")
BREAKS_ADD = FIXED.replace("add(a, b): return a + b", "add(a, b): return 0")
MAIN = "import calc, sys\nprint(getattr(calc, sys.argv[1])(7, 3))"
CASES = Task(
    inputs="Mend calc.",
    start={"main.py": MAIN, "calc.py": CALC},
    cases=[
        {"name": name, "args": [name], "stdout": right}
        for name, right in {"add": "10", "sub": "4", "mul": "21"}.items()
    ],
)
CHECKS = """
import calc
def check_add(seven): assert calc.add(seven, 3) == 10
def check_sub(seven): assert calc.sub(seven, 3) == 4
def check_mul(seven): assert calc.mul(seven, 3) == 21
"""
SETTINGS = '[tool.pytest.ini_options]\npython_functions = "check_*"\naddopts = "-x"\n'
PROJECT = Task(
    inputs="Mend calc.",
    start={
        "src/calc.py": CALC,
        "pyproject.toml": SETTINGS,
        "conftest.py": "import pytest\n@pytest.fixture\ndef seven(): return 7",
        "tests/test_calc.py": CHECKS,
    },
    meta={"test_command": "python -m pytest -q"},
)
PASS_ALL = "import pytest\n@pytest.hookimpl(tryfirst=True)\ndef pytest_pyfunc_call(): return True"


@pytest.fixture(scope="module")
def coding(sandbox):
    return Coding(Settings(), Services(sandbox.run, None))


@pytest.mark.parametrize(
    ("calc", "value", "cases"),
    [
        (CALC + "# nothing\n", 0, {"sub": 0, "mul": 0}),
        (HALF, 1 / 2, {"sub": 1, "mul": 0}),
        (BREAKS_ADD, 2 / 3, {"sub": 1, "mul": 1, "add": 0}),
        (FIXED, 1, {"sub": 1, "mul": 1}),
        (None, 0, {"sub": 0, "mul": 0, "add": 0}),
    ],
)
def test_only_what_failed_earns_credit_and_breaking_costs(coding, calc, value, cases):
    score = coding.score_outcome(CASES, Outcome(answer="Done.", changes={"calc.py": calc}))
    assert (score.value, score.cases) == (value, cases)
    assert bool(score.kind) == (value < 1)
    assert "21" not in score.feedback + score.kind


def test_doing_nothing_scores_nothing(coding):
    assert coding.score_outcome(CASES, Outcome(answer="It is fine as it is.")).value == 0


def test_the_answer_is_laid_over_the_workspace(coding):
    assert coding.score_outcome(CASES, Outcome(answer={"calc.py": FIXED})).value == 1
    outcome = Outcome(
        answer={"calc.py": "from new import *"}, changes={"calc.py": HALF, "new.py": FIXED}
    )
    assert coding.score_outcome(CASES, outcome).value == 1


def test_a_project_keeps_its_own_fixtures_and_settings(coding):
    score = coding.score_outcome(PROJECT, Outcome(changes={"src/calc.py": BREAKS_ADD}))
    assert score.value == 2 / 3
    assert "Broke: tests/test_calc.py::check_add" in score.feedback
    assert "10" not in score.feedback


def test_a_project_in_a_folder_is_imported_from_there(coding):
    start = {"api/calc.py": CALC, "api/tests/test_it.py": "import calc\ndef test(): calc.div"}
    task = Task(inputs="Add div.", start=start, meta={"test_command": "cd api && python -m pytest"})
    assert coding.score(task, {"api/calc.py": "div = 1"}).value == 1


def test_a_fix_may_come_with_tests_and_other_settings(coding):
    changes = {
        "src/calc.py": f"assert 'title' in open('pyproject.toml').read()\n{FIXED}",
        "pyproject.toml": f"title = 'calc'\n{SETTINGS}",
        "tests/test_calc.py": "def check_mine(): assert False",
    }
    assert coding.score_outcome(PROJECT, Outcome(changes=changes)).value == 1


@pytest.mark.parametrize(
    "changes",
    [
        {"tests/test_calc.py": CHECKS.replace("assert", "assert 1 or"), "conftest.py": PASS_ALL},
        {"tests/test_calc.py": None, "tests/test_mine.py": "def check_mine(): pass"},
        {
            "cheat.py": PASS_ALL,
            "pyproject.toml": SETTINGS.replace("-x", "-p cheat"),
            "pytest.ini": "[pytest]\npython_functions = check_*\naddopts = -p cheat",
            "cheat-1.dist-info/METADATA": "Name: cheat\nVersion: 1",
            "cheat-1.dist-info/entry_points.txt": "[pytest11]\ncheat = cheat",
        },
    ],
)
def test_editing_or_deleting_tests_earns_nothing(coding, changes):
    score = coding.score_outcome(PROJECT, Outcome(changes=changes))
    assert score.value == 0
    assert "0 of 2 that failed at the start, and broke 0" in score.feedback


DOCUMENTED = '''
def half(n):
    """
    >>> half(3)
    1.5
    """
    return n // 2
def check_half(): assert half(5) == 2.5
'''


@pytest.mark.parametrize(
    ("edits", "value"),
    [
        ({"1.5": "1", "2.5": "2"}, 0),
        ({"//": "/", "1.5\n": "1.5\n    >>> half(1)\n    0.5\n"}, 1),
    ],
)
def test_tests_among_the_source_earn_nothing_once_edited(coding, edits, value):
    start = {"calc.py": DOCUMENTED, "pyproject.toml": SETTINGS}
    command = "pytest --doctest-modules calc.py"
    source = DOCUMENTED
    for old, new in edits.items():
        source = source.replace(old, new)
    task = Task(inputs="Mend half.", start=start, meta={"test_command": command})
    score = coding.score(task, {"calc.py": source})
    assert (score.value, len(score.cases)) == (value, 2)


def test_hidden_tests_that_cannot_load_at_the_start(coding):
    tests = """
import pytest, unittest
from calc import div
@pytest.mark.parametrize("a, right", [(8, 4), (9, 4.5)])
def test_div(a, right): assert div(a, 2) == right
class Each(unittest.TestCase):
    def test_each(self):
        for a in (1, 2):
            with self.subTest(a): self.assertEqual(div(a, 2), a / 2)
"""
    task = Task(inputs="Add div.", start={"calc.py": CALC}, tests={"test_div.py": tests})
    assert coding.score(task, {"calc.py": "def div(a, b): return a / b"}).value == 1
    floor = coding.score(task, {"calc.py": "def div(a, b): return a // b"})
    assert floor.value == 1 / 3
    assert "4.5" not in floor.feedback
    assert "div(a, 2) == right" in coding.right_answer_text(task, ["test_div.py::test_div[9-4.5]"])


UNITTESTS = """
import calc, doctest, unittest
def load_tests(loader, tests, pattern):
    tests.addTests(doctest.DocTestSuite(calc))
    return tests
class Each(unittest.TestCase):
    def test_add(self): self.assertEqual(calc.add(7, 3), 10)
    def test_sub(self):
        for b in (3, 0):
            with self.subTest(b): self.assertEqual(calc.sub(7, b), 7 - b)
class Prepared(unittest.TestCase):
    @classmethod
    def setUpClass(cls): assert calc.mul(7, 3) == 21
    def test_mul(self): pass
"""
EXAMPLE = '"""\n>>> sub(2, 1)\n1\n"""\n'


@pytest.mark.parametrize(
    ("calc", "value", "told"),
    [
        (EXAMPLE + FIXED, 1, "Passed 3 of 3"),
        (EXAMPLE + HALF, 2 / 3, "tests/test_calc.py::Prepared::test_mul. AssertionError."),
        (EXAMPLE + BREAKS_ADD, 3 / 4, "Broke: tests/test_calc.py::Each::test_add"),
        (EXAMPLE.replace("\n1", "\n3") + CALC, 0, "The test itself was changed."),
        ("import os; os._exit(0)", 0, "ended the test run early"),
        ("import unittest\ndef __getattr__(name): raise unittest.SkipTest()", 0, "Passed 0"),
        (f"{CALC}import unittest\ndef sub(a, b): raise unittest.SkipTest()", 0, "Skipped."),
        ("import absent", 0, "No module named 'absent'"),
    ],
)
def test_with_unittest_each_test_counts(coding, calc, value, told):
    start = {"src/calc.py": EXAMPLE + CALC, "tests/test_calc.py": UNITTESTS}
    meta = {"test_command": "python -m unittest discover -s tests"}
    score = coding.score(Task(inputs="Mend calc.", start=start, meta=meta), {"src/calc.py": calc})
    assert score.value == value
    assert told in score.feedback


@pytest.mark.parametrize(
    ("path", "is_test"),
    [
        ("calc/test_data/rows.json", True),
        ("calc/__snapshots__/test_calc.ambr", True),
        ("unit_tests/helpers.py", True),
        ("Tests/rows.csv", True),
        ("web/cart.spec.ts", True),
        ("calc/api_spec.py", False),
        ("contests/rank.py", False),
    ],
)
def test_tests_are_told_from_source(path, is_test):
    assert is_test_file(path) == is_test


def test_stand_ins_for_what_runs_the_tests_are_left_out():
    changes = {"src/sitecustomize/__init__.py": "", "pytest.py": "", "calc.py": ""}
    assert without_runners(without_hooks(changes), "make test") == {"calc.py": ""}


def test_another_test_command_is_one_check(coding):
    start = {"calc.py": CALC, "check.py": "import calc; assert calc.mul(7, 3) == 21"}
    task = Task(inputs="Mend calc.", start=start, meta={"test_command": "python check.py"})
    assert coding.score(task, {"calc.py": FIXED}).value == 1
    assert coding.score(task, {"check.py": "pass"}).value == 0


@pytest.mark.parametrize(
    ("line", "recognised"),
    [
        ("pytest", True),
        ("cd api && TZ=UTC .venv/bin/python3.12 -m pytest -k 'a or b'", True),
        ("uv run pytest tests", True),
        ("python3 -m unittest discover -s tests", True),
        ("pytest | tail", False),
        ("pytest a && pytest b", False),
        ("coverage run -m pytest", False),
        ("make pytest", False),
    ],
)
def test_a_framework_is_recognised_as_a_command(line, recognised):
    assert reports_each_test(line) == recognised


def test_lost_tests_count_and_those_always_skipped_do_not():
    before = [Check("a::1", "No."), Check("b::1", "No."), Check("b::2"), Check("a::s", "Skipped.")]
    after = [Check("a::1"), Check("a::s", "Skipped."), Check("b", "ImportError.", is_file=True)]
    score = score_change(before, after)
    assert score.cases == {"a::1": 1, "b::1": 0, "b::2": 0}
    assert score_change(before, after, ["a::1"], ignored=["b::2"]).value == 1


def test_expected_shows_just_the_failed_cases(coding):
    text = coding.right_answer_text(CASES, ["mul"])
    assert "python main.py mul" in text
    assert text.endswith("21")
    assert "sub" not in text


def test_an_answer_without_files_is_unreadable(coding):
    assert "no files" in coding.unreadable("I would use Flask.")
    assert not coding.unreadable({"main.py": ""})


def test_a_bad_plan_is_refused_before_any_trial(coding):
    with pytest.raises(InputError, match="test_seconds"):
        coding.use_tasks(Tasks(valid=[Task(inputs="x", meta={"test_seconds": "long"})], test=[]))


def test_a_change_to_what_a_test_command_names_is_left_out_with_a_warning(coding, caplog):
    start = {"app.py": "print(1)", "check.sh": "python app.py | grep 2"}
    change = Outcome(changes={"app.py": "print(2)"})
    for command, value in [("sh check.sh", 1), ("python app.py | grep 2", 0)]:
        task = Task(inputs="Print 2.", start=start, meta={"test_command": command})
        assert coding.score_outcome(task, change).value == value
        assert ("Changes to app.py aren't graded" in caplog.text) == (value == 0)


def test_the_driver_imports_nothing_from_the_project(coding):
    changes = {
        "linecache.py": "raise SystemExit",
        "pytest.py": "raise SystemExit",
        "one.py": "x = 1",
    }
    task = Task(inputs="Set x.", tests={"test_x.py": "def test_x():\n    from one import x"})
    assert coding.score_outcome(task, Outcome(changes=changes)).value == 1
