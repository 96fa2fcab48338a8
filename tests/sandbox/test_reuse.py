"""Sandboxes and processes are reused for speed, and nothing may pass from a trial to the next."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from adas.sandbox.pool import Sandbox
from adas.sandbox.reuse import is_self_contained
from tests.designs import asking, forward
from tests.machine import descendants, linux_only, wait_for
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


def test_chance_starts_afresh_in_each_trial(confined):
    draws = [run(confined, "return [random.gauss(0, 1), random.random()]").answer for _ in "abc"]
    assert draws[0] == draws[1] == draws[2]


@pytest.mark.parametrize(
    ("rogue", "fault"),
    [
        ("while True: pass", "more than 0.3 s"),
        ("return 10 ** 10 ** 9", "more than 0.3 s"),  # it holds the interpreter's lock
        ("return len(bytes(20 * 2**30))", "MemoryError"),
    ],
)
def test_a_design_does_no_harm_to_those_that_share_its_process(sandbox, rogue, fault):
    asked, rogue_is_over = [], threading.Event()
    body = "return LLMAgentBase(['answer'], 'A')([taskInfo], 'Go.')[0].content + taskInfo.content"
    with ThreadPoolExecutor(4) as pool:
        options = {"asked": asked, "on_ask": rogue_is_over.wait}
        others = [pool.submit(run, sandbox, body, task=task, **options) for task in "abcd"]
        try:
            wait_for(lambda: len(asked) == 4)
            assert fault in run(sandbox, rogue, timeout=0.3).fault.message
        finally:
            rogue_is_over.set()
    assert [other.result().answer for other in others] == ["yesa", "yesb", "yesc", "yesd"]


@linux_only
def test_memory_that_another_trial_holds_changes_no_answer(sandbox):
    """None of this memory is ever touched, so the machine gives none."""
    ask = "LLMAgentBase(['answer'], 'A')([taskInfo], 'Go.')[0].content"
    takes = "try:\n held = bytes({} * 2**20)\nexcept Exception:\n return 'refused'\n"
    asked, over = [], threading.Event()
    with ThreadPoolExecutor(1) as pool:
        body = f"{takes.format(1500)}return {ask}"
        greedy = pool.submit(run, sandbox, body, asked=asked, on_ask=over.wait)
        try:
            wait_for(lambda: asked)
            assert run(sandbox, takes.format(900) + "return 'given'").answer == "given"
        finally:
            over.set()
    assert greedy.result().answer == "yes"


def test_a_design_that_computes_for_long_during_a_call_gets_its_own_process(sandbox):
    compute = "sum(1 for _ in range(10**7))"  # a bare range would keep the call's thread waiting
    body = f"LLMAgentBase(['answer'], 'A')([taskInfo], 'Go.')\nreturn {compute}"
    assert is_self_contained(forward(body))
    asked = []
    run(sandbox, body, timeout=0.2, asked=asked, on_ask=lambda: time.sleep(1))
    assert len(asked) == 2  # the second time in a process of its own


def test_shared_trials_start_no_process_and_leave_nothing_open():
    with Sandbox() as sandbox:
        run(sandbox, "return 1")
        server = sandbox._pool._fork_server._process.pid
        before = descendants(root=server)
        assert [run(sandbox, f"return {n} + 1").answer for n in range(40)] == [*range(1, 41)]
        assert descendants(root=server) == before
        wait_for(lambda: max(process.num_threads() for process in before) < 20)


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
        "import re, math\nreturn re.findall('a', json.dumps(math.pi))",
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
        "random.random()",
        "from statistics import NormalDist",
        "import statistics\nstatistics.sys",
        "taskInfo._value",
        "(x for x in '').gi_frame",
        "'{0._session}'.format(LLMAgentBase)",
        "('{0.' + '_session}').format(LLMAgentBase)",
        "'{0[:]._session}'.format({':': taskInfo})",
        "'{0:{1.name}}'.format(1, taskInfo)",
        "copy.deepcopy(self.workspace, {})",
        "LLMAgentBase({'answer': 'int'}, 'A')",
        "Agent = LLMAgentBase",
        "LLMAgentBase(['answer'], 'A', role=open('x'))",
        "getattr(taskInfo, 'x')",
        "open('x', 'w')",
        "np.zeros(1)",
        "class A: pass",
        "return (",
    ],
)
def test_any_other_design_gets_its_own(body):
    assert not is_self_contained(forward(body))
