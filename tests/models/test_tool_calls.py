"""Callers see one form of tool call, whatever the server offers."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adas.models.completion import read_completion
from adas.models.failures import Refusal, TransientError
from adas.models.streams import read_body
from simulation.replies import as_events
from simulation.server import error, tool_call, tool_calls
from tests.models.asking import GOOD, HI, complete

LINE = {"type": "object", "properties": {"line": {"type": "string"}}, "required": ["line"]}
TOOLS = [{"type": "function", "function": {"name": "run", "parameters": LINE}}]
ACTION = json.dumps({"action": {"tool": "run", "arguments": {"line": "ls"}}})
FINISH = json.dumps({"action": {"tool": "final_reply", "arguments": {"answer": "yes"}}})


def after(call):
    (made,) = call.tool_calls
    function = {"name": made["name"], "arguments": made["arguments"]}
    calls = [{"id": made["id"], "type": "function", "function": function}]
    return [
        *HI,
        {"role": "assistant", "content": call.text, "tool_calls": calls},
        {"role": "tool", "tool_call_id": made["id"], "content": "a.py"},
    ]


@pytest.mark.parametrize("streams", [True, False])
def test_native_calls_are_read_and_replayed(connect, server, streams):
    server.streams = streams
    server.first(tool_calls(("run", {"line": "ls"}), ("run", "{broken"), text="Looking."))
    call = complete(connect(), tools=TOOLS)
    assert call.tool_calls == [
        {"id": "call_0", "name": "run", "arguments": '{"line": "ls"}'},
        {"id": "call_1", "name": "run", "arguments": "{broken"},
    ]
    assert (call.text, complete(connect(), tools=TOOLS)) == ("Looking.", call)
    assert [(r.tools, r.schema) for r in server.requests] == [(["run"], {})]


def test_the_last_turn_shows_the_tools_and_enforces_the_fields(connect, server):
    complete(connect(), tools=TOOLS, must_answer=True)
    (sent,) = server.requests
    assert (sent.tools, sent.body["tool_choice"], sent.fields) == (["run"], "none", ["answer"])


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "this model does not support tools"),
        error(500, "tools param requires a flag"),
        error(404, "No endpoints found that support tool use"),
        error(400, "Bad request."),
    ],
)
def test_a_server_without_tools_gets_json(connect, server, refusal):
    server.before = lambda request: refusal if request.tools or request.results else None
    server.agent = lambda request: FINISH if "a.py" in request.last else ACTION
    client = connect()
    call = complete(client, tools=TOOLS)
    assert [(c["name"], c["arguments"]) for c in call.tool_calls] == [("run", '{"line": "ls"}')]
    last = complete(client, step=1, messages=after(call), tools=TOOLS)
    assert (last.text, last.tool_calls) == (GOOD, [])
    _, first, second = server.requests
    assert second.messages[:2] == [first.messages[0], {"role": "assistant", "content": ACTION}]
    assert first.body["response_format"]["json_schema"]["strict"]


def test_a_server_that_ignores_tools_gets_json_from_the_second_try(connect, server):
    server.agent, client = lambda r: "I have no tools." if r.tools else ACTION, connect()
    assert not complete(client, tools=TOOLS).tool_calls
    assert complete(client, attempt=1, tools=TOOLS).tool_calls
    assert complete(client, step=1, tools=TOOLS).tool_calls


def test_one_poor_reply_does_not_end_native_calls(connect, server):
    server.agent, client = lambda request: tool_call("run", line="ls"), connect()
    for step, attempt in [(0, 0), (1, 1), (2, 0)]:
        complete(client, step, attempt, tools=TOOLS)
    assert all(request.tools for request in server.requests)


@given(st.text(), st.lists(st.text(min_size=1), max_size=3), st.integers(1, 99), st.booleans())
def test_a_stream_reads_as_the_whole_reply_however_it_is_split(text, arguments, size, crlf):
    reply = tool_calls(*[("run", a) for a in arguments], text=text).body
    events = ": keep-alive\n\n" + as_events(reply, with_usage=True)
    data = events.replace("\n", "\r\n" if crlf else "\n").encode()
    chunks = [data[start : start + size] for start in range(0, len(data), size)]
    assert read_completion(read_body(chunks)) == read_completion(reply)


NAMES = "choices delta message content tool_calls function name arguments usage cost error "
NAMES += "prompt_tokens completion_tokens total_tokens finish_reason metadata raw index id"
ANY_JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(NAMES.split()), inner, max_size=4)
    ),
    max_leaves=8,
)


@given(ANY_JSON)
def test_no_reply_crashes_a_reader(value):
    assert str(Refusal(400, json.dumps(value))).startswith("HTTP 400")
    wrapped = {"choices": [{"delta": value, "message": value}], "usage": value}
    for body in (value, wrapped):
        for start in ("", "data: "):
            try:
                reply = read_completion(read_body([(start + json.dumps(body)).encode()]))
            except TransientError:
                continue
            assert isinstance(reply.text, str)
            assert (reply.output_tokens or 0) >= 0
