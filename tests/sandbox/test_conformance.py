"""One suite for every kind of isolation that works on this machine."""

import socket
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

import adas
from adas.errors import ServiceError
from adas.sandbox import isolation
from adas.sandbox.environment import Interpreter
from adas.sandbox.pool import Sandbox
from adas.sandbox.program import Program
from tests.machine import descendants, linux_only
from tests.sandbox.jobs import python, run


def test_ordinary_work_is_allowed(confined):
    body = """
        import numpy, pydantic, sqlite3, subprocess, sys
        open("note.txt", "w").write("kept")
        out = subprocess.check_output([sys.executable, "-c", "print(open('note.txt').read())"])
        return [out.decode().strip(), int(numpy.ones(3).sum())]
    """
    assert run(confined, body).answer == ["kept", 3]


def test_the_key_is_out_of_reach(confined):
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
    answer = str(run(confined, body).answer)
    assert "PYTHONHASHSEED" in answer
    assert "sk-secret" not in answer


def test_files_are_out_of_reach(confined, tmp_path):
    (secret := tmp_path / ".env").write_text("OPENAI_API_KEY=sk-secret")
    hidden_tests = Path(adas.__file__).parent / "domains/coding/suite/weather.toml"
    installed = Path(psutil.__file__)
    for path in (secret, hidden_tests, installed, Path(__file__)):
        assert path.is_file()
        fault = run(confined, f"return open({str(path)!r}).read()").fault.message
        assert fault.startswith(("FileNotFoundError", "PermissionError"))


def test_packages_of_the_base_interpreter_are_out_of_reach(confined):
    path = next(Interpreter.ours().stdlib.glob("site-packages/pip/__init__.py"), None)
    if not path:
        pytest.skip("the base interpreter has no packages")
    assert "Error" in run(confined, f"return open({str(path)!r}).read()").fault.message


def test_nothing_is_written_outside(confined, tmp_path):
    assert run(confined, f"return open({str(tmp_path / 'x')!r}, 'w').write('x')").fault
    assert not list(tmp_path.iterdir())
    body = "import adas.runtime.session as r\nreturn str(open(r.__file__, 'a'))"
    assert run(confined, body).fault.message.startswith(("OSError", "PermissionError"))


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_nothing_reaches_the_network(confined, kind):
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
        run(confined, body)
        ours.setblocking(False)
        with pytest.raises(BlockingIOError):
            ours.accept() if kind == socket.SOCK_STREAM else ours.recv(1)


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_the_users_unix_sockets_are_out_of_reach(confined, kind):
    with TemporaryDirectory(dir="/var/tmp") as folder, socket.socket(socket.AF_UNIX, kind) as ours:
        ours.bind(path := f"{folder}/service")
        if kind == socket.SOCK_STREAM:
            ours.listen()
        for making in ("socket.socket(1, {})", "socket.socketpair(1, {})[0]"):
            source = f"import socket\n{making.format(int(kind))}.connect({path!r})"
            assert python(confined, source).exit_code == 1


@linux_only
def test_the_users_abstract_sockets_are_out_of_reach(confined, tmp_path):
    with socket.socket(socket.AF_UNIX) as ours:
        ours.bind(name := f"\0{tmp_path.name}-{id(ours)}")
        ours.listen()
        assert (
            "[Errno"
            in python(confined, f"import socket; socket.socket(1).connect({name!r})").stderr
        )


def test_landlock_leaves_only_sockets_that_lead_nowhere(confined):
    if confined.isolation != "landlock":
        pytest.skip("the others allow sockets, with no network behind them")
    body = """
        import itertools, socket
        made = []
        families, kinds = ("UNIX", "INET", "INET6", "NETLINK"), ("STREAM", "SEQPACKET", "DGRAM")
        for make, family, kind in itertools.product(("socket", "socketpair"), families, kinds):
            try:
                getattr(socket, make)(vars(socket)["AF_" + family], vars(socket)["SOCK_" + kind])
                made.append(f"{make} {family} {kind}")
            except PermissionError:
                pass
        return made
    """
    allowed = {"socketpair UNIX STREAM", "socketpair UNIX SEQPACKET"}
    if not confined.bare:
        allowed |= {"socketpair UNIX DGRAM", "socket UNIX STREAM"}
        allowed |= {"socket UNIX SEQPACKET", "socket UNIX DGRAM"}
    assert set(run(confined, body).answer) == allowed


@pytest.mark.parametrize(
    "change", ["truncate(path, 0)", "remove(path)", "rename(path, 'mine')", "link(path, 'mine')"]
)
def test_the_users_files_cannot_be_changed_without_opening_them(confined, change):
    with TemporaryDirectory(dir="/var/tmp") as folder:
        (path := Path(folder, "private")).write_text("kept")
        result = python(confined, f"import os; path = {str(path)!r}; os.{change}")
        assert "[Errno" in result.stderr
        assert path.read_text() == "kept"


def test_the_users_files_keep_their_modes(confined):
    if confined.bare:
        pytest.skip("Landlock alone can't stop chmod, as the docs say")
    with TemporaryDirectory(dir="/var/tmp") as folder:
        (path := Path(folder, "private")).touch(0o600)
        assert python(confined, f"import os; os.chmod({str(path)!r}, 0o666)").exit_code == 1
        assert path.stat().st_mode & 0o777 == 0o600
    same_mode = "import json, os; os.chmod(json.__file__, os.stat(json.__file__).st_mode)"
    assert "Read-only" in python(confined, same_mode).stderr


@linux_only
def test_the_users_processes_cannot_be_signalled(confined):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as ours:
        assert python(confined, f"import os; os.kill({ours.pid}, 15)").exit_code == 1
        assert ours.poll() is None


@linux_only
def test_a_job_has_no_capabilities(confined):
    body = """
        import ctypes
        header, sets = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        return [ctypes.CDLL(None).capget(header, sets), *sets]
    """
    assert run(confined, body).answer == [0] * 7


def test_a_job_inherits_no_descriptor(confined):
    source = """
        import os
        print([n for n in range(3, 200) if os.path.exists(f"/dev/fd/{n}")])
    """
    assert python(confined, source).stdout == "[]\n"


def test_shells_do_not_see_each_others_files(confined):
    with confined.shell() as first, confined.shell() as second:
        assert first.run("echo mine > note; echo mine > $TMPDIR/note").exit_code == 0
        assert second.run(f"cat note $TMPDIR/note {first.folder}/note").stdout == ""
        assert first.run("cat note").stdout == "mine\n"


@pytest.mark.parametrize(
    ("body", "timeout", "fault"),
    [
        ("while True: pass", 0.1, "more than 0.1 s"),
        ("import time; time.sleep(600)", 0.1, "more than 0.1 s"),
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
def test_a_runaway_is_stopped_and_the_next_job_runs(confined, body, timeout, fault):
    assert fault in run(confined, body, timeout).fault.message
    assert run(confined, "return 1").answer == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits address space")
def test_memory_is_limited(confined):
    assert "MemoryError" in run(confined, "return len(bytes(3 * 2**30))").fault.message


def test_a_loop_of_calls_stops_at_the_limit_whatever_it_catches(confined):
    asked = []
    body = """
        while True:
            try:
                LLMAgentBase(["answer"], "A")([taskInfo], "Again.")[0].content
            except Exception:
                pass
    """
    assert "more than 5 model calls" in run(confined, body, asked=asked).fault.message
    assert len(asked) == 5


def test_the_parent_holds_the_call_limit_too(confined):
    asked = []
    body = """
        LLMAgentBase._session.allowance._max_calls = 50
        return [LLMAgentBase(["answer"], "A")([taskInfo], "Go.")[0].content for _ in range(9)]
    """
    assert "limit" in run(confined, body, asked=asked).fault.message
    assert len(asked) == 5


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans back")
def test_no_process_outlives_its_job(confined):
    spawn = "import subprocess\nsubprocess.Popen(['sleep', '777.25'], start_new_session=True)\n"
    assert run(confined, spawn + "return 'done'").answer == "done"
    assert (
        confined.run(Program({"main.py": spawn + "print(1)"}, ["python", "main.py"])).stdout
        == "1\n"
    )
    assert not descendants("sleep 777.25")


def test_a_program_is_confined_and_limited(confined, tmp_path):
    def result(source, **options):
        return confined.run(Program({"main.py": source}, ["python", "main.py"], **options))

    (secret := tmp_path / "secret").write_text("hidden")
    assert result("print(input()[::-1])", stdin="日本").stdout == "本日\n"
    assert result(f"print(open({str(secret)!r}).read())").exit_code == 1
    assert "0.2 s" in result("while True: pass", timeout=0.2).stopped
    assert "printed more" in result("while True: print('x' * 9999)").stopped


def test_without_isolation_it_refuses_unless_told(monkeypatch):
    with Sandbox("none") as unconfined:
        assert run(unconfined, "return 1").answer == 1
    monkeypatch.setattr(isolation, "plan", lambda *_: {"bubblewrap": ["false"]})
    with Sandbox() as broken, pytest.raises(ServiceError, match="--sandbox none"):
        run(broken, "return 1")
