"""Sandboxes and processes are reused for speed, and nothing may pass from a trial to the next."""

import pytest

from adas.sandbox.reuse import is_self_contained
from tests.designs import asking, forward
from tests.sandbox.jobs import python, run


def test_trials_share_nothing(confined):
    first = "import json, os\njson.mark = os.environ['MARK'] = 'x'\nreturn open('mark', 'w').name"
    assert run(confined, first).answer == "mark"
    second = "import json, os\nreturn [hasattr(json, 'mark'), 'MARK' in os.environ, os.listdir()]"
    assert run(confined, second).answer == [False, False, []]


def test_a_librarys_tables_are_as_new_in_each_trial(confined):
    body = "return json.encoder.ESCAPE_DCT.setdefault('mark', taskInfo.content)"
    assert [run(confined, body, task=task).answer for task in "ab"] == ["a", "b"]


def test_a_design_finds_no_earlier_task_in_memory(confined):
    keeps = "import re\nreturn re.compile(taskInfo.content).pattern"  # `re` caches it
    assert run(confined, keeps, task="held out").answer == "held out"
    looks = "import re\nreturn 'held out' in str(re._cache)"
    assert run(confined, looks).answer is False


def test_chance_starts_afresh_in_a_shared_process(confined):
    draws = [run(confined, "return [random.gauss(0, 1), random.random()]").answer for _ in "abc"]
    assert draws[0] == draws[1] == draws[2]


@pytest.mark.parametrize("place", ["$PWD", "$TMPDIR", "$HOME/.deep/er", "/dev/shm"])
def test_a_program_finds_no_file_of_the_one_before(confined, place):
    if confined.bare and place == "/dev/shm":
        pytest.skip("it can't be written at all")
    folder = f"import os\nos.makedirs(f := os.path.expandvars({place!r}), exist_ok=True)\n"
    assert python(confined, folder + "open(f + '/hidden_test', 'w')").exit_code == 0
    assert python(confined, folder + "print('hidden_test' in os.listdir(f))").stdout == "False\n"


def test_a_folder_that_was_locked_is_not_handed_on(confined):
    python(
        confined, "import os; os.mkdir('a'); open('a/b', 'w'); os.chmod('a', 0); os.chmod('.', 0)"
    )
    assert python(confined, "import os; print(os.listdir())").stdout == "['main.py']\n"


@pytest.mark.parametrize(
    "body",
    [
        "from collections import Counter\nreturn Counter('aab').most_common(1)",
        "import re, math\nreturn re.findall('a', json.dumps(math.pi)), random.random()",
        "return '{} and {name:.2f}'.format(1, name=2), f'{taskInfo.content}'",
    ],
)
def test_ordinary_designs_share_a_process(body):
    assert is_self_contained(forward(body))
    assert is_self_contained(asking("Think."))


@pytest.mark.parametrize(
    "body",
    [
        "json.mark = 1",
        "del json.dumps",
        "copy.dispatch_table.clear()",
        "other = json",
        "import json as other",
        "from json import encoder",
        "from json.encoder import ESCAPE_DCT",
        "from re import *",
        "import os",
        "import statistics\nstatistics.sys",
        "taskInfo._value",
        "(x for x in '').gi_frame",
        "'{0._session}'.format(LLMAgentBase)",
        "('{0.' + '_session}').format(LLMAgentBase)",
        "getattr(taskInfo, 'x')",
        "open('x', 'w')",
        "np.zeros(1)",
        "class A: pass",
        "return (",
    ],
)
def test_any_other_design_gets_its_own(body):
    assert not is_self_contained(forward(body))
