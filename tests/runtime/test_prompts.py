"""What agents and the meta agent are told."""

import json
import shutil

import pytest

from adas.assembly.harness import open_harness
from adas.models.model import Model
from adas.models.prices import Price
from adas.records.tasks import Task
from adas.settings import Settings
from tests.designs import DOUBLER, asking, by_turn, forward
from tests.running import outcome_of

GOAL = "Route each ticket. Refunds over $role or $5 go to billing."


@pytest.fixture(scope="module")
def questions():
    with open_harness(Settings(domain="qa", description=GOAL)) as opened:
        yield opened


def first_request(harness, options="", instruction="Go."):
    asked = []
    code = forward(
        f'return LLMAgentBase(["answer"], "A", {options})([taskInfo], "{instruction}")[0]'
    )
    outcome_of(
        harness, code, "the task", lambda r: asked.append(r) or (json.dumps({"answer": DOUBLER}),)
    )
    return asked[0]


@pytest.mark.parametrize(
    ("role", "opening"),
    [
        ("math teacher", "You are a math teacher."),
        ("an expert", "You are an expert."),
        ("a careful editor. Keep it short.", "You are a careful editor. Keep it short."),
        ("You are a support agent", "You are a support agent"),
        (
            "Classify the ticket. Costs are in $fields.",
            "Classify the ticket. Costs are in $fields.",
        ),
        ("The rules:\n- be brief", "The rules:\n- be brief"),
        ("あなたは数学の先生です。", "あなたは数学の先生です。"),
    ],
)
def test_a_role_may_be_a_whole_system_prompt(questions, role, opening):
    assert first_request(questions, f"role={role!r}").system.startswith(f"{opening}\n\n")


def test_a_system_prompt_is_sent_word_for_word(questions):
    request = first_request(questions, "system=' Be $brief.\\n'", instruction="")
    assert request.system == " Be $brief.\n"
    assert request.prompt.startswith("# Task\nthe task") and "- answer" in request.prompt


@pytest.mark.parametrize("options", ["", "tools=[self.calculator]", "tools=[self.workspace]"])
def test_the_description_reaches_every_agent(questions, options):
    assert GOAL in first_request(questions, options).system
    with open_harness(Settings(description=GOAL)) as coding:
        assert GOAL in first_request(coding, options).system


def test_a_run_of_the_first_release_keeps_its_prompts():
    with open_harness(Settings(domain="qa", description=GOAL, conditions=1)) as old:
        system = first_request(old, "role='You are wise.'").system
    assert system.startswith("You are a You are wise..\n\nReply with one JSON object")


def test_only_agents_that_edit_are_spared_whole_files(harness):
    editor = first_request(harness, "tools=[self.workspace]")
    told = editor.system + json.dumps(editor.shape)
    assert "in full" not in told and "complete text" not in told
    assert "What you leave in that folder is your work" in told
    for options in ("", "tools=[self.workspace.read]"):
        assert "in full" in first_request(harness, options).system


def test_agents_that_may_write_programs_are_told_what_is_installed(harness, questions):
    installed = harness.sandbox.installed()
    assert "pytest" in installed
    assert installed in first_request(harness).system
    assert installed in first_request(questions, "tools=[self.run_python]").system
    assert installed not in first_request(questions, "tools=[self.calculator]").system


def test_what_the_meta_agent_is_told_of_programs_is_true(harness, trial):
    told = harness.describe_api([]).partition("What programs can use")[2]
    names = [name for name in ("node", "gcc", "make", "cargo", "java") if name in told]
    assert all(map(shutil.which, names))
    line = " && ".join(["python -c 'import pytest'", *(f"command -v {name}" for name in names)])
    assert trial(f"return self.workspace.run({line!r})").answer["ok"]


def test_the_meta_agent_is_told_of_the_workspace_where_it_matters(harness, questions):
    api = harness.describe_api([Task(inputs="a", start={"a.py": ""}), Task(inputs="b")])
    assert "1 of the 2 tasks start with files" in api and "60,000 characters" in api
    assert "edit(path: str, old: str, new: str)" in api and "max_steps=20" in api
    assert "## `self.workspace`" not in questions.describe_api([Task(inputs="a")])


def test_the_meta_agent_is_told_each_models_price(questions):
    models = [Model("small", None, price=Price(0.1, 0.4, 0.1)), Model("big", None)]
    api = questions.describe_api([], models)
    assert '"small": $0.1 in and $0.4 out' in api and '"big": price unknown' in api


def test_a_design_chooses_among_the_agents_models(trial, server, questions):
    body = """
        names = ["big", "small", "gpt-3.5-turbo-0125", None]
        return [LLMAgentBase(["x"], "A", model=name)([taskInfo], "Go.")[0] for name in names]
    """
    server.agent = lambda request: {"x": request.model}
    run = trial(body, on=questions, models="small,big")
    assert run.answer == [call.model for call in run.calls] == ["big", "small", "small", "small"]


def test_examples_come_from_training_tasks_and_never_the_task_in_hand(trial):
    with open_harness(Settings(domain="qa")) as harness:
        body = "return {'found': self.similar_examples(taskInfo, k=1)}"
        assert trial(body, on=harness).answer == {"found": []}
        assert "similar_examples" not in harness.describe_api([])
        pairs = {"my card is lost": "a", "my card is stolen": "b", "change my pin": "c"}
        harness.train = [Task(inputs=text, targets=label) for text, label in pairs.items()]
        found = trial(body, "My card is  lost", on=harness).answer["found"]
        assert found == [{"inputs": "my card is stolen", "targets": "b"}]
        assert "similar_examples(text: str, k: int = 3)" in harness.describe_api([])


def test_an_unreadable_answer_is_asked_for_again_with_the_reason(trial, server, harness):
    server.agent = by_turn({"answer": "I would write main.py."}, {"answer": DOUBLER})
    run = trial(asking("Go."))
    assert (run.answer, len(run.calls)) == (DOUBLER, 2)
    assert harness.domain.unreadable("I would write main.py.") in server.requests[1].last


def test_only_the_agent_that_wrote_it_is_asked_and_only_twice(trial, server):
    server.agent = lambda request: {"answer": "No.", "plan": "Plan."}
    body = """
        plan = LLMAgentBase(["plan"], "Planner")([taskInfo], "Go.")
        return LLMAgentBase(["answer"], "Coder")([taskInfo, plan], "Go.")[0].content
    """
    run = trial(body)
    assert (run.answer, run.fault) == ("No.", None)
    assert [call.step for call in run.calls] == [1, 2, 2, 2]


def test_a_run_of_the_first_release_never_asks_again(trial, server):
    server.agent = lambda _: {"answer": "No."}
    with open_harness(Settings(conditions=1)) as old:
        assert len(trial(asking("Go."), on=old).calls) == 1
