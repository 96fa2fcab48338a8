"""What hosted services and local servers are reported to do, replayed by the scripted server."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel, Field

from adas.errors import BudgetReached, CutOff, PromptTooLong, ServiceError, Unanswerable
from adas.evaluation.judge import Marks
from adas.settings.models import DEFAULT_MODEL
from simulation.server import Raw, Server, completion, error
from tests.machine import wait_for
from tests.models.asking import GOOD, HI, ask, complete, formats, gate_of


def with_usage(**usage):
    return Raw(body=completion(GOOD).body | {"usage": usage})


def ask_until_broke(client):
    with pytest.raises(BudgetReached):
        for step in range(1000):
            ask(client, step)


@pytest.mark.parametrize("max_tokens", [300, 16384])
def test_thinking_that_shows_only_in_the_total_is_counted(connect, server, max_tokens):
    reply = with_usage(prompt_tokens=500, completion_tokens=300, total_tokens=3800)
    server.agent = lambda request: reply
    client = connect(prices={"prod-1": (1, 10)}, budget_usd=0.5, max_tokens=max_tokens)
    ask_until_broke(client)
    billed = len(server.requests) * (500 * 1 + 3300 * 10) / 1e6
    assert 0.3 < billed == pytest.approx(client.budget.spent)
    assert billed <= 0.5


@pytest.mark.parametrize(
    "figure",
    [
        {"cost": 0.25},
        {"cost": {"total_cost": 0.25}},
        {"estimated_cost": 0.25},
        {"cost": 0.05, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.2}},
    ],
)
def test_the_services_own_cost_is_used(connect, server, figure):
    server.agent = lambda request: with_usage(prompt_tokens=10, completion_tokens=10, **figure)
    assert complete(connect(prices={"prod-1": (1, 1)})).cost_usd == 0.25


def test_the_services_own_cost_is_capped_though_no_price_is_known(connect, server):
    reply = with_usage(prompt_tokens=10, completion_tokens=3000, cost=3)
    server.agent = server.contact = lambda request: reply
    client = connect()
    client.first_contact()
    assert not client.budget.unpriced
    ask_until_broke(client)
    assert 12 <= client.budget.spent <= client.budget.cap == 20


def test_a_rough_price_lets_a_cap_hold_by_the_services_own_figures(connect, server):
    reply = with_usage(prompt_tokens=10, completion_tokens=5, cost=0.125)
    server.agent = server.contact = lambda request: reply
    client = connect(prices={"prod-1": (0, 0)}, budget_usd=1)
    client.first_contact()
    with ThreadPoolExecutor(20) as pool:
        for step in range(20):
            pool.submit(ask, client, step)
    assert (len(server.requests), client.budget.spent) == (7, 1)


@pytest.mark.parametrize("details", [{}, {"code": "cyber_policy"}])
def test_one_refused_request_is_told_apart_even_on_resume(connect, server, details):
    odd = [{"role": "user", "content": "An odd answer in JSON."}]
    server.before = lambda request: error(400, "no", **details) if "odd" in request.text else None
    for client in (connect(), connect()):
        with pytest.raises(Unanswerable, match="HTTP 400, no"):
            ask(client, messages=odd)
    ask(client, step=1)
    assert server.requests[-1].body == server.requests[0].body | {"messages": HI}


def test_a_refusal_of_everything_stops_the_run_after_plainer_requests(connect, server):
    server.before = server.contact = lambda request: error(400, "the reason")
    client = connect()
    with pytest.raises(ServiceError, match="the reason"):
        ask(client)
    assert formats(server)[:3] == ["json_schema", "json_object", None]
    assert any(
        request.body.keys() == {"model", "messages", "max_tokens"} for request in server.requests
    )
    with pytest.raises(ServiceError):
        client.raise_if_halted()


def test_a_gateways_inner_reason_is_shown(connect, server):
    inner = json.dumps({"error": {"message": "the region is closed"}})
    server.contact = lambda request: error(400, "Provider error", metadata={"raw": inner})
    with pytest.raises(ServiceError, match="Provider error: the region is closed"):
        connect().first_contact()


FEATURES = ["response_format", "temperature", "stream_options", "stream", "max_tokens"]


@pytest.mark.parametrize("refused", [*FEATURES, "temperature stream"])
@pytest.mark.parametrize("wording", ["Bad request.", "Unknown field: {}."])
def test_only_what_is_refused_is_given_up_and_it_is_remembered(connect, server, refused, wording):
    def picky(request):
        found = [name for name in refused.split() if name in request.body]
        return error(400, wording.format(found[0])) if found else None

    server.before, client = picky, connect()
    ask(client)
    sent = len(server.requests)
    assert (ask(client, step=1), len(server.requests)) == ("yes", sent + 1)
    if " " not in refused:
        lost = set(FEATURES) - server.requests[-1].body.keys()
        assert lost == {refused} | ({"stream_options"} if refused == "stream" else set())


def strict_only(request):
    def problem(schema):
        parts = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
        parts += [*schema.get("anyOf", []), *filter(None, [schema.get("items")])]
        is_open = schema.get("type") == "object" and (
            schema.get("additionalProperties") is not False
            or schema["required"] != list(schema["properties"])
        )
        is_bounded = schema.keys() & {"minimum", "maximum", "minLength", "maxLength"}
        is_untyped = not schema.keys() & {"type", "anyOf", "$ref"}
        return is_open or is_bounded or is_untyped or any(map(problem, parts))

    wanted = request.body.get("response_format")
    if wanted and (not wanted.get("json_schema", {}).get("strict") or problem(request.schema)):
        return error(400, "output_config.format: not supported")
    return None


def test_a_server_that_takes_only_strict_schemas_without_bounds(connect, server):
    class Files(BaseModel):
        files: dict[str, str]

    class Note(BaseModel):
        text: str = Field(max_length=50)

    server.before, client = strict_only, connect()
    server.agent = lambda r: None if r.schema else '{"files": {"a.py": "pass"}}'
    assert client.ask("agent", "s", 0, HI, Files, 0).files == {"a.py": "pass"}
    assert "files" in server.requests[-1].text
    client = connect()
    client.first_contact()
    client.ask("agent", "s", 1, HI, Files, 0)
    server.agent = lambda request: None
    server.requests.clear()
    client.ask("judge", "s", 2, HI, Marks, 0)
    ask(client, step=3, role="meta")
    assert formats(server) == ["json_schema"] * 2
    client.ask("agent", "s", 4, HI, Note, 0)
    assert server.requests[-1].fields == ["text"]


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
@pytest.mark.parametrize("streams", [True, False])
def test_the_json_may_come_as_thinking(connect, server, field, streams):
    reply = completion("")
    reply.body["choices"][0]["message"][field] = GOOD
    server.agent, server.streams = lambda request: reply, streams
    assert (ask(connect()), len(server.requests)) == ("yes", 1)


QUOTE = "temperature=0.2, max_tokens, response_format, context length, insufficient_quota"


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Bad JSON.", code="json_validate_failed", failed_generation=QUOTE),
        error(400, "Upstream: " + json.dumps({"message": "Bad JSON", "failed_generation": QUOTE})),
        error(400, "Bad output.", output=QUOTE),
        error(400, "Could not parse: LLMAgentBase(temperature=0.2"),
    ],
)
def test_a_refusal_that_quotes_the_model_changes_nothing(connect, server, refusal):
    client = connect()
    client.first_contact()
    server.first(refusal)
    assert [ask(client, step) for step in range(2)] == ["yes"] * 2
    assert server.requests[-1].body == server.requests[0].body
    assert all("temperature" in request.body for request in server.requests)


@pytest.mark.parametrize(
    "wording",
    [
        "max_tokens={} cannot be greater than max_model_len=1024",
        "`max_tokens` must be at most 1024, which is less than the `context_window`",
        "The reply length {} is out of range",
        "Invalid request.",
    ],
)
def test_a_cap_over_the_servers_limit_is_lowered_for_good(connect, server, wording):
    server.before = lambda r: error(400, wording.format(r.cap)) if r.cap > 1024 else None
    client = connect()
    client.first_contact()
    ask(client)
    server.requests.clear()
    ask(client, step=1)
    assert [(r.cap, r.fields) for r in server.requests] == [(1024, ["answer"])]


def test_a_limit_that_the_server_states_is_used_in_full(connect, server):
    refusal = error(400, "max_tokens must be at most 4000", code=400)
    server.before = lambda request: refusal if request.cap > 4000 else None
    ask(connect())
    assert [request.cap for request in server.requests] == [4096, 4000]


def test_a_context_limit_that_counts_the_cap_without_saying_so(connect, server):
    server.before = lambda r: error(400, "Over the context window.") if r.cap > 1024 else None
    assert ask(connect()) == "yes"


def test_a_budget_for_thinking_gets_the_full_cap(connect, server):
    refusal = error(400, "max_tokens must be greater than thinking.budget_tokens")
    server.before = server.contact = lambda r: refusal if r.cap <= 8000 else None
    client = connect()
    client.first_contact()
    assert (ask(client), len(server.requests)) == ("yes", 1)


CUT_OFF = error(400, "Could not finish: max_tokens or the model output limit was reached.")


@pytest.mark.parametrize(
    "cut",
    [CUT_OFF, error(400, "The output was truncated."), error(422, "Max output tokens were hit.")],
)
def test_a_cut_off_that_is_reported_as_an_error(connect, server, cut):
    server.before = lambda request: cut
    with pytest.raises(CutOff):
        ask(connect())
    assert min(request.cap for request in server.requests) == 4096


@pytest.mark.parametrize("cut", [CUT_OFF, completion('{"ans', "length", usage=(10, 4096))])
def test_a_cap_is_raised_after_a_cut_off_and_stays_raised_for_that_job(connect, server, cut):
    long = completion(GOOD, usage=(10, 9000))
    server.agent, client = lambda request: cut if request.cap < 9000 else long, connect()
    assert not complete(client).cut_off
    complete(client, step=1)
    assert [request.cap for request in server.requests] == [4096, 16384, 16384]
    assert client.journal.total.output_tokens == 4096 + 2 * 9000
    ask(client, step=2, role="judge")
    assert server.requests[3].cap == 2048


def test_a_resume_does_not_buy_a_cut_off_reply_again(connect, server):
    server.first(completion("{", "length"), error(401, "revoked"))
    with pytest.raises(ServiceError):
        ask(connect())
    assert ask(connect()) == "yes"
    assert [request.cap for request in server.requests] == [4096, 16384, 16384]


def test_a_402_with_a_time_to_wait_is_waited_out(connect, server):
    server.first(error(402, "in flight", {"Retry-After": "0"}))
    client = connect()
    assert ask(client) == "yes"
    assert gate_of(client).limit < 2


def test_a_rate_limit_tightens_the_caps_of_that_model_alone(connect, server, caplog):
    client = connect(agent_model="limited,free")
    server.first(error(429, "Limit 30000 tokens per min"))
    for step in range(5):
        for name in ("limited", "free"):
            complete(client, step, model=name, slot=f"{name}{step}")
    assert [(r.model, r.cap) for r in server.requests[-2:]] == [("limited", 256), ("free", 4096)]
    assert (gate_of(client, "limited").limit < 4, gate_of(client, "free").limit) == (True, 48)
    assert "limited is limiting its rate (HTTP 429, Limit 30000 tokens per min)" in caplog.text


def test_a_tight_cap_is_not_kept_for_a_second_try(connect, server):
    client = connect()
    server.first(error(429, "slow down"))
    for step in range(3):
        ask(client, step)
    bad = error(400, "Bad JSON.", code="json_validate_failed")
    server.before = lambda request: bad if request.cap < 1000 else None
    assert ask(client, step=3) == "yes"
    assert [request.cap for request in server.requests[-2:]] == [256, 4096]


@pytest.mark.parametrize(
    "wording",
    [
        "System role not supported",
        "Developer instruction is not enabled for this model",
        "'messages[0].role' does not support 'system' with this model",
    ],
)
def test_a_model_without_a_system_role(connect, server, wording):
    server.before = lambda r: error(400, wording) if r.messages[0]["role"] == "system" else None
    client, messages = connect(), [{"role": "system", "content": "Be brief."}, *HI]
    assert [ask(client, step, messages=messages) for step in range(2)] == ["yes"] * 2
    merged = [{"role": "user", "content": f"Be brief.\n\n{HI[0]['content']}"}]
    assert [request.messages for request in server.requests] == [messages, merged, merged]


def test_a_system_role_that_is_refused_in_other_words(connect, server):
    refusal = error(400, "Conversation roles must alternate user/assistant/user/assistant/...")
    server.before = lambda request: refusal if request.messages[0]["role"] == "system" else None
    client, messages = connect(), [{"role": "system", "content": "Be brief."}, *HI]
    assert ask(client, messages=messages) == "yes"
    server.requests.clear()
    assert ask(client, step=1, messages=messages) == "yes"
    (request,) = server.requests
    assert request.schema and {"temperature", "stream"} <= request.body.keys()


def test_a_server_that_answers_one_call_at_a_time(connect, server):
    """Whoever finds it busy times out, and that alone never uses up the patience."""
    busy, pause = threading.Lock(), threading.Event()

    def queueing(request):
        if not busy.acquire(blocking=False):
            pause.wait(30)
            return Raw(drop=True)
        wait_for(lambda: len(server.requests) > 1)  # someone must find it busy
        pause.wait(0.05)
        return busy.release()

    server.before, client = queueing, connect(call_timeout=1, patience=0.5, max_workers=12)
    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(lambda step: ask(client, step), range(12)))
    pause.set()
    assert answers == ["yes"] * 12
    assert gate_of(client).limit < 12


@pytest.mark.parametrize("failure", [Raw(504), Raw(drop=True)])
def test_a_proxys_time_limit_lowers_the_calls_in_flight(connect, server, monkeypatch, failure):
    monkeypatch.setattr("adas.models.http.LONG_SILENCE_SECONDS", 0)
    server.first(failure)
    ask(client := connect(max_workers=2))
    assert gate_of(client).limit < 2
    for step in range(1, 33):
        ask(client, step)
    assert gate_of(client).limit == 2


def test_a_silent_server_gets_one_try_at_first_contact(connect, server, monkeypatch):
    monkeypatch.setattr("adas.models.retry.FIRST_CONTACT_SECONDS", 0.1)
    server.contact = lambda request: Raw(trickle=True)
    with pytest.raises(ServiceError, match=f"no reply from {server.url}"):
        connect(call_timeout=0.2).first_contact()
    assert len(wait_for(lambda: server.contacts)) == 1  # the client may give up before it is read


def test_a_later_resume_makes_contact_again(connect, server, monkeypatch):
    connect().first_contact()
    monkeypatch.setattr("adas.models.caller.CONTACT_HOLDS_SECONDS", 0)
    server.contact = lambda request: error(401, "revoked")
    with pytest.raises(ServiceError, match="revoked"):
        connect().first_contact()


def test_a_server_that_never_answers_is_given_up(connect, server):
    server.before = lambda request: Raw(trickle=True)
    with pytest.raises(ServiceError, match="--call_timeout"):
        ask(connect(call_timeout=0.1, patience=0))


def talk(*tokens):
    roles = ["system", "user", "assistant", "user"]
    return [{"role": r, "content": "abc " * n} for r, n in zip(roles, tokens, strict=False)]


def small_context(request):
    sizes = [len(message["content"]) // 4 for message in request.messages]
    while sum(sizes) > 4096 and len(sizes) > 2:
        del sizes[1]
    return completion(GOOD, usage=(min(sum(sizes), 4096), 5))


@pytest.mark.parametrize(
    "tokens", [(1500, 6000), (1500, 2700), (1500, 2000, 600, 100), (5, 6000, 1, 5)]
)
def test_a_server_that_drops_part_of_a_prompt_in_silence(connect, server, caplog, tokens):
    server.agent, client = small_context, connect()
    assert ask(client, messages=talk(1500, 2500)) == "yes"
    with pytest.raises(PromptTooLong, match="cut it"):
        ask(client, messages=talk(*tokens))
    assert "longer context" in caplog.text
    with pytest.raises(PromptTooLong):  # the reply to half a prompt is never replayed
        ask(connect() if len(tokens) == 2 else client, messages=talk(*tokens))


@pytest.mark.parametrize("counted", [0, 100, 2000])
def test_a_made_up_count_is_not_taken_for_a_cut(connect, server, counted):
    server.agent, client = lambda request: completion(GOOD, usage=(counted, 5)), connect()
    assert ask(client, messages=talk(1500, 6000)) == ask(client, messages=talk(1500, 6000, 400, 9))


@pytest.mark.parametrize("counted", [100, 4096])
def test_one_figure_for_every_prompt_is_not_taken_for_a_cut(connect, server, counted):
    server.agent = server.contact = lambda request: completion(GOOD, usage=(counted, 5))
    client = connect()
    client.first_contact()
    assert ask(client, messages=talk(70, 6000, 10, 10)) == "yes"


def test_replies_are_streamed_and_a_server_may_ignore_that(connect, server):
    server.agent, client = lambda request: completion(GOOD, usage=(7, 3)), connect()
    for step, server.streams in enumerate([True, False]):
        call = complete(client, step)
        assert (call.text, call.input_tokens, call.output_tokens) == (GOOD, 7, 3)
    assert all(request.body["stream"] for request in server.requests)


PIECE = "data: " + json.dumps({"choices": [{"delta": {"content": GOOD}}]}) + "\n\n"


@pytest.mark.parametrize("rest", ["", 'data: {"error": {"message": "lost"}}\n\ndata: [DONE]\n'])
def test_a_stream_that_breaks_off_is_billed_and_never_used(connect, server, rest):
    server.first(Raw(body=PIECE + rest))
    client = connect()
    assert (ask(client), len(server.requests), client.journal.total.calls) == ("yes", 2, 2)


def test_a_server_whose_streams_are_empty_is_asked_without(connect, server):
    server.before = lambda r: Raw(body="data: [DONE]\n\n") if "stream" in r.body else None
    client = connect()
    assert [ask(client), ask(client, step=1), len(server.requests)] == ["yes", "yes", 5]


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_an_address_keeps_its_query(connect, server, ending):
    ask(connect(base_url=f"{server.url}{ending}?api-version=2026-01-01"))
    assert server.requests[0].path == "/v1/chat/completions?api-version=2026-01-01"


@pytest.mark.parametrize("page", [Raw(404, "404 page not found"), Raw(200, "<html>Hi</html>")])
def test_an_address_without_v1_gets_a_hint(connect, server, page):
    server.contact = lambda request: page
    with pytest.raises(ServiceError, match=f"try {server.url}"):
        connect(base_url=server.url.removesuffix("/v1"), patience=0).first_contact()


def test_a_redirect_is_followed_only_on_the_same_server(connect, server):
    server.first(Raw(307, headers={"Location": "/v2/chat/completions"}))
    assert (ask(connect()), server.requests[1].path) == ("yes", "/v2/chat/completions")
    with Server() as other:
        server.first(Raw(307, headers={"Location": f"{other.url}/chat/completions"}))
        with pytest.raises(ServiceError, match="redirects"):
            ask(connect(), step=1)
        assert not other.requests


def test_a_proxy_in_the_environment_is_used(connect, server, monkeypatch):
    with Server() as proxy:
        proxy.agent = server.agent
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        ask(connect())
    assert (proxy.requests[0].path, server.requests) == (f"{server.url}/chat/completions", [])


def test_first_contact_is_one_small_call_for_each_model_once_in_a_run(connect, server):
    server.contact = lambda request: completion("", "length", usage=(20, 32))  # it only thought
    for _ in range(2):
        client = connect(
            agent_model="a,prod-1", prices={"a": (0, 1e6), "prod-1": (0, 0)}, budget_usd=99
        )
        client.first_contact()
    assert [(r.model, r.cap) for r in server.contacts] == [("prod-1", 32), ("a", 32)]
    assert client.budget.spent == 32


@pytest.mark.parametrize(
    "refusal",
    [
        error(404, "The model `gpt-4o` does not exist", code="model_not_found"),
        error(400, "The model `gpt-4o` has been decommissioned"),
    ],
)
def test_a_retired_name_gets_suggestions(connect, server, refusal):
    server.contact, server.offered = lambda request: refusal, ["gpt-4o", "newer"]
    with pytest.raises(ServiceError, match=f"retired.*offers newer.*{DEFAULT_MODEL}.*--model"):
        connect(model="gpt-4o").first_contact()
    assert len(server.contacts) == 1


def refusing(server, is_refused, refusal):
    server.before = server.contact = lambda request: refusal if is_refused(request) else None


PARTS = {
    "schema": lambda request: request.schema,
    "stream": lambda request: request.body.get("stream"),
    "cap": lambda request: request.cap > 1024,
}


@pytest.mark.parametrize(
    ("part", "refusal"),
    [
        ("schema", error(500, "Internal Server Error")),
        ("schema", error(502, "Provider returned error")),
        ("schema", Raw(body={"error": {"message": "structured outputs are unavailable"}})),
        ("schema", error(404, "No endpoints found that can handle the requested parameters.")),
        ("schema", error(403, "Structured outputs are not part of your plan")),
        ("schema", error(400, "Invalid model output format")),
        ("schema", completion("")),
        ("stream", error(501, "Not implemented")),
        ("stream", error(403, "Your organization must be verified to stream this model")),
        ("stream", error(405, "Streaming is not allowed")),
        ("stream", Raw(drop=True)),
        ("cap", error(500, "max_tokens must be at most 1024")),
        ("cap", error(400, "max_tokens limit reached: at most 1024 are allowed")),
        ("cap", error(400, "Invalid model parameter: max_tokens must be <= 1024")),
    ],
)
def test_a_plainer_request_is_tried_whatever_the_status(connect, server, part, refusal):
    refusing(server, PARTS[part], refusal)
    client = connect(patience=0.3)
    client.first_contact()
    assert ask(client) == "yes"
    server.requests.clear()
    assert ask(client, 1) == "yes"
    (request,) = server.requests
    assert request.schema or part == "schema"
    assert request.body.get("stream") or part == "stream"


def test_a_passing_run_of_failures_costs_no_feature(connect, server):
    server.first(*[error(500, "Internal Server Error")] * 8)
    assert ask(connect()) == "yes"
    assert all(request.body == server.requests[0].body for request in server.requests)


@pytest.mark.parametrize("quoted", ["invalid api key", "insufficient_quota", "max_tokens too high"])
def test_a_message_that_quotes_the_reply_is_not_read_as_the_servers(connect, server, quoted):
    server.first(error(400, f"""The output is not valid: '{{"answer": "{quoted}'"""))
    client = connect()
    assert [ask(client), ask(client, 1)] == ["yes", "yes"]
    assert {request.cap for request in server.requests} == {4096}


@pytest.mark.parametrize(
    "cut",
    [
        error(400, "Unable to complete the response within max_tokens."),
        error(400, "Generation stopped: token limit exceeded"),
        error(400, "The model needed more room"),
        error(400, "Failed to generate JSON", code="json_validate_failed"),
        completion('{"ans', "model_length"),
        completion("", None, usage=(10, 4096)),
    ],
)
def test_a_cut_off_in_any_form_gets_a_higher_cap(connect, server, cut):
    server.before = lambda request: cut if request.cap < 8000 else None
    assert ask(connect()) == "yes"


@pytest.mark.parametrize(
    "limit",
    [
        error(429, "Too many tokens, please wait before trying again."),
        error(403, "Rate limit exceeded", {"Retry-After": "0"}),
        Raw(body={"error": {"code": 402, "message": "Later"}}, headers={"Retry-After": "0"}),
    ],
)
def test_a_rate_limit_in_other_forms_is_waited_out(connect, server, limit):
    server.first(*[limit] * 7)
    assert ask(connect()) == "yes"


def test_a_403_for_one_prompt_is_not_taken_for_a_bad_key(connect, server):
    client = connect()
    client.first_contact()
    server.before = lambda request: Raw(403, "<html>Blocked by the firewall</html>")
    with pytest.raises(Unanswerable, match="firewall"):
        ask(client)
    server.contact = server.before
    with pytest.raises(ServiceError, match="even a small request"):
        ask(client, 1)


@pytest.mark.parametrize(
    "usage",
    [
        {"input_tokens": 500, "output_tokens": 3300},
        {"prompt_tokens": 500, "completion_tokens": 300, "reasoning_tokens": 3000},
        {
            "prompt_tokens": 500,
            "completion_tokens": 300,
            "completion_tokens_details": {"reasoning_tokens": 3000},
        },
    ],
)
def test_usage_in_other_forms_is_counted(connect, server, usage):
    server.agent = lambda request: with_usage(**usage)
    call = complete(connect())
    assert (call.input_tokens, call.output_tokens) == (500, 3300)


def test_usage_and_thinking_in_other_places_of_a_stream(connect, server):
    usage = {"prompt_tokens": 7, "completion_tokens": 900}
    choice = {"delta": {"thinking": GOOD}, "finish_reason": "stop", "usage": usage}
    server.agent = lambda request: Raw(body=f"data: {json.dumps({'choices': [choice]})}\n\n")
    call = complete(connect())
    assert (call.text, call.output_tokens) == (GOOD, 900)
