"""How a whole search ends on a server that behaves as some real one does."""

import json
import threading
import time
from pathlib import Path

import pytest

import adas
from adas.errors import BudgetReached, ServiceError
from adas.records.calls import Call
from simulation.server import Raw, Server, completion, error
from tests.designs import DOUBLE, asking, forward, sums
from tests.models.test_services import QUOTE, strict_only

TASKS = sums(5)


@pytest.fixture
def search(server, tmp_path, monkeypatch):
    """Its agents answer rightly, so any score under 1 is the client's doing."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("adas.models.retry.LONGEST_WAIT", 0.02)
    server.agent = lambda request: {"answer": "right"}
    usual = {"base_url": server.url, "model": "m", "seeds": ["cot"], "n_generation": 1}
    usual |= {"valid_size": 2, "test_size": 3, "train_size": 0, "expr_name": "run"}
    usual |= {"strategy": "independent"}
    return lambda **given: adas.run_search(TASKS, lambda _, a: a == "right", **usual | given)


def assert_ended_well(run):
    assert [design.evaluation.score for design in run.designs] == [1, 1]
    assert run.verdict
    assert run.report_path.exists()


def refusing(when, *reply, **details):
    return lambda request: error(*reply, **details) if when(request) else None


def once_for_each_role(refusal):
    seen = {"contact": None}
    return lambda request: refusal if seen.setdefault(request.role, request) is request else None


INNER = {"raw": json.dumps({"error": {"message": "Empty schema ({}) is not supported"}})}
QUIRKS = {
    "a schema refused in other words": lambda: refusing(
        lambda r: r.schema, 400, "Provider returned error", metadata=INNER
    ),
    "no format at all": lambda: refusing(lambda r: "response_format" in r.body, 422, "Bad input"),
    "only strict schemas": lambda: strict_only,
    "a low limit on the cap": lambda: refusing(lambda r: r.cap > 1500, 400, "Out of range."),
    "no streams": lambda: refusing(lambda r: "stream" in r.body, 400, "Invalid request."),
    "only streams": lambda: lambda r: None if r.body.get("stream") else Raw(drop=True),
    "a bad sample": lambda: once_for_each_role(
        error(400, "Bad JSON.", code="json_validate_failed", failed_generation=QUOTE)
    ),
    "a cut-off as an error": lambda: refusing(
        lambda r: r.role != "contact" and r.cap < 8000,
        *(400, "Could not finish the message because max_tokens was reached"),
    ),
    "credit held by calls in flight": lambda: once_for_each_role(
        error(402, "In flight.", {"Retry-After": "0"})
    ),
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_a_quirk_costs_no_design_its_score(search, server, quirk):
    server.before = server.contact = QUIRKS[quirk]()
    assert_ended_well(search())
    assert "temperature" in server.of("meta")[-1].body
    assert "temperature" in server.of("agent")[-1].body


def test_replies_that_come_as_thinking(search, server):
    answer = server.answer

    def as_thinking(request):
        reply = answer(request)
        message = reply.body["choices"][0]["message"]
        message.update(reasoning_content=message["content"], content="")
        return reply

    server.answer = as_thinking
    run = search()
    assert_ended_well(run)
    assert not [call for call in run.journal.all(Call, "generation/1") if "broken" in call.key]


def test_a_mapping_and_the_judge_on_a_server_of_strict_schemas(search, server, tmp_path):
    ask = 'return LLMAgentBase({"answer": dict[str, str]}, "Coder")([taskInfo], "Write it.")[0]'
    (tmp_path / "mapping.py").write_text(forward(ask))
    server.before = server.contact = strict_only
    server.agent = lambda r: json.dumps({"answer": {"main.py": "print(4)"}})
    task = DOUBLE | {"cases": DOUBLE["cases"][:1]}
    options = {"model": "m", "base_url": server.url, "n_generation": 0, "judge_samples": 1}
    (design,) = adas.run_search([task], seeds=["mapping.py"], **options).designs
    assert (design.evaluation.score, bool(design.evaluation.rubric)) == (1, True)
    assert [bool(request.schema) for request in server.of("judge")] == [True]


@pytest.mark.parametrize(("held_out", "details"), [(False, {}), (True, {"code": "cyber_policy"})])
def test_a_refused_task_is_named_and_left_out(search, server, caplog, held_out, details):
    def refuse_one(request):
        is_it = request.role == "agent" and refused.inputs in request.text
        return error(400, "No.", **details) if is_it else None

    sets = search(expr_name="other", n_generation=0).tasks
    refused, server.before = (sets.test if held_out else sets.valid)[0], refuse_one
    run = search()
    assert_ended_well(run)
    assert f"Task {refused.id} is left out" in caplog.text
    assert all(refused.id not in design.evaluation.task_scores for design in run.designs)
    server.requests.clear()
    assert (search().verdict, server.requests) == (run.verdict, [])


def test_thinking_counts_against_the_budget(search, server):
    answer, billed = server.answer, []

    def with_thinking(request):
        usage = {"prompt_tokens": 500, "completion_tokens": 300, "total_tokens": 3800}
        billed.append(500 * 1e-6 + 3300 * 10e-6)
        return Raw(body=answer(request).body | {"usage": usage})

    server.answer = with_thinking
    with pytest.raises(BudgetReached):
        search(prices={"m": (1, 10)}, budget_usd=0.5, n_generation=30)
    assert adas.open_archive().journal.total.cost_usd == pytest.approx(sum(billed))
    assert 0.2 < sum(billed) <= 0.5


def test_a_server_that_is_busy_with_one_call(search, server):
    busy = threading.Lock()

    def one_at_a_time(request):
        if not busy.acquire(blocking=False):
            return error(503, "Server busy, please try again.")
        time.sleep(0.02)
        return busy.release()

    server.before = one_at_a_time
    assert_ended_well(search())


def test_the_meta_agent_keeps_its_briefing_on_a_server_that_drops_messages(search, server, caplog):
    answer, whole = server.answer, []

    def with_small_context(request):
        reply, tokens = answer(request), len(request.text) // 4
        if request.role == "meta":
            whole.append(tokens <= 4096)
            reply = reply if whole[-1] else completion("{}")
        usage = {"prompt_tokens": min(tokens, 4096), "completion_tokens": 20}
        return Raw(body=reply.body | {"usage": usage})

    server.answer = with_small_context
    seeds = [f"long{number}.py" for number in range(4)]
    for name in seeds:
        Path(name).write_text(asking(f"As {name} says, " + "add the numbers and check it. " * 120))
    run = search(strategy="classic", seeds=seeds)
    assert run.designs[-1].generation == 1
    assert (whole[0], whole[-1]) == (False, True)
    assert "drops part of a long prompt" in caplog.text


@pytest.mark.parametrize("role", ["model", "agent_model", "judge_model"])
def test_a_model_that_does_not_answer_stops_the_search_before_it_pays(search, server, role):
    with Server() as other:
        other.contact = lambda request: error(404, "No such model.", code="model_not_found")
        with pytest.raises(ServiceError, match=f"{other.url} refused a call to gone"):
            search(**{"agent_model": "m", "judge_model": "m", role: f"gone@{other.url}"})
    assert (server.requests, other.requests) == ([], [])
    assert_ended_well(search())  # and the mistake was not recorded


def test_a_design_chooses_a_model_for_each_step_and_the_meta_agent_knows_the_prices(search, server):
    Path("two.py").write_text(
        forward("""
        draft = LLMAgentBase(["answer"], "Drafter", model="unheard of")([taskInfo], "Draft.")
        return LLMAgentBase(["answer"], "Editor", model="big")([taskInfo, draft], "Edit.")[0]
        """)
    )
    with Server() as other:
        other.agent = server.agent
        prices = {"m": (0.125, 0.5), "big": (7, 21)}
        assert_ended_well(search(seeds=["two.py"], agent_model=f"m,big@{other.url}", prices=prices))
    assert {(r.model, "Edit." in r.last) for r in other.requests} == {("big", True)}
    assert not any("Edit." in request.last for request in server.of("agent"))
    assert all(word in server.of("meta")[0].system for word in ("big", "$7", "$21", "$0.125"))


def test_no_call_starts_after_a_write_to_the_journal_has_failed(search, server, tmp_path):
    one_at_a_time = threading.Lock()

    def take_the_journal_away(request):
        with one_at_a_time:
            if len(server.requests) >= 3:
                for path in tmp_path.glob("results/*.jsonl"):
                    path.rename(tmp_path / "kept")

    server.before = take_the_journal_away
    with pytest.raises(adas.AdasError, match=r"Can't (read|write) .*journal"):
        search(seeds=["self_consistency"], max_workers=2)
    assert len(server.requests) <= 3 + 1  # one more may have been in flight
