from collections import Counter

import pytest

from adas.domains import Services
from adas.domains.coding.domain import Coding
from adas.domains.split import split
from adas.errors import InputError
from adas.records.tasks import Task
from adas.settings import Settings
from tests.designs import DOUBLE, DOUBLER, SQUARER

TESTS = """
import pytest
from app import double

@pytest.mark.parametrize("n, expected", [(2, 4), (3, 6)])
def test_double(n, expected):
    assert double(n) == expected

def test_large():
    assert double(4321) == 8642, "expected 8642"

def test_zero():
    assert double(0) == 0
"""
PYTEST_TASK = Task(inputs="Write double.", tests={"test_app.py": TESTS})
PASS_EVERYTHING = """
import pytest
@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    return True
"""


@pytest.fixture
def coding(sandbox):
    return Coding(Settings(), Services(sandbox.run, None))


@pytest.mark.parametrize(
    ("answer", "score", "feedback"),
    [
        (DOUBLER, 1, "Passed 2 of 2"),
        (SQUARER, 0.5, "case 2. Wrong output"),
        ({"main.py": DOUBLER["main.py"] + "sys.exit(3)"}, 0, "exit status, 3"),
        ({"main.py": "raise KeyError('its own')"}, 0, "KeyError: 'its own'"),
        ({"main.py": "import sys; sys.exit(0)"}, 0, "No output"),
        ({"other.py": ""}, 0, "main.py"),
        ("I would use Flask.", 0, "no files"),
        (DOUBLER | {"../x": ""}, 0, "not a path inside"),
    ],
)
def test_cases_give_partial_credit_and_feedback(coding, answer, score, feedback):
    result = coding.score(Task(**DOUBLE), answer)
    assert result.value == score
    assert feedback in result.feedback


def test_feedback_holds_no_expected_value(coding):
    task = Task(inputs="x", cases=[{"name": "greets", "stdout": "CANARY"}])
    feedback = coding.score(task, {"main.py": "print('hi')"}).feedback
    assert "greets" in feedback
    assert "CANARY" not in feedback


def test_the_tasks_files_win_over_the_programs(coding):
    task = Task(inputs="x", files={"service.py": "N = 1"}, cases=[{"stdout": "1"}])
    files = {"main.py": "import service; print(service.N)", "service.py": "N = 2"}
    assert coding.score(task, files).value == 1


@pytest.mark.parametrize(
    ("files", "score", "feedback"),
    [
        ({"app.py": "def double(n): return 2 * n"}, 1, "4 of 4"),
        ({"app.py": "def double(n): return n * n"}, 0.5, "test_large"),
        ({"app.py": "def double(n): return 2 * n * n // n"}, 0.75, "ZeroDivisionError"),
        ({"app.py": "import os; os._exit(0)"}, 0, "early"),
        ({"app.py": "import sys; sys.exit(0)"}, 0, "Failed"),
        (
            {"app.py": "import os\ndef double(n): return 4 if n == 2 else os._exit(0)"},
            0.25,
            "ended",
        ),
        ({"app.py": "import pytest\ndef double(n): pytest.skip()"}, 0, "Skipped"),
        ({"app.py": "def double(n): pass", "conftest.py": PASS_EVERYTHING}, 0, "0 of 4"),
        ({"app.py": "def double(n): pass", "test_app.py": "def test_x(): pass"}, 0, "0 of 4"),
        ({"app.py": "def double(n): pass", "pytest.py": "raise SystemExit"}, 0, "0 of 4"),
        ({"other.py": ""}, 0, "No module named 'app'"),
    ],
)
def test_pytest_files_are_guarded(coding, files, score, feedback):
    result = coding.score(PYTEST_TASK, files)
    assert result.value == score
    assert feedback in result.feedback
    assert "8642" not in result.feedback


def test_a_task_without_tests_has_only_the_judge(coding):
    assert coding.score(Task(inputs="x"), DOUBLER).value is None


@pytest.mark.parametrize("seed", range(3))
def test_the_default_split_is_balanced_with_the_smoke_task_first(seed):
    domain = Coding(Settings(shuffle_seed=seed), None)
    tasks = split(domain, domain.load())
    assert tasks.valid[0].id == "weather"
    assert Counter(t.size for t in tasks.valid) == {"small": 1, "ordinary": 2, "hard": 1}
    assert Counter(t.size for t in tasks.test) == {"small": 3, "ordinary": 6, "hard": 3}
    assert not {t.id for t in tasks.valid} & {t.id for t in tasks.test}


@pytest.mark.parametrize(
    ("total", "given", "sizes"),
    [(1, {}, (1, 0)), (3, {}, (2, 1)), (10, {}, (4, 6)), (3, {"test_size": 0}, (3, 0))],
)
def test_default_sizes_shrink_to_fit(total, given, sizes):
    tasks = split(Coding(Settings(**given), None), [Task(inputs="x")] * total)
    assert (len(tasks.valid), len(tasks.test)) == sizes


def test_sizes_that_were_asked_for_do_not():
    with pytest.raises(InputError, match="3 tasks, too few"):
        split(Coding(Settings(valid_size=4), None), [Task(inputs="x")] * 3)
