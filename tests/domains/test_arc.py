import json

import pytest

from adas.assembly.harness import open_harness
from adas.errors import InputError
from adas.legacy.archives import _is_for_arc
from adas.settings import Settings
from adas.store.seeds import load_design
from tests.domains.opening import opened
from tests.running import outcome_of

PUZZLE = {
    "train": [{"input": [[1, 2]], "output": [[2, 1]]}, {"input": [[3]], "output": [[3]]}],
    "test": [{"input": [[7, 8, 9]], "output": [[9, 8, 7]]}],
}
MIRROR = "def transform(grid):\n    print('noise')\n    return [row[::-1] for row in grid]"
INSPECT = """
def forward(self, taskInfo):
    (code,) = LLMAgentBase(["code"], "Solver")([taskInfo], "Solve it.")
    feedback, right, wrong = self.run_examples_and_get_feedback(code)
    return [feedback, len(right), len(wrong), self.examples]
"""


@pytest.fixture(scope="module")
def harness(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arc")
    (folder / "mirror.json").write_text(json.dumps(PUZZLE, indent=1))
    with open_harness(Settings(domain="arc", data_filename=str(folder))) as harness:
        yield harness


def run(harness, design, code, use=None):
    (task,) = harness.domain.load()
    reply = json.dumps({"thinking": "Mirror it.", "code": code})
    outcome = outcome_of(harness, design, task.inputs, lambda _: (reply, False), use)
    assert not outcome.fault
    return outcome.answer, harness.domain.score(task, outcome.answer).value


def test_the_test_output_is_not_in_what_the_sandbox_gets(harness):
    (task,) = harness.domain.load()
    assert (task.id, task.targets) == ("mirror", [[9, 8, 7]])
    assert "987" not in "".join(filter(str.isdigit, repr(harness.job(INSPECT, task.inputs))))


@pytest.mark.parametrize("seed", opened("arc").seeds)
def test_starting_designs_score_by_the_code_that_agents_write(harness, seed):
    design = load_design(seed).code
    assert run(harness, design, MIRROR)[1] == 1
    assert run(harness, design, "def transform(grid): return grid")[1] == 0
    stand_in = {"ok": True, "stdout": "some text", "stderr": ""}
    assert run(harness, design, "some text", lambda _: stand_in)[1] == 0


@pytest.mark.parametrize(
    ("code", "right", "note"),
    [
        (f"```python\n{MIRROR}\n```", 2, "Example 2: correct"),
        ("import numpy\ntransform = numpy.fliplr", 2, "Example 1: correct"),
        ("def transform(grid): return grid", 1, "Expected [[2, 1]], but gave [[1, 2]]"),
        ("def transform(grid): return [[grid[0][1], 1]]", 1, "IndexError"),
        ("def transform(grid): return [[1] * 10**5]", 0, "larger than 30 by 30"),
        ("import os; os._exit(0)", 0, "did not finish"),
        ("x = 1", 0, "does not define transform"),
    ],
)
def test_feedback_on_the_examples(harness, code, right, note):
    (feedback, *rest), _ = run(harness, INSPECT, code)
    assert note in feedback
    assert rest == [right, 2 - right, PUZZLE["train"]]


@pytest.mark.parametrize(
    ("answer", "value"),
    [("It is [[9, 8, 7]].", 1), ([[9, 8]], 0), ("[[9,8,7]] or [[7,8,9]]", 0), (None, 0), (5, 0)],
)
def test_a_grid_may_come_as_text(harness, answer, value):
    assert harness.domain.score(harness.domain.load()[0], answer).value == value


def test_a_puzzle_without_its_answer_is_refused(tmp_path):
    content = json.dumps(PUZZLE | {"test": [{"input": [[1]]}]})
    with pytest.raises(InputError, match=r"p\.json, line 1: .*test\.0\.output"):
        opened("arc", tmp_path / "p.json", content).load()


def test_a_design_is_for_arc_if_it_calls_a_helper_and_not_if_it_mentions_one():
    assert _is_for_arc("def forward(self, task):\n    return self.get_test_output_from_code('')")
    assert not _is_for_arc(
        "def forward(self, task):\n    return 'self.get_test_output_from_code()'"
    )
