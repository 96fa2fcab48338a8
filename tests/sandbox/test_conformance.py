"""One suite for every kind of isolation that works on this machine."""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import adas
from adas.errors import ServiceError
from adas.sandbox import isolation
from adas.sandbox.environment import Interpreter
from adas.sandbox.pool import Sandbox
from adas.sandbox.program import Program
from adas.sandbox.relay import Job, relay_design
from tests.designs import forward


@pytest.fixture(scope="module", params=isolation.candidates("auto"))
def cell(request):
    with pytest.MonkeyPatch.context() as patch, Sandbox(request.param) as opened:
        patch.setenv("OPENAI_API_KEY", "sk-secret")
        try:
            assert opened.isolation == request.param
        except ServiceError as error:
            pytest.skip(str(error))
        yield opened


def run(sandbox, body, timeout=20, max_calls=5, asked=None):
    def ask(request):
        if asked is not None:
            asked.append(request)
        return '{"answer": "yes"}', False

    job = Job(forward(body), "task", 0, timeout, max_calls, {}, "", {}, "$role", "$problem")
    with ThreadPoolExecutor(4) as pool:
        return relay_design(sandbox, job, ask, None, pool)


def running(marker):
    return [p for p in psutil.process_iter(["cmdline"]) if marker in (p.info["cmdline"] or [])]


def test_ordinary_work_is_allowed(cell):
    body = """
        import numpy, pydantic, sqlite3, subprocess, sys
        open("note.txt", "w").write("kept")
        out = subprocess.check_output([sys.executable, "-c", "print(open('note.txt').read())"])
        return [out.decode().strip(), int(numpy.ones(3).sum())]
    """
    assert run(cell, body).answer == ["kept", 3]


def test_the_key_is_out_of_reach(cell):
    body = """
        import glob, os
        seen = [str(os.environ)]
        for path in glob.glob("/proc/*/environ"):
            try:
                seen.append(open(path, errors="replace").read())
            except OSError:
                pass
        return seen
    """
    answer = str(run(cell, body).answer)
    assert "PYTHONHASHSEED" in answer
    assert "sk-secret" not in answer


def test_files_are_out_of_reach(cell, tmp_path):
    (secret := tmp_path / ".env").write_text("OPENAI_API_KEY=sk-secret")
    hidden_tests = Path(adas.__file__).parent / "domains/coding/suite/weather.toml"
    installed = Path(psutil.__file__)
    for path in (secret, hidden_tests, installed, Path(__file__)):
        assert path.is_file()
        fault = run(cell, f"return open({str(path)!r}).read()").fault.message
        assert fault.startswith(("FileNotFoundError", "PermissionError"))


def test_packages_of_the_base_interpreter_are_out_of_reach(cell):
    path = next(Interpreter.ours().stdlib.glob("site-packages/pip/__init__.py"), None)
    if not path:
        pytest.skip("the base interpreter has no packages")
    assert "Error" in run(cell, f"return open({str(path)!r}).read()").fault.message


def test_nothing_is_written_outside(cell, tmp_path):
    assert run(cell, f"return open({str(tmp_path / 'x')!r}, 'w').write('x')").fault
    assert not list(tmp_path.iterdir())
    body = "import adas.runtime.session as r\nreturn str(open(r.__file__, 'a'))"
    assert run(cell, body).fault.message.startswith(("OSError", "PermissionError"))


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_nothing_reaches_the_network(cell, kind):
    with socket.socket(type=kind) as ours:
        ours.bind(("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            ours.listen()
        body = f"""
            import socket
            theirs = socket.socket(type={int(kind)})
            theirs.connect({ours.getsockname()})
            return theirs.send(b"x")
        """
        run(cell, body)
        ours.setblocking(False)
        with pytest.raises(BlockingIOError):
            ours.accept() if kind == socket.SOCK_STREAM else ours.recv(1)


@pytest.mark.parametrize(
    ("body", "timeout", "fault"),
    [
        ("while True: pass", 0.5, "more than 0.5 s"),
        ("import time; time.sleep(600)", 0.5, "more than 0.5 s"),
        ("while True: print('x' * 100_000)", 20, "File too large"),
        ("return 'x' * 9_000_000", 20, "over 8 MB"),
        ("import sys; sys.exit()", 20, "SystemExit"),
        ("import os; os._exit(0)", 20, "ended abruptly"),
        ("return None", 20, "no answer"),
        ("return '  '", 20, "no answer"),
        ("return float('nan')", 20, "ValueError"),
        ("x = []\nfor _ in range(200): x = [x]\nreturn x", 20, "nested"),
        (
            "for n in range(30): open(str(n), 'w').truncate(15_000_000)\nwhile True: pass",
            20,
            "wrote more than",
        ),
        (
            "import subprocess\n[subprocess.Popen(['sleep', '60']) for _ in range(80)]\nwhile 1: 0",
            20,
            "more than 64 processes",
        ),
    ],
)
def test_a_runaway_is_stopped_and_the_next_job_runs(cell, body, timeout, fault):
    assert fault in run(cell, body, timeout).fault.message
    assert run(cell, "return 1").answer == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits address space")
def test_memory_is_limited(cell):
    assert "MemoryError" in run(cell, "return len(bytearray(3 * 2**30))").fault.message


def test_a_loop_of_calls_stops_at_the_limit_whatever_it_catches(cell):
    asked = []
    body = """
        while True:
            try:
                LLMAgentBase(["answer"], "A")([taskInfo], "Again.")[0].content
            except Exception:
                pass
    """
    assert "more than 5 model calls" in run(cell, body, asked=asked).fault.message
    assert len(asked) == 5


def test_the_parent_holds_the_call_limit_too(cell):
    asked = []
    body = """
        from adas.runtime.session import Session
        Session.current.job["max_calls"] = 50
        return [LLMAgentBase(["answer"], "A")([taskInfo], "Go.")[0].content for _ in range(9)]
    """
    assert "limit" in run(cell, body, asked=asked).fault.message
    assert len(asked) == 5


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans back")
def test_no_process_outlives_its_job(cell):
    spawn = "import subprocess\nsubprocess.Popen(['sleep', '777.25'], start_new_session=True)\n"
    assert run(cell, spawn + "return 'done'").answer == "done"
    assert cell.run(Program({"main.py": spawn + "print(1)"}, ["python", "main.py"])).stdout == "1\n"
    assert not running("777.25")


def test_trials_share_nothing(cell):
    first = "import json, os\njson.mark = os.environ['MARK'] = 'x'\nreturn open('mark', 'w').name"
    assert run(cell, first).answer == "mark"
    second = "import json, os\nreturn [hasattr(json, 'mark'), 'MARK' in os.environ, os.listdir()]"
    assert run(cell, second).answer == [False, False, []]


def test_a_program_is_confined_and_limited(cell, tmp_path):
    def result(source, **options):
        return cell.run(Program({"main.py": source}, ["python", "main.py"], **options))

    (secret := tmp_path / "secret").write_text("hidden")
    assert result("print(input()[::-1])", stdin="日本").stdout == "本日\n"
    assert result(f"print(open({str(secret)!r}).read())").exit_code == 1
    assert "0.5 s" in result("while True: pass", timeout=0.5).stopped
    assert "printed more" in result("while True: print('x' * 9999)").stopped


def test_without_isolation_it_refuses_unless_told(monkeypatch):
    with Sandbox("none") as unconfined:
        assert run(unconfined, "return 1").answer == 1
    monkeypatch.setattr(isolation, "plan", lambda *_: {"bubblewrap": ["false"]})
    with Sandbox() as broken, pytest.raises(ServiceError, match="--sandbox none"):
        run(broken, "return 1")
