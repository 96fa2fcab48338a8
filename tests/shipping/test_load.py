"""adas.load, and what it shares with an export."""

import gc
import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import adas
from simulation.server import error, tool_call
from tests.designs import forward
from tests.machine import descendants, send
from tests.shipping.test_export import echo, sent

QA = {"model": "m", "domain": "qa"}


def test_many_threads_share_one_function_and_nothing_is_replayed_or_kept(server, tmp_path):
    together = threading.Barrier(4, timeout=60)
    server.agent = lambda request: (together.wait(), echo(request))[1]
    with adas.load("cot", prices={"m": (1, 1)}, **QA) as answer:
        for _ in range(2):  # the first threads have ended, and the sandbox must outlive them
            with ThreadPoolExecutor(4) as pool:
                assert list(pool.map(answer, "aabc")) == [*"aabc"]
        assert answer.calls == len(server.requests) == 8
        assert answer.cost_usd > 0
    assert not list(tmp_path.iterdir())
    with pytest.raises(adas.AdasError, match="closed"):
        answer("a")


def test_a_design_whose_sandbox_is_killed_pays_nothing_twice(server):
    def kill_the_sandbox(request):
        fork_server = answer._harness.sandbox._pool._fork_server._process
        send(signal.SIGKILL, descendants(root=fork_server.pid))
        return echo(request)

    server.agent = kill_the_sandbox
    with adas.load("cot", **QA) as answer:
        assert answer("a") == "a"
        assert answer.calls == len(server.requests) == 1
        assert not answer._journal._kept


def test_the_design_is_sandboxed_and_its_faults_end_only_that_call(named, tmp_path, monkeypatch):
    (scratch := tmp_path / "t").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    (secret := tmp_path / "secret").write_text("mine")
    answer = adas.load(named(forward("return open(taskInfo.content).read() or 'empty'")), **QA)
    with pytest.raises(adas.AdasError, match=r"FileNotFoundError|PermissionError"):
        answer(str(secret))
    assert answer("/dev/null") == "empty"
    assert list(scratch.iterdir())
    del answer
    gc.collect()
    assert not list(scratch.iterdir())


def test_it_outlives_a_failure_of_the_service_and_keeps_a_budget(server):
    server.agent = echo
    with adas.load("cot", budget_usd=0.006, prices={"m": (1, 1)}, **QA) as answer:
        server.first(error(401, "no"))
        with pytest.raises(adas.AdasError, match="401"):
            answer("a")
        assert answer("b") == "b"
        with pytest.raises(adas.AdasError, match="budget"):
            for _ in range(100):
                answer("c")
        assert answer.cost_usd <= 0.006


def test_a_workspace_is_answered_with_its_files(server):
    write = tool_call("write", path="main.py", text="pass")
    server.agent = lambda request: '{"summary": "Done."}' if request.results else write
    with adas.load("shell_agent", model="m") as build:
        assert build("Do nothing.") == {"main.py": "pass"}


def test_a_runs_labels_examples_and_columns_go_along(export, server):
    rows = "".join(
        f"{n},s{n},{'card' if n % 2 else 'login'} {n},{'Cards' if n % 2 else 'Log_in'}\n"
        for n in range(12)
    )
    Path("tickets.csv").write_text(f"id,subject,body,team\n{rows}")
    data = {"data_filename": "tickets.csv", "input_column": "subject,body", "target_column": "team"}
    sizes = {"valid_size": 2, "test_size": 0, "n_generation": 0, "seeds": ["cot"]}
    run = adas.run_search(model="m", metric="label", description="Route it.", **data, **sizes)
    server.requests.clear()
    server.agent = lambda request: {"answer": "log in" if len(request.messages) > 2 else "Hmm."}

    ticket = {"body": "login please", "team": "not shown", "subject": "Help"}
    with adas.load("few_shot", run) as route:
        assert route(ticket) == "Log_in"
        with pytest.raises(adas.AdasError, match="no 'subject'"):
            route({"body": "x"})
    first = server.requests[0]
    assert "## subject\nHelp\n\n## body\nlogin please\n" in first.last
    assert "not shown" not in first.last
    assert "Route it." in first.system
    assert first.last.count("Solved example") == 5
    assert first.schema["properties"]["answer"]["enum"] == ["Cards", "Log_in"]

    expected, module = sent(server), export("few_shot", str(run.path))
    assert (module.run(ticket), sent(server)) == ("Log_in", expected)
    assert [each["inputs"] for each in module.EXAMPLES] == [t.inputs for t in run.tasks.train]


def test_a_prompt_file_is_a_design(server):
    Path("prompt.md").write_text("Answer in one word.")
    with adas.load("prompt.md", **QA) as answer:
        answer("Capital of France?")
    assert server.requests[-1].system == "Answer in one word."


CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}]


@pytest.mark.parametrize(
    ("record", "columns"),
    [
        ({"Ticket Subject": "Help", "Body": float("nan")}, ["ticket_subject,body"]),
        ({"Why, exactly": "Help", "note": "x"}, ["why, exactly"]),
        ({"inputs": {"a": 1, "b": "c"}, "note": "x"}, []),
        ({"prompt": CHAT}, ["prompt"]),
        ({"messages": CHAT}, []),
    ],
)
def test_a_row_of_the_data_is_shown_as_the_search_showed_it(export, server, record, columns):
    row = record if "messages" in record else record | {"targets": "Never shown"}
    Path("rows.jsonl").write_text(json.dumps(row | {"targets": "Never shown"}))
    data = {"data_filename": "rows.jsonl", "input_column": columns}
    adas.evaluate(["cot"], **data, **QA)
    (expected,) = (request.messages for request in server.requests)
    with adas.load("cot", input_column=columns, **QA) as answer:
        answer(row)
    adas.run_design("cot", row, input_column=columns, **QA)
    export("cot", **data).run(row)
    assert [request.messages for request in server.requests] == [expected] * 4


def test_a_forked_worker_is_refused_and_leaves_the_sandbox_alone(server, monkeypatch):
    answer = adas.load("cot", **QA)
    _, _, (_, stack), _ = answer._close.peek()
    with stack:
        before = descendants()
        with monkeypatch.context() as forked:
            forked.setattr("os.getpid", lambda: -1)
            with pytest.raises(adas.AdasError, match="in each worker"):
                answer("a")
            answer.close()
        assert set(descendants()) >= set(before) != set()
