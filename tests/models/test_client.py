"""The client against a loopback server that misbehaves as real ones do."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from adas.errors import (
    AdasError,
    BudgetReached,
    CutOff,
    InputError,
    PromptTooLong,
    ServiceError,
    Unanswerable,
)
from adas.models.client import Client
from adas.models.failures import TransientError
from adas.models.model import Model, Price
from adas.models.prices import list_price
from adas.records.calls import Call
from adas.settings.models import DEFAULT_MODEL, OPENAI_URL
from adas.store.journal import Journal
from simulation.server import Raw, completion, error
from tests.conftest import KEY
from tests.machine import wait_for
from tests.models.asking import GOOD, ask, complete, formats, gate_of


def hurry_the_first_call(client):
    """The later ones keep their time, which a busy machine may need."""
    model, limits = client.model("agent"), [0.5]
    post = model.post
    vars(model)["post"] = lambda body, timeout: post(body, limits.pop() if limits else timeout)


@pytest.mark.parametrize(
    "failures",
    [
        [error(429, "slow down", {"Retry-After": "0.3"})],
        [error(429, "slow down", {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"})],
        [error(500, "oops")] * 5,
        [Raw(drop=True)],
        [Raw(trickle=True)],
        [Raw(502, "<html>Bad gateway</html>")],
        [Raw(503, ["a", "list"])],
        [Raw(408)],
        [Raw(body="not JSON")],
        [Raw(body="[" * 100_000)],
        [Raw(body=[1])],
        [Raw(body={"choices": []})],
        [Raw(body={"error": {"message": "upstream failed"}})],
        [completion(None)],
        [completion('{"answer": "y', "error")],
        [error(500, "Context size has been exceeded.")],
        [completion("x" * 5_000_000)],
    ],
    ids=lambda failures: repr(failures[0])[:50],
)
def test_a_passing_failure_is_waited_out_and_mentioned(connect, server, caplog, failures):
    server.first(*failures)
    client = connect(call_timeout=60)
    if failures[0].trickle:
        hurry_the_first_call(client)
    assert ask(client) == "yes"
    assert len(server.requests) == len(failures) + 1
    assert "Waiting" in caplog.text


def test_retry_after_is_never_shortened(connect, server, monkeypatch):
    client, waits = connect(), []
    monkeypatch.setattr(client._halt, "sleep", waits.append)
    server.first(error(429, "slow down", {"Retry-After": "20"}))
    ask(client)
    assert 20 <= waits[0] < 21


def test_patience_runs_out_and_every_call_stops(connect, server):
    server.before = lambda request: error(500, "down for repairs")
    client = connect(patience=0.5)
    with pytest.raises(ServiceError, match=r"down for repairs.*--patience"):
        ask(client)
    sent = len(server.requests)
    with pytest.raises(ServiceError):
        ask(client, step=1)
    assert len(server.requests) == sent


def test_a_server_that_is_not_there_is_named(connect):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        url = f"http://127.0.0.1:{ours.getsockname()[1]}/v1"
        with pytest.raises(ServiceError, match=url):
            ask(connect(base_url=url, patience=0))


@pytest.mark.parametrize(
    "refusal",
    [
        error(401, f"the reason, {KEY}"),
        error(402, "the reason"),
        error(403, "the reason"),
        error(404, "the reason", code="model_not_found"),
        error(400, "API key not valid: the reason"),
        error(429, "the reason", type="insufficient_quota", code="credit_balance_exhausted"),
        Raw(401, "<p>the reason</p>"),
        Raw(200, {"error": {"message": "the reason", "code": 402}}),
    ],
)
def test_a_lasting_refusal_stops_at_once_with_its_reason(connect, server, refusal):
    server.before = lambda request: refusal
    with pytest.raises(ServiceError, match="the reason") as caught:
        ask(connect())
    assert KEY not in str(caught.value)
    assert len(server.requests) == 1


def test_it_adapts_to_a_reasoning_model_and_remembers(connect, server, caplog):
    def picky(request):
        for name in ("max_tokens", "temperature"):
            if name in request.body:
                return error(400, "Unsupported parameter.", param=name)
        return None

    server.before, client = picky, connect()
    assert [ask(client, step) for step in range(2)] == ["yes"] * 2
    assert len(server.requests) == 4
    assert server.requests[-1].body["max_completion_tokens"] == 4096
    assert caplog.text.count("temperature") == 1


def test_it_lowers_a_token_cap_that_is_too_large(connect, server):
    refusal = error(400, "max_tokens is too large: this model supports at most 1024")
    server.before = lambda request: refusal if request.cap > 1024 else None
    assert ask(connect()) == "yes"
    assert server.requests[-1].cap == 1024


@pytest.mark.parametrize("status", [400, 500])
def test_it_steps_down_the_response_format(connect, server, status):
    refusal = error(status, "response_format is unavailable")
    server.before = lambda request: refusal if "response_format" in request.body else None
    client = connect()
    assert [ask(client, step) for step in range(2)] == ["yes"] * 2
    assert formats(server) == ["json_schema", "json_object", None, None]


def test_a_server_that_needs_a_strict_schema_gets_strings(connect, server):
    server.first(error(400, "response_format.json_schema.strict: Input should be True"))
    shape = {"type": "object", "properties": {"any": {}, "n": {"type": "integer"}}}
    complete(connect(), shape=shape)
    schema = server.requests[-1].schema
    assert [part["type"] for part in schema["properties"].values()] == ["string", "integer"]
    assert (schema["required"], schema["additionalProperties"]) == (["any", "n"], False)


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "too long", code="context_length_exceeded"),
        error(400, "too long", type="exceed_context_size_error"),
        error(400, "This model's maximum context length is 8192 tokens"),
        error(429, "Request too large for prod-1 on tokens per min"),
        Raw(413),
    ],
)
def test_a_long_prompt_is_told_apart_and_stops_nothing_else(connect, server, refusal):
    server.before, client = lambda request: refusal, connect()
    with pytest.raises(PromptTooLong):
        ask(client)
    server.before = lambda request: None
    assert ask(client) == "yes"
    assert server.requests[-1].cap == server.requests[0].cap


def test_a_context_limit_that_counts_the_cap_gets_a_smaller_one(connect, server):
    def counting(request):
        cap = request.body["max_tokens"]
        message = f"maximum context length is 3000 tokens; you asked {cap} in the completion"
        return error(400, message) if cap > 3000 else None

    server.before = counting
    assert ask(connect()) == "yes"


@pytest.mark.parametrize(
    "bad", ['{"answer": "cut o', '{"other": 1}', '{"answer": null}', "Sorry.", '{"answer": NaN}']
)
def test_an_unusable_reply_is_asked_for_again(connect, server, bad):
    server.first(bad, bad, bad)
    assert ask(connect()) == "yes"
    assert ["could not be used" in r.last for r in server.requests] == [False, False, False, True]


def test_content_may_be_a_list_of_parts_and_usage_may_be_missing(connect, server):
    message = {"content": [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": GOOD}]}
    server.first(Raw(body={"choices": [{"message": message}]}))
    client = connect(prices={"prod-1": (1, 1)})
    assert ask(client) == "yes"
    assert client.journal.total.cost_usd > 0


def test_thinking_that_uses_the_whole_cap_is_cut_off_and_billed(connect, server):
    server.before = lambda request: completion("", "length", usage=(10, 1000))
    client = connect(prices={"prod-1": (0, 1000)})
    with pytest.raises(CutOff, match="--max_tokens"):
        ask(client)
    assert client.journal.total.cost_usd == len(server.requests)
    assert [request.cap for request in server.requests] == [4096, 16384, 16384, 16384]


def test_a_prompt_that_leaves_no_room_for_the_reply_is_too_long(connect, server, caplog):
    server.before = lambda request: completion("{", "length", usage=(2047, 1))
    with pytest.raises(PromptTooLong, match="too little of its context"):
        ask(connect())
    assert "--max_tokens" not in caplog.text


def test_a_filtered_prompt_fails_alone(connect, server):
    server.before = lambda request: error(400, "flagged", code="content_filter")
    client = connect()
    with pytest.raises(Unanswerable, match="flagged"):
        ask(client)
    assert len(server.requests) == 1
    server.before = lambda request: None
    assert ask(client, step=1) == "yes"


def test_a_call_is_paid_for_once_and_samples_stay_apart(connect, server):
    server.first(completion(None))
    server.agent = lambda request: json.dumps({"answer": str(len(server.requests))})
    first = [ask(connect(), step) for step in range(3)]
    assert first == ["2", "3", "4"] == [ask(connect(), step) for step in range(3)]
    assert len(connect().journal.all(Call, "s")) == len(server.requests) == 4


def test_calls_in_flight_back_off_under_429s_and_recover(connect, server):
    client, limits = connect(max_workers=16), []

    def has_backed_off():
        limits.append(gate_of(client).limit)
        return min(limits) <= 4

    def crowded(request):
        """The first three keep their places, so that the rest meet a crowd on any machine."""
        if server.in_flight > 3:
            return error(429, "slow down")
        wait_for(has_backed_off)
        return None

    server.latency, server.before = 0.02, crowded
    with ThreadPoolExecutor(32) as pool:
        assert set(pool.map(lambda step: ask(client, step), range(60))) == {"yes"}
        assert min(limits) <= 4
        server.before = lambda request: None
        list(pool.map(lambda step: ask(client, step), range(60, 160)))
    assert gate_of(client).limit == 16
    assert server.most_in_flight <= 16


def test_calls_in_flight_never_overshoot_the_budget(connect, server):
    server.latency, server.agent = 0.02, lambda request: completion(GOOD, usage=(0, 50))
    options = {"prices": {"prod-1": (0, 10_000)}, "max_tokens": 100}  # reserves $1, costs $0.50
    client = connect(budget_usd=10, **options)
    with ThreadPoolExecutor(40) as pool:
        futures = [pool.submit(ask, client, step) for step in range(40)]
    assert {type(future.exception()) for future in futures} == {type(None), BudgetReached}
    assert client.journal.total.cost_usd == 9.5  # so it waited for each reservation to settle
    with pytest.raises(BudgetReached, match="--budget_usd"):
        ask(connect(budget_usd=10, **options), step=99)
    assert ask(connect(budget_usd=11, **options), step=99) == "yes"


def test_a_call_in_flight_is_kept_when_another_stops_the_run(connect, server):
    client, arrived, stopped = connect(), threading.Event(), threading.Event()
    server.agent = lambda request: (arrived.set(), stopped.wait(20), GOOD)[-1]
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(ask, client)
        arrived.wait(20)
        server.first(error(401, "revoked"))
        with pytest.raises(ServiceError):
            ask(client, step=1)
        stopped.set()
    assert (slow.result(), client.journal.total.calls) == ("yes", 1)


def test_an_unknown_price_is_never_zero_and_refuses_a_cap(connect):
    client = connect()
    ask(client)
    assert client.journal.total.cost_usd is None
    with pytest.raises(InputError, match="--prices prod-1=IN,OUT"):
        connect(budget_usd=5)


def test_calls_made_before_a_price_was_given_count_against_a_cap(connect, server):
    server.agent = lambda request: completion(GOOD, usage=(0, 1_000_000))
    ask(connect())
    with pytest.raises(BudgetReached):
        ask(connect(prices={"prod-1": (0, 5)}, budget_usd=5), step=1)


def test_prices_go_by_address(connect):
    assert list_price("gpt-4o", OPENAI_URL).of(2_000_000, 1_000_000, 1_000_000) == 2.5 + 1.25 + 10
    assert list_price(DEFAULT_MODEL, OPENAI_URL).output > 0
    assert list_price("gpt-4o", "https://eu.api.openai.com/v1") == list_price("gpt-4o", OPENAI_URL)
    assert list_price("gpt-4o", "https://models.example/v1") is None
    assert connect(model="gpt-4o").model("meta").price is None
    assert connect(model="gpt-4o", prices={"gpt-4o": (1, 2)}).model("meta").price.output == 2


def test_no_call_starts_once_a_reply_could_not_be_kept(connect, server):
    client = connect()
    client.journal.path.mkdir()  # so that every write fails
    for step in range(3):
        with pytest.raises(AdasError, match="write"):
            ask(client, step)
    assert len(server.requests) == 1


def test_any_function_can_be_a_model(tmp_path):
    replies = [TransientError("not yet"), completion(GOOD, usage=(0, 1000)).body]

    def post(body, timeout):
        if isinstance(reply := replies.pop(0), Exception):
            raise reply
        return reply

    models = {"agent": [Model("mine", post, Price(0, 1000, 0), max_tokens=1000)]}
    client = Client(Journal(tmp_path / "j.jsonl"), models, budget_usd=1.5)
    assert [ask(client), ask(client), client.budget.spent] == ["yes", "yes", 1]
    with pytest.raises(BudgetReached):
        ask(client, step=1)
