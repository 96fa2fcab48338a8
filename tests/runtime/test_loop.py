"""An agent with tools."""

import dataclasses
import itertools
import json

import pytest

from adas.records.outcomes import ToolCall
from adas.runtime.history import history_size, shorten
from adas.runtime.loop import MAX_TOOLS_IN_A_TURN
from simulation.server import completion, error, tool_call, tool_calls
from tests.designs import by_turn

DONE = '{"result": "done"}'
ADD = tool_call("calculator", expression="20 + 22")


def loop(tools="[self.calculator]", steps=5, fields='["result"]'):
    agent = f'LLMAgentBase({fields}, "A", tools={tools}, max_steps={steps})'
    return f'return {agent}([taskInfo], "Go.")[0]'


def with_terms(monkeypatch, harness, **terms):
    monkeypatch.setattr(harness, "terms", dataclasses.replace(harness.terms, **terms))


@pytest.fixture(autouse=True)
def _any_answer_will_do(harness, monkeypatch):
    monkeypatch.setattr(harness.domain, "unreadable", lambda _: "")


def test_it_uses_the_servers_tool_calls_and_remembers_its_steps(trial, server):
    server.agent = by_turn(ADD, tool_call("calculator", expression="42 * 2"), DONE)
    run = trial(loop(steps=9))
    assert (run.answer, len(run.calls)) == ("done", 3)
    last = server.requests[-1]
    assert last.results == ["42", "84"]
    (offered,) = (tool["function"] for tool in last.body["tools"])
    assert offered["parameters"]["required"] == ["expression"] and offered["description"]
    made = [call["id"] for m in last.messages for call in m.get("tool_calls", ())]
    assert made == [m["tool_call_id"] for m in last.messages if m["role"] == "tool"]
    assert len(set(made)) == 2


def test_each_prompt_starts_with_the_one_before(trial, server):
    server.agent = lambda request: DONE if request.body.get("tool_choice") == "none" else ADD
    trial(loop(steps=6))
    assert len(server.requests) == 7
    for before, after in itertools.pairwise(server.requests):
        assert after.messages[: len(before.messages)] == before.messages
        assert after.body["tools"] == before.body["tools"]


def as_json(request):
    if "42" in request.last:
        return json.dumps({"action": {"tool": "final_reply", "arguments": {"result": "42"}}})
    return json.dumps({"action": {"tool": "calculator", "arguments": {"expression": "40 + 2"}}})


def test_it_uses_json_where_the_server_refuses_tools(trial, server):
    server.before = lambda request: error(400, "tools are not supported") if request.tools else None
    server.agent = as_json
    assert trial(loop()).answer == "42"
    assert "calculator" in server.requests[-1].system
    assert {message["role"] for message in server.requests[-1].messages} == {
        "system",
        "user",
        "assistant",
    }
    assert sum(bool(request.tools) for request in server.requests) == 1


def test_it_uses_json_where_the_server_ignores_tools(trial, server):
    server.agent = lambda request: "I can't add that." if request.tools else as_json(request)
    run = trial(loop())
    assert (run.answer, run.steps[0].used) == ("42", ["calculator"])


def test_at_its_limit_it_is_warned_and_then_hands_in(trial, server):
    server.agent = lambda request: DONE if "no more tools" in request.last else ADD
    run = trial(loop(steps=5))
    assert (run.answer, len(run.calls), len(run.steps[0].used)) == ("done", 6, 5)
    assert "3 replies left" in server.requests[2].last


def test_a_loop_gets_only_the_calls_that_the_trial_has_left(trial, server, harness, monkeypatch):
    with_terms(monkeypatch, harness, max_calls=4)
    server.agent = lambda request: DONE if "no more tools" in request.last else ADD
    assert trial(loop(steps=50)).answer == "done"
    assert len(server.requests) == 4


def test_calls_that_a_loop_did_not_need_are_given_back(trial, server, harness, monkeypatch):
    with_terms(monkeypatch, harness, max_calls=10)
    server.agent = by_turn(ADD, DONE)
    body = """
        agent = LLMAgentBase(["result"], "A", tools=[self.calculator], max_steps=9)
        for _ in range(3):
            agent([taskInfo], "Go.")
        return self.calls_left()
    """
    assert trial(body).answer == 4


def test_work_is_kept_when_an_agent_never_gives_its_fields(trial, server):
    server.agent = lambda request: tool_call("write", path="main.py", text="print(1)\n")
    body = """
        LLMAgentBase(["result"], "A", tools=[self.workspace], max_steps=2)([taskInfo], "Go.")
        return self.workspace
    """
    run = trial(body)
    assert (run.fault, run.changes) == (None, {"main.py": "print(1)\n"})


def test_the_models_mistakes_come_back_as_results(trial, server):
    mistakes = [("browse", {}), ("calculator", "{broken"), ("calculator", {"sum": "1"})]
    mistakes += [("calculator", {"expression": "1 / 0"}), ("run_python", {"code": "print(1)"})]
    server.agent = by_turn(tool_calls(*mistakes), DONE)
    assert trial(loop()).answer == "done"
    results = server.requests[-1].results
    assert [result[:6] for result in results] == ["Error:"] * 5
    assert "Use one of calculator" in results[0] and "Usage: calculator(" in results[2]


def test_it_is_told_of_calls_past_the_most_in_one_reply(trial, server):
    calls = [("calculator", {"expression": "1"})] * (MAX_TOOLS_IN_A_TURN + 1)
    server.agent = by_turn(tool_calls(*calls), DONE)
    assert len(trial(loop()).steps[0].used) == MAX_TOOLS_IN_A_TURN
    assert f"Only the first {MAX_TOOLS_IN_A_TURN} calls" in server.requests[-1].last


def test_prose_is_answered_once_and_then_the_fields_are_insisted_on(trial, server):
    server.agent = by_turn(ADD, "It is 42.", "As I said.", '{"result": 42}')
    assert trial(loop(steps=9, fields='{"result": int}')).answer == 42
    assert "You called no tool" in server.requests[2].last
    assert server.requests[3].fields == ["result"]


def test_a_reply_that_is_cut_off_does_nothing_and_is_not_paid_for_for_ever(trial, server):
    cut = tool_call("write", path="main.py", text="half")
    cut.body["choices"][0]["finish_reason"] = "length"
    cut.body["usage"]["completion_tokens"] = 16_000
    server.agent = lambda request: DONE if "no more tools" in request.last else cut
    run = trial(loop("[self.workspace]", steps=30))
    assert (run.answer, run.changes, len(run.calls)) == ("done", {}, 4)
    assert "smaller pieces" in run.calls[1].messages[-1]["content"]


def printing(steps):
    numbers = itertools.count()

    def agent(request):
        if f"end{steps}" in request.last:
            return DONE
        number = next(numbers) + 1
        return tool_call("run", command=f"seq -s ' ' 400; echo end{number}")

    return agent


def test_old_output_is_shortened_and_seldom(trial, server, harness, monkeypatch):
    with_terms(monkeypatch, harness, history_chars=12_000)
    server.agent = printing(16)
    assert trial(loop("[self.workspace]", steps=30)).answer == "done"
    sent = [request.messages for request in server.requests]
    assert max(map(history_size, sent)) <= 12_000
    assert all(messages[:2] == sent[0] for messages in sent)
    assert (
        "left out" in server.requests[-1].results[0] and "left out" not in sent[-1][-1]["content"]
    )
    rewritten = [after[: len(before)] != before for before, after in itertools.pairwise(sent)]
    assert 0 < sum(rewritten) <= 3


def test_a_context_that_only_the_server_knows(trial, server):
    def refuse(request):
        if len(request.text) > 7000:
            return error(400, "maximum context length exceeded", code="context_length_exceeded")
        return None

    server.before, server.agent = refuse, printing(10)
    run = trial(loop("[self.workspace]", steps=30))
    assert (run.answer, len(run.steps[0].used)) == ("done", 10)
    assert sum(len(request.text) > 7000 for request in server.requests) <= 3


@pytest.mark.parametrize("space", [0, 500, 3000, 20_000])
def test_shortening_never_parts_a_result_from_its_call(space):
    messages = [{"role": "system", "content": "s"}, {"role": "user", "content": "task"}]
    for turn in range(12):
        function = {"name": "write", "arguments": json.dumps({"text": "x" * 2000})}
        calls = [{"id": f"{turn}{n}", "function": function} for n in "ab"]
        messages.append({"role": "assistant", "content": "", "tool_calls": calls})
        messages += [{"role": "tool", "tool_call_id": c["id"], "content": "y" * 900} for c in calls]
    short = shorten(messages, space)
    made = [call for message in short for call in message.get("tool_calls", ())]
    assert [call["id"] for call in made] == [
        m["tool_call_id"] for m in short if "tool_call_id" in m
    ]
    assert all(json.loads(call["function"]["arguments"]) for call in made)
    assert short[:2] == messages[:2] and made[-1]["id"] == "11b"
    assert history_size(short) <= max(space, 1500)


def test_its_steps_are_recorded(trial, server):
    server.agent = by_turn(ADD, DONE)
    run = trial(loop())
    step, _ = run.steps
    assert (step.tools, step.used, step.max_steps) == (["calculator"], ["calculator"], 5)
    assert [call.step for call in run.calls] == [1, 1]
    (used,) = run.journal.all(ToolCall, run.scope)
    assert (used.step, used.arguments, used.result) == (1, {"expression": "20 + 22"}, "42")


def test_the_journal_grows_with_the_turns_and_not_with_their_square(trial, server):
    server.agent = printing(12)
    run = trial(loop("[self.workspace]", steps=30))
    assert run.journal.path.read_text().count("398 399 400") == 2 * 12  # the result and a prompt


@pytest.mark.parametrize(
    ("tools", "offered"),
    [
        ("self.workspace", ["files", "read", "diff", "write", "edit", "run"]),
        ("[self.workspace.read, self.run_tests]", ["read", "run_tests"]),
        ("['calculator', self.calculator]", ["calculator"]),
        ("self.tools", ["calculator", "read_files", "run_python", "run_project", "run_tests"]),
    ],
)
def test_ways_to_give_tools(trial, server, tools, offered):
    server.agent = lambda _: completion(DONE)
    assert trial(loop(tools)).answer == "done"
    assert server.requests[0].tools == offered


@pytest.mark.parametrize(
    ("tools", "reason"),
    [
        ("[len]", "'len' is not a tool"),
        ("[self.workspace.fork]", "'fork' is not a tool"),
        ("[self.workspace, self.workspace.fork()]", "from one workspace"),
    ],
)
def test_what_is_no_tool_is_a_certain_fault(trial, tools, reason):
    fault = trial(loop(tools)).fault
    assert reason in fault.message and fault.certain
