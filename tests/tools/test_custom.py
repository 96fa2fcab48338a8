"""The user's own tools."""

import asyncio
import datetime
import json
import sqlite3
import threading
from contextlib import closing
from typing import Literal

import pytest
from pydantic import BaseModel

import adas as api
from adas.assembly.harness import open_harness
from adas.errors import InputError, ServiceError
from adas.evaluation.check import check
from adas.sandbox.program import Program
from adas.settings import Settings
from adas.tools import BUILT_IN
from adas.tools.custom import CustomTools, functions_in
from adas.tools.tool import Context
from simulation.server import error, tool_call
from tests.designs import by_turn, forward, sums
from tests.running import outcome_of

FILE = '''
from __future__ import annotations
from os.path import join
from pathlib import Path
from pydantic import BaseModel

Path("loaded").touch()

class Order(BaseModel):
    number: int

def price(order: Order, currency: str = "EUR") -> float:
    """Gives an order's price."""
    return order.number * 1.5

async def status(number: int) -> str:
    return f"sent {number}"

def _private(): ...
'''


@pytest.fixture
def use():
    with closing(CustomTools(seconds=20)) as tools:
        yield lambda function, *args, **named: tools.tool(function).call(args, named, None)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.py").write_text(FILE)
    return tmp_path


def test_a_files_own_public_functions_become_methods(here):
    with open_harness(Settings(domain="qa", tools=["shop.py"])) as harness:
        assert list(harness.tools)[len(BUILT_IN) :] == ["price", "status"]
        code = forward('return [self.price({"number": "2"}), self.status(number=7)]')
        assert outcome_of(harness, code, "t", None).answer == [3.0, "sent 7"]
        told = "price(order: {number}, currency: str = 'EUR') -> float: Gives an order's price."
        assert told in harness.describe_api([])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("import os\n\n1 / 0", "bad.py, line 3: ZeroDivisionError"),
        ("def f(:", "SyntaxError"),
        ("import sys\nsys.exit(2)", "line 2: SystemExit"),
        ("from os.path import join", "no public function"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(here, text, reason):
    (here / "bad.py").write_text(text)
    with pytest.raises(InputError, match=reason):
        functions_in("bad.py")


def test_what_cannot_be_a_tool(use):
    def workspace(): ...
    def takes_a_connection(connection: sqlite3.Connection): ...

    for function in (lambda: 1, workspace, takes_a_connection, 3):
        with pytest.raises(InputError, match="tool"):
            use(function)


def test_arguments_are_validated_before_the_function_sees_them(use):
    seen = []

    def book(day: datetime.date, seats: int, kind: Literal["aisle", "window"] = "aisle"):
        seen.append((day, seats))

    assert "argument seats" in use(book, day="2027-01-02", seats="many")
    assert "'aisle' or 'window'" in use(book, "2027-01-02", 1, "roof")
    assert "Usage: book(day, seats" in use(book, "2027-01-02")
    assert not seen
    use(book, "2027-01-02", "2")
    assert seen == [(datetime.date(2027, 1, 2), 2)]


def test_results_become_json(use):
    class Row(BaseModel):
        day: datetime.date

    def rows():
        with closing(sqlite3.connect(":memory:")) as database:
            database.row_factory = sqlite3.Row
            found = database.execute("select 1 as n").fetchall()
        return [found, Row(day="2027-01-02"), float("nan"), (n for n in (1, 2)), b"\xff"]

    def everything():
        return "x" * 2_000_000

    assert use(rows) == [[{"n": 1}], {"day": "2027-01-02"}, None, [1, 2], "ff"]
    assert "Ask for less" in use(everything)


def test_a_slow_tool_is_given_up():
    released = threading.Event()

    def stuck():
        released.wait(20)

    async def sleeps():
        await asyncio.sleep(20)

    with closing(CustomTools(seconds=0.1)) as tools:
        for function in (stuck, sleeps):
            assert "more than 0.1 s" in tools.tool(function).call([], {}, None)
    released.set()


def test_async_tools_share_one_loop(use):
    async def loop_id():
        return id(asyncio.get_running_loop())

    assert use(loop_id) == use(loop_id)


def test_an_error_goes_to_the_design_and_once_to_the_user(use, caplog):
    def lookup(key: str):
        return {}[key]

    assert [use(lookup, key) for key in "ab"] == ["Error: KeyError: 'a'", "Error: KeyError: 'b'"]
    assert caplog.text.count("The tool lookup raised") == 1


def test_a_connection_that_no_call_could_use_stops_the_run(use):
    with closing(sqlite3.connect(":memory:")) as database:

        def query(sql: str):
            return database.execute(sql).fetchall()

        with pytest.raises(InputError, match="connect inside the function"):
            use(query, "select 1")


def test_check_stands_in_for_them():
    class Order(BaseModel):
        total: float

    def order(number: int) -> Order:
        raise AssertionError("check calls no tool")

    with open_harness(Settings(domain="qa", tools=[order])) as harness:
        good = 'return LLMAgentBase(["answer"], "A")([taskInfo, self.order(1)["total"] + 1], "Go.")'
        assert check(harness, forward(good)) == []
        (finding,) = check(harness, forward(good.replace("order(1)", "order()")))
        assert "missing a required argument: 'number'" in finding.message


def test_a_loop_uses_one_and_a_resume_does_not_call_it_again(server, here):
    calls = []

    def stock(item: str) -> int:
        """Gives the number in stock."""
        calls.append(item)
        return 41 + len(calls)

    def run():
        options = {"domain": "qa", "model": "m", "base_url": server.url, "tools": [stock]}
        return api.run_design("tool_agent", "How many nails?", **options)

    server.agent = by_turn(tool_call("stock", item="nail"), error(401, "Bad key."))
    with pytest.raises(ServiceError):
        run()
    server.agent = lambda request: json.dumps({"thinking": "", "answer": request.results[0]})
    assert (run().answer, calls) == ("42", ["nail"])
    assert len(server.requests) == 3


@pytest.mark.slow
def test_a_recorded_run_never_loads_them_unless_they_are_named_again(adas, server):
    adas.write("shop.py", FILE)
    adas.write("sums.jsonl", sums(4))
    body = 'return LLMAgentBase(["answer"], "A")([taskInfo, self.status(1)], "Go.")[0]'
    adas.write("mine.py", forward(body))
    data = ("--domain", "qa", "--data_filename", "sums.jsonl", "--model", "m", "--seeds", "mine.py")
    adas("search", *data, "--tools", "shop.py", "--n_generation", 0)
    assert any("sent 1" in request.text for request in server.of("agent"))
    (adas.folder / "loaded").unlink()

    for words in (("search", *data, "--n_generation", 1), ("run", "mine", "--task", "1 + 1?")):
        assert "--tools" in adas(*words, status=2).stderr
    assert adas("check", "mine").stdout == "No findings.\n"
    assert "status" in adas("show", "mine").stdout
    adas("run", "cot", "--task", "1 + 1?", "--archive", adas.archive_path, "--tools", "")
    assert not (adas.folder / "loaded").exists()

    adas("run", "mine", "--task", "1 + 1?", "--tools", "shop.py")
    assert (adas.folder / "loaded").exists()


def count_lines(path: str, *, context: Context) -> int:
    """Counts a file's lines."""
    return int(context.run(Program({}, ["grep", "-c", "", path])).stdout)


def test_a_new_built_in_tool_is_one_function_and_one_line(monkeypatch):
    monkeypatch.setattr("adas.assembly.harness.BUILT_IN", [*BUILT_IN, count_lines])
    body = """
        self.workspace.write("a.txt", "1\\n2\\n")
        (answer,) = LLMAgentBase(["answer"], "A", tools=[self.count_lines])([taskInfo], "Go.")
        return [self.count_lines("a.txt") + 1, answer]
    """

    def ask(request):
        if request.messages[-1]["role"] == "tool":
            return (json.dumps({"answer": request.messages[-1]["content"]}),)
        return "", False, [{"name": "count_lines", "arguments": '{"path": "a.txt"}'}]

    with open_harness(Settings(domain="qa")) as harness:
        assert outcome_of(harness, forward(body), "t", ask).answer == [3, "2"]
        assert "count_lines(path: str) -> int: Counts a file's lines." in harness.describe_api([])
        assert check(harness, forward(body)) == []
