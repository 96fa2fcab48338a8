"""An export as a module. tests/cli/test_using.py runs it where this package is missing."""

import ast
import asyncio
import json
import os
import random
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import openai
import pytest

from adas import AdasError, run_design
from adas.sandbox.program import Program
from adas.store.seeds import seed_names
from adas.views.export.carried import programs
from simulation.server import Server, completion, error, tool_call
from tests.conftest import KEY
from tests.designs import DOUBLER, asking, forward

TOOLS = """\
from pathlib import Path

Path("ran").touch()


async def stock(item: str, least: int = 0) -> int:
    "How many are in stock."
    return max(least, int(Path(__file__).with_name(f"{item}.txt").read_text()))
"""
LOOP = forward("""
    clerk = LLMAgentBase(["answer"], "Clerk", tools=[self.stock])
    return clerk([taskInfo], "Look it up.")[0]
""")
PUZZLE = "Input: [[1]]\nOutput: [[1]]\nTest input: [[2]]"


def echo(request):
    return {"answer": re.search(r"# Task\n(.*)", request.messages[1]["content"])[1]}


def sent(server):
    bodies = sorted(json.dumps(request.body, sort_keys=True) for request in server.requests)
    server.requests.clear()
    return bodies


def script(module, *words):
    return subprocess.run([sys.executable, module.__file__, *words], capture_output=True, text=True)


def builder(request):
    if "write" in request.tools and not request.results:
        return tool_call("write", path="main.py", text=DOUBLER["main.py"])
    if "run" in request.tools and len(request.results) == 1:
        return tool_call(
            "run", command="chmod +x main.py; pwd; python -c 'import json; json.loads(\"\")'"
        )
    if request.tools:
        return None  # whatever fields its prompt asks for
    return {"answer": DOUBLER} if "answer" in request.fields else None


@pytest.mark.parametrize(
    "name",
    [n if n == "shell_agent" else pytest.param(n, marks=pytest.mark.slow) for n in seed_names()],
)
def test_every_starting_design_sends_what_it_sends_in_the_sandbox(export, server, name):
    server.agent = builder
    domain = "arc" if name.startswith("arc") else "coding"
    output = run_design(name, PUZZLE, model="m", domain=domain)
    expected = sent(server)
    answer = export(name, domain=domain).run(PUZZLE)
    assert sent(server) == expected
    # Only `adas run` saves the tests that were just given to run_tests.
    saved = {path for path in output.files if path.startswith("test_") and path not in answer}
    assert answer == (
        {p: text for p, text in output.files.items() if p not in saved} or output.answer
    )


def test_the_design_is_ordinary_code_with_only_what_it_uses(export):
    text = export("debate").text
    first = next(node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef))
    assert first.name == "forward"
    assert not re.search(r"subprocess|ToolLoop|Workspace|read_project|class Tool|adas\.", text)
    assert text.count("\n") < 650


def test_importing_and_running_leave_the_host_as_it_was(export, server, tmp_path, capsys):
    (tmp_path / "tools.py").write_text(TOOLS)
    code = f"print('loaded')\n{forward('return self.stock(taskInfo.content)')}"
    module = export(code, tools=["tools.py"])
    (tmp_path / "ran").unlink()
    capsys.readouterr()

    def host():
        return dict(os.environ), random.getstate(), sys.path[:], sys.stdout

    before, threads = host(), threading.active_count()
    exec(module.text, {"__name__": "team"})
    assert threading.active_count() <= threads
    assert (capsys.readouterr().out, (tmp_path / "ran").exists()) == ("", False)
    (tmp_path / "pens.txt").write_text("7")
    assert (module.run("pens"), host()) == (7, before)


def test_many_threads_get_their_own_answers_and_state(export, server):
    server.agent = echo
    code = "from concurrent.futures import ThreadPoolExecutor\nSEEN = []\n"
    code += "def ask(task):\n    return LLMAgentBase(['answer'], 'A')([task], 'Go.')[0].content\n"
    code += forward("SEEN.extend(ThreadPoolExecutor(2).map(ask, [taskInfo] * 2))\nreturn SEEN")
    tasks = [f"task {number}" for number in range(12)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(export(code).run, tasks)) == [[task, task] for task in tasks]


@pytest.mark.parametrize(
    "code",
    [
        "def run(x):\n    return x + '\\n y'\n" + forward("return run('x')"),
        "from math import *\nplain = '''x\n y'''\n" + forward("return plain * floor(1.5)"),
        "n = int('0')\ndef forward(self, taskInfo: Info):\n"
        "\tglobal n\n\tn += 1\n\treturn 'x\\n y' * n",
        "from __future__ import annotations\r\nimport copy as json\r\n"
        "AGENT = LLMAgentBase([], 'A')\r\n" + forward("return json.copy('x\\n y')  # \x1b[2K"),
    ],
    ids=["one of our names", "a star", "a global", "an agent at the top"],
)
def test_a_design_means_the_same_beside_the_runtime(export, code):
    module = export(code)
    assert [module.run("a"), module.run("b")] == ["x\n y"] * 2
    assert "\x1b" not in module.text


@pytest.mark.parametrize("code", ["def forward(:\n", "x = 1\n"])
def test_a_design_that_cannot_run_is_refused(export, code):
    with pytest.raises(AdasError, match="The design"):
        export(code)


def test_the_callers_client_is_used_whether_sync_or_async(export, server):
    module = export("cot")
    with Server() as theirs:
        theirs.agent = echo
        options = {"base_url": theirs.url, "api_key": "theirs"}
        waits, awaits = openai.OpenAI(**options), openai.AsyncOpenAI(**options)
        assert [
            module.run(task, c) for task, c in zip("abc", (waits, awaits, awaits), strict=True)
        ] == [*"abc"]

        async def together():
            async with openai.AsyncOpenAI(**options) as client:
                return await asyncio.gather(module.arun("d", client), module.arun("e", waits))

        assert asyncio.run(together()) == ["d", "e"]
        assert {request.authorization for request in theirs.requests} == {"Bearer theirs"}
    assert not server.requests

    assert module.run("x")  # its own client streams, and the caller's is never asked to
    choice = SimpleNamespace(message=SimpleNamespace(content='{"thinking": 0, "answer": 1}'))
    fake = SimpleNamespace(create=lambda **body: SimpleNamespace(choices=[choice]))
    assert module.run("x", client=SimpleNamespace(chat=SimpleNamespace(completions=fake))) == 1


def test_a_cancelled_run_pays_for_no_further_call(export, server):
    module, asked, answer = export("step_back"), threading.Event(), threading.Event()
    server.agent = lambda request: asked.set() or (answer.wait(30) and None)

    async def cancel():
        running = asyncio.ensure_future(module.arun("x"))
        await asyncio.to_thread(asked.wait, 30)
        running.cancel()
        await asyncio.wait([running])

    before = set(threading.enumerate())
    asyncio.run(cancel())
    answer.set()
    for thread in set(threading.enumerate()) - before:
        thread.daemon or thread.join(30)
    assert len(server.requests) == 1


def test_it_adapts_to_a_server_and_remembers(export, server):
    def choosy(request):
        for name in ("max_tokens", "temperature", "stream"):
            if name in request.body:
                return error(400, f"Unsupported parameter: '{name}'")
        if request.schema:
            return error(400, "Provider returned error")
        return completion("{", "length") if request.cap < 5000 else None

    server.before, server.agent, module = choosy, echo, export("cot")
    assert module.run("a") == "a"
    server.requests.clear()
    assert (module.run("b"), len(server.requests)) == ("b", 1)


def test_a_model_without_a_system_role(export, server):
    refusal = error(400, "Conversation roles must alternate")
    server.before = lambda request: refusal if request.messages[0]["role"] == "system" else None
    server.agent = lambda request: {"answer": "a"}
    assert export("cot").run("x") == "a"
    first, *_, last = server.requests
    assert (last.last, last.schema) == (f"{first.system}\n\n{first.last}", first.schema)


def test_a_server_that_ignores_streaming_is_asked_once(export, server):
    server.streams, server.agent = False, echo
    assert (export("cot").run("a"), len(server.requests)) == ("a", 1)


def test_a_failure_is_raised_even_if_the_design_hides_it(export, server):
    hiding = "try:\n    return LLMAgentBase(['a'], 'A')([], 'Go.')[0].content\n"
    module = export(forward(f"{hiding}except Exception:\n    return 'a guess'"))
    server.first(error(401, "no"))
    with pytest.raises(openai.AuthenticationError):
        module.run("x")
    assert module.run("x") != "a guess"
    with pytest.raises(module.AdasError, match="empty"):
        module.run(" ")
    endless = export(forward("while True:\n    LLMAgentBase(['a'], 'A')([], 'Go.')"), max_calls=2)
    with pytest.raises(endless.AdasError, match="more than 2"):
        endless.run("x")


def test_each_model_keeps_its_address_and_no_key_is_written(export, server, monkeypatch):
    monkeypatch.setenv("SMALL_KEY", "small-secret")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-mine")
    code = forward("return [LLMAgentBase(['a'], 'A', model=m)([], 'Go.') for m in ('s', 'o', 'x')]")
    with Server() as other:
        small = {"name": "w", "base_url": f"{other.url}?v=1&key=in-address", "key_env": "SMALL_KEY"}
        small |= {"extra": {"top_k": 7}, "headers": {"X-Token": "in-header", "X-Price": "$5"}}
        module = export(code, agent_model=f"m,s,o@{other.url}", models={"s": small})
        assert not re.search(f"{KEY}|small-secret|in-address|in-header", module.text)
        with pytest.raises(module.AdasError, match="ADAS_S_SECRET"):
            module.run("x")
        monkeypatch.setenv("ADAS_S_SECRET", "in-address")
        monkeypatch.setenv("ADAS_127_0_0_1_X_TOKEN", "in-header")
        module.run("x")
    seen = {request.model: request for request in other.requests + server.requests}
    keys = {name: request.authorization.split()[1] for name, request in seen.items()}
    assert keys == {"m": KEY, "w": "small-secret", "o": "none"}
    assert (seen["w"].body["top_k"], seen["w"].path.split("?")[1]) == (7, "v=1&key=in-address")
    assert (seen["w"].headers["X-Token"], seen["w"].headers["X-Price"]) == ("in-header", "$5")
    assert not any("OpenAI-Organization" in request.headers for request in other.requests)


@pytest.mark.parametrize("has_tool_calls", [True, False])
def test_a_loop_uses_the_users_tool(export, server, tmp_path, has_tool_calls):
    def clerk(request):
        if request.tools and not has_tool_calls:
            return error(400, "tools are not supported")
        if "73" in request.last:
            finish = {"action": {"tool": "final_reply", "arguments": {"answer": 73}}}
            return json.dumps({"answer": 73} if has_tool_calls else finish)
        action = {"action": {"tool": "stock", "arguments": {"item": "pens"}}}
        return tool_call("stock", item="pens") if has_tool_calls else json.dumps(action)

    server.agent = clerk
    (tmp_path / "tools.py").write_text(TOOLS)
    module = export(LOOP, tools=["tools.py"], description="Stock questions.")
    (tmp_path / "tools.py").unlink()
    (tmp_path / "app/pens.txt").write_text("73")
    assert module.run("Pens?") == 73
    assert "Stock questions." in server.requests[-1].system


def test_an_unreadable_project_is_asked_for_again_as_in_the_sandbox(export, server):
    server.agent = lambda request: {"answer": DOUBLER if len(request.messages) > 2 else "Sure."}
    run_design("cot", "x", model="m")
    expected = sent(server)
    assert (export("cot", domain="coding").run("x"), sent(server)) == (DOUBLER, expected)


@pytest.mark.parametrize(
    "first", [{"note": "x"}, {"main.py": "```python\npass\n```"}, [{"path": "main.py"}]]
)
def test_files_in_another_form_are_asked_for_again(export, server, first):
    server.agent = lambda request: {"answer": DOUBLER if len(request.messages) > 2 else first}
    assert export("cot", domain="coding").run("x") == DOUBLER


@pytest.mark.slow
def test_the_script_writes_a_project_and_never_over_files(export, server, tmp_path):
    server.agent = builder
    module = export("shell_agent", domain="coding")
    assert script(module, "Double.", "--out", "built", "--model", "big").stdout == "built/main.py\n"
    assert os.access(tmp_path / "built/main.py", os.X_OK)
    assert {request.model for request in server.requests} == {"big"}
    server.requests.clear()
    assert (script(module, "Double.", "--out", "built").returncode, server.requests) == (2, [])


def test_the_script_shows_an_answer_that_it_will_not_write(export, server, tmp_path):
    server.agent = lambda request: {"answer": {"../escaped.py": "paid for"}}
    result = script(export(asking("Go."), domain="coding"), "x", "--out", "built")
    assert (result.returncode, "paid for" in result.stdout) == (1, True)
    assert not (tmp_path / "escaped.py").exists()


def test_output_names_no_folder_even_if_python_is_under_the_temporary_one(tmp_path, monkeypatch):
    """There pytest finds a relative path to a library shorter than the whole one."""
    (site := tmp_path / "x/.venv/site-packages").mkdir(parents=True)
    (site / "lib.py").write_text("def fail():\n    raise ValueError\n")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    files = {"test_a.py": "import lib\ndef test_a():\n    lib.fail()\n"}
    command = ["python", "-m", "pytest", "-q", "--tb=short", "--disable-plugin-autoload"]
    assert "\nlib.py:2: in fail" in programs.execute(Program(files, command, timeout=120)).stdout


def test_tools_go_by_their_files_names_and_may_import_its_neighbours(export, tmp_path, monkeypatch):
    (lib := tmp_path / "lib").mkdir()
    (lib / "factory.py").write_text("def times(k):\n    return lambda n: n * k\n")
    (lib / "tools.py").write_text(
        "from factory import times\n"
        "__all__ = ['double', 'count']\n"
        "double = times(2)\n"
        "async def count(n: int):\n    for i in range(n):\n        yield i\n"
    )
    monkeypatch.setattr(sys, "path", sys.path[:])
    module = export(forward("return self.count(self.double(1))"), tools=["lib/tools.py"])
    assert run_design("design.py", "x", model="m", domain="qa", tools=["lib/tools.py"]).answer == [
        0,
        1,
    ]
    sys.path.remove(str(lib))
    del sys.modules["factory"]
    assert module.run("x") == [0, 1]


FORKING = """
import os, signal, openai, team0
def ask():
    return team0.run("pens", openai.AsyncOpenAI()), team0.own_client(team0.MODELS["m"])
first, client = ask()
if not os.fork():
    signal.alarm(60)
    second, other = ask()
    print(first, second, client is other, flush=True)
    os._exit(0)
os.wait()
"""


def test_a_forked_worker_shares_no_loop_or_connection_with_its_parent(export, server, tmp_path):
    server.agent = echo
    (tmp_path / "tools.py").write_text(TOOLS)
    (tmp_path / "pens.txt").write_text("7")
    code = forward('return self.stock(LLMAgentBase(["answer"], "A")([taskInfo], "Go.")[0])')
    export(code, tools=["tools.py"])
    done = subprocess.run(
        [sys.executable, "-c", FORKING], cwd="app", capture_output=True, text=True
    )
    assert done.stdout == "7 7 False\n", done.stderr
