import functools
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adas.assembly.harness import open_harness
from adas.errors import PromptTooLong, ServiceError
from adas.records.base import digest
from adas.sandbox.relay import Answerer, relay_design
from adas.settings import Settings
from adas.store.run import Run
from tests.designs import forward
from tests.running import outcome_of


@pytest.fixture(scope="module")
def harness():
    with open_harness(Settings(timeout=10)) as opened:
        opened.domain.unreadable = lambda _: ""  # so that nothing is asked for twice
        yield opened


def echo(request):
    """Each field holds a digest of the prompt, so that any change in a prompt spreads."""
    fields = request.shape["properties"]
    return json.dumps({name: f"{name}-{digest(request.messages)}" for name in fields}), False


def prompts_of(harness, body, reply=echo):
    asked = []
    outcome = outcome_of(harness, forward(body), "the task", lambda r: asked.append(r) or reply(r))
    return outcome, [request.prompt for request in sorted(asked, key=lambda r: r.step)]


def test_info_behaves_like_a_named_tuple(harness):
    body = """
        import copy
        name, author, content, index = taskInfo
        same = Info("task", "User", "the task", -1)
        assert taskInfo == same == tuple(same) == copy.deepcopy(taskInfo) and len({same, taskInfo}) == 1
        assert taskInfo[2] == content and taskInfo[:2] == (name, author) and len(taskInfo) == 4
        return [repr(taskInfo._replace(name="n")), taskInfo._asdict()["iteration_idx"]]
    """  # noqa: E501
    expected = "Info(name='n', author='User', content='the task', iteration_idx=-1)"
    assert prompts_of(harness, body)[0].answer == [expected, -1]


def test_nothing_among_the_inputs_is_dropped(harness):
    body = """
        nested = Info("outer", "me", Info("inner", "me", "deep", 0), 1)
        inputs = [taskInfo, "text", 42, [[nested], (None,)], {"key": [1.5]}]
        return LLMAgentBase(["answer"], "A")(inputs, "Go.")[0]
    """
    _, (prompt,) = prompts_of(harness, body)
    for part in ("the task", "text", "42", "outer #2, by me\ndeep", "null", "1.5", "Go."):
        assert part in prompt


def test_fields_come_by_name_in_the_order_asked_for(harness):
    body = 'return LLMAgentBase(["thinking", "answer"], "A")([taskInfo], "Go.")'
    reply = '{"extra": 0, "answer": {"a": [1]}, "thinking": "t"}', False
    assert prompts_of(harness, body, lambda _: reply)[0].answer == ["t", {"a": [1]}]


def test_typed_fields_are_validated_and_asked_for_again(harness):
    body = """
        from pydantic import BaseModel
        class Item(BaseModel):
            size: int
        (items,) = LLMAgentBase({"items": list[Item]}, "A")([taskInfo], "Go.")
        return [items.content[0].size + 1, items]
    """
    replies = iter(["{}", "{}", '{"items": [{"size": "big"}]}', '{"items": [{"size": "2"}]}'])
    outcome, prompts = prompts_of(harness, body, lambda _: (next(replies), False))
    assert outcome.answer == [3, [{"size": 2}]]
    assert "valid integer" in prompts[3]


def test_inputs_are_copied_at_the_call(harness):
    body = """
        agent = LLMAgentBase(["answer"], "A")
        inputs = [taskInfo, *agent([taskInfo], "First.")]
        (answer,) = agent(inputs, "Second.")
        inputs.append("added later")
        return answer
    """
    _, prompts = prompts_of(harness, body, lambda request: time.sleep(0.05) or echo(request))
    assert "answer-" in prompts[1]
    assert "added later" not in prompts[1]


def test_independent_calls_overlap_and_unread_ones_finish(harness):
    together = threading.Barrier(5, timeout=20)
    body = 'return [LLMAgentBase(["answer"], "A")([taskInfo], "Go.") for _ in range(5)][0][0]'
    outcome, prompts = prompts_of(harness, body, lambda r: (together.wait(), echo(r))[1])
    assert (outcome.fault, len(prompts)) == (None, 5)


def test_waiting_for_the_model_is_not_computing():
    body = 'return LLMAgentBase(["answer"], "A")([taskInfo], "Go.")[0]'
    with open_harness(Settings(timeout=1)) as hasty:
        assert not prompts_of(hasty, body, lambda r: time.sleep(1.5) or echo(r))[0].fault


def test_chance_is_seeded(harness):
    code = forward("return [random.random(), np.random.rand(), hash('a'), list({'a', 'b', 'c'})]")
    first, again, other = (
        outcome_of(harness, code, "t", echo, seed=seed).answer for seed in (1, 1, 2)
    )
    assert first == again
    assert first[0] != other[0]
    assert first[1] != other[1]


def test_a_subclass_may_keep_attributes_named_like_the_newer_options(harness):
    subclass = """
class Mine(LLMAgentBase):
    def __init__(self):
        super().__init__(["answer"], "Mine")
        self.tools, self.system = ["a saw"], "metric"
"""
    asked = []
    code = subclass + forward("return Mine()([taskInfo], 'Go.')[0]")
    assert not outcome_of(harness, code, "t", lambda r: asked.append(r) or echo(r)).fault
    assert (asked[0].tools, "metric" in asked[0].system) == ([], False)


def test_helpers_and_imports_run(harness):
    code = "import re\n\ndef shout(text):\n    return re.sub('a', 'A', text)\n\n"
    assert (
        outcome_of(harness, code + forward("return shout(taskInfo.content)"), "a", echo).answer
        == "A"
    )


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("def forward(self, t):\n    return (", "SyntaxError"),
        ("def backward(self, t): pass", "must define forward"),
        (forward("x = 1\nLLMAgentBase('answer', 'A')"), "line 3: LLMAgentBase('answer', 'A')"),
        (forward("LLMAgentBase(['a'], 'A', colour=1)"), "colour"),
    ],
)
def test_a_fault_names_its_cause(harness, code, fault):
    assert fault in outcome_of(harness, code, "t", echo).fault.message


def test_a_design_is_told_of_a_long_prompt_but_never_of_a_failing_service(harness):
    body = """
        try:
            return LLMAgentBase(["answer"], "A")([taskInfo], "Go.")[0].content
        except BaseException as error:
            return f"caught {error}"
    """

    def failing(error):
        def ask(_):
            raise error

        return ask

    assert prompts_of(harness, body, failing(PromptTooLong("long")))[0].answer == "caught long"
    with pytest.raises(ServiceError):
        prompts_of(harness, body, failing(ServiceError("down")))


JSON = st.recursive(
    st.none() | st.integers(-1, 3) | st.sampled_from(["call", "tool", "x"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["step", "id", "kind", "ask", "use", "done"]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=60)
@given(st.binary(max_size=20) | JSON.map(lambda value: json.dumps(value).encode()))
def test_a_stray_message_ends_in_an_outcome_and_no_call(harness, message):
    line = message + b"\n"
    body = f"""
        LLMAgentBase._session.host.connection.sendall({line!r})
    """
    outcome, prompts = prompts_of(harness, body)
    assert outcome.fault
    assert not prompts


def test_generation_30_is_8_deep_and_sends_what_it_would_one_by_one(harness, shared_data):
    design = Run(shared_data / "archives/coding_gpt4o_results_run_archive.json").find(30)
    sent = []
    for workers in (1, 48):
        asked = {}

        def ask(request, asked=asked):
            asked[request.step] = request.messages
            return echo(request)

        with ThreadPoolExecutor(workers) as pool:
            outcome = relay_design(
                harness.sandbox, harness.job(design.code, "task"), Answerer(ask, None), pool
            )
        sent.append(asked)
    assert len(sent[0]) == 53
    assert sent[0] == sent[1]
    depth = {0: 0}
    for step in outcome.steps:
        assert not step.after  # the code waits for nothing
        depth[step.id] = max(depth[source] for source in step.sources) + (step.kind == "call")
    assert max(depth.values()) == 8


def every_field_holds(value, request):
    return json.dumps(dict.fromkeys(request.shape["properties"], value)), False


def test_every_published_coding_design_runs_unchanged(harness, shared_data):
    faults = {}
    for path in sorted(shared_data.glob("archives/coding_*")):
        for design in Run(path).designs:
            if design.generation != "initial":
                expected = {"actions": ["act"]} if ".content.get(" in design.code else "0.5"
                reply = functools.partial(every_field_holds, expected)
                faults[path.name, design.label] = outcome_of(
                    harness, design.code, "task", reply
                ).fault
    assert len(faults) > 100
    assert {place: fault for place, fault in faults.items() if fault} == {}
