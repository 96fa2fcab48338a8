from collections import Counter

import pytest

from adas.domains import Services
from adas.domains.coding.domain import Coding
from adas.domains.split import split
from adas.errors import InputError
from adas.records.tasks import Task, Tasks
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


def opened(small=False, **settings):
    return Coding(Settings(**settings), Services(None, None, small))


def sizes(tasks):
    return Counter(task.size for task in tasks)


@pytest.fixture
def full_suite(monkeypatch):
    counts = {"small": 6, "ordinary": 11, "hard": 6, "workspace": 12}
    tasks = [Task(id="weather", inputs="weather", size="ordinary", start={"a": ""})] + [
        Task(id=f"{size}{n}", inputs=f"{size}{n}", size=size, start={"a": ""} if n else {})
        for size, count in counts.items()
        for n in range(count)
    ]
    monkeypatch.setattr("adas.domains.coding.builtin.suite", lambda: tasks)


@pytest.mark.parametrize("seed", range(3))
def test_the_default_split_is_mostly_workspace_tasks_with_the_smoke_task_first(seed, full_suite):
    domain = opened(shuffle_seed=seed)
    tasks = split(domain, domain.load(), {})
    assert tasks.valid[0].id == "weather"
    assert sizes(tasks.valid) == {"ordinary": 1, "hard": 2, "workspace": 5}
    assert sizes(tasks.test) == {"ordinary": 5, "hard": 2, "workspace": 5}
    assert sizes(tasks.train) == {"ordinary": 1, "hard": 1, "workspace": 2}
    assert len({task.id for task in tasks.valid + tasks.test + tasks.train}) == 24
    assert {"shell_agent", "locate_edit_test", "best_of_forks"} < {*domain.starting_designs(tasks)}


def test_harder_and_easier_tasks_keep_the_smoke_task_and_the_held_out_ones(full_suite):
    domain = opened()
    tasks = split(domain, domain.load(), {})
    harder, easier = (domain.other_tasks(tasks, harder) for harder in (True, False))
    assert sizes(harder.valid) == {"ordinary": 1, "workspace": 7}
    assert not sizes(easier.valid)["workspace"]
    for other in (harder, easier):
        assert (other.valid[0], other.test) == (tasks.valid[0], tasks.test)
        assert len({task.id for task in other.valid + other.test + other.train}) == 24
    assert domain.other_tasks(harder, True) is None
    assert domain.other_tasks(Tasks(valid=[Task(inputs="mine")] * 2, test=[]), False) is None


@pytest.mark.parametrize("harder", [True, False])
def test_other_sizes_keep_a_move_to_other_tasks(harder, full_suite):
    domain = opened()
    drawn = split(domain, domain.load(), {})
    moved, tried = domain.other_tasks(drawn, harder), {task.id for task in drawn.valid}

    def resumed(**sizes):
        again = opened(**sizes)
        return split(again, again.load(), {}, moved, tried)

    assert resumed() == moved
    assert resumed(train_size=2) == moved.model_copy(update={"train": moved.train[:2]})
    more = resumed(test_size=20)
    assert (more.valid, more.test[:12], len(more.test)) == (moved.valid, moved.test, 20)
    assert not tried & {task.id for task in more.test}
    ids = [task.id for task in more.valid + more.test + more.train]
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize("seed", range(3))
def test_a_run_of_the_first_release_keeps_its_tasks_and_words(seed):
    domain = opened(shuffle_seed=seed, conditions=1)
    tasks = split(domain, domain.load(), {})
    assert tasks.valid[0].id == "weather"
    assert sizes(tasks.valid) == {"small": 1, "ordinary": 2, "hard": 1}
    assert sizes(tasks.test) == {"small": 3, "ordinary": 6, "hard": 3}
    assert not {t.id for t in tasks.valid} & {t.id for t in tasks.test}
    assert not any(task.start for task in tasks.valid + tasks.test)
    assert "give every file in full" in domain.instructions
    assert domain.other_tasks(tasks, True) is None


def test_the_local_models_default_stays_small():
    domain = opened(small=True, valid_size=2, test_size=0)
    tasks = split(domain, domain.load(), {})
    assert [task.id for task in tasks.valid] == ["second_largest", "acronym"]
    assert "shell_agent" not in domain.starting_designs(tasks)


def test_the_description_is_of_the_tasks_in_hand():
    domain = opened()
    domain.use_tasks(Tasks(valid=[Task(**DOUBLE)], test=[]))
    assert "command line" in domain.description
    assert "start with files" not in domain.description
    task = Task(inputs="x", repo=".", requirements=["attrs"], meta={"test_command": "pytest"})
    domain.use_tasks(Tasks(valid=[task], test=[]))
    assert "real repository" in domain.description
    assert "attrs" in domain.description
    assert "command line" not in domain.description


def numbered(total):
    return [Task(inputs=f"task {number}") for number in range(total)]


@pytest.mark.parametrize(
    ("total", "given", "expected"),
    [
        (1, {}, (1, 0)),
        (3, {}, (2, 1)),
        (10, {"train_size": 0}, (4, 6)),
        (3, {"test_size": 0}, (3, 0)),
    ],
)
def test_default_sizes_shrink_to_fit(total, given, expected):
    tasks = split(opened(**given), numbered(total), {})
    assert (len(tasks.valid), len(tasks.test)) == expected


def test_sizes_that_were_asked_for_do_not():
    with pytest.raises(InputError, match="3 tasks, too few"):
        split(opened(valid_size=4), numbered(3), {})
