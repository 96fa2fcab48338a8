"""Ordinary programs run in the sandbox as they do outside, or else are told why not."""

import pytest

from adas.sandbox.isolation import has_program
from adas.sandbox.program import Program
from tests.sandbox.jobs import python

ANYWHERE = {
    "python by name": "import subprocess as s; s.run('python -c 0; python3 -c 0', shell=True)"
    ".check_returncode()",
    "the user": "import getpass, os, pwd; getpass.getuser(); pwd.getpwuid(os.getuid())",
    "home": "import pathlib; (pathlib.Path.home() / '.config').mkdir()",
    "tempfile": "import shutil, tempfile; shutil.move(tempfile.mkstemp()[1], 'here')",
    "asyncio": "import asyncio; asyncio.run(asyncio.to_thread(int))",
    "sqlite": "import sqlite3; sqlite3.connect('d').executescript('pragma journal_mode=wal;"
    "create table t(a)')",
    "the system's data": "import mimetypes, platform, socket, ssl, uuid; mimetypes.init(); "
    "platform.platform(); ssl.create_default_context(); uuid.uuid4(); socket.gethostname()",
    "devices": "open('/dev/stdin').read(); open('/dev/null', 'w'); open('/dev/urandom', 'rb')",
    "signals": "import signal; signal.signal(14, lambda *_: 0); signal.setitimer(0, 0.05); "
    "signal.pause()",
    "links": "import os; os.symlink('main.py', 'a'); os.link('main.py', 'b'); os.mkfifo('c')",
}
WITH_MOUNTS = {
    "/tmp": "open('/tmp/adas-test-note', 'w').write('x')",
    "/var/tmp": "open('/var/tmp/adas-test-note', 'w').write('x')",
    "listing /tmp": "import os; os.listdir('/tmp')",
    "shared memory": "from multiprocessing.shared_memory import SharedMemory\n"
    "SharedMemory(create=True, size=9).unlink()",
    "a pool": "import multiprocessing as m; assert m.Pool(2).map(abs, [-1]) == [1]",
    "a spawned pool": "import multiprocessing as m\nif __name__ == '__main__':\n"
    "    m.get_context('spawn').Pool(1).map(abs, [-1])",
    "an executor": "import concurrent.futures as f; f.ProcessPoolExecutor(1).submit(int).result()",
    "a manager": "import multiprocessing as m; m.Manager().dict(a=1)",
}
WITH_BUBBLEWRAP = {
    "loopback": "import socket; s = socket.create_server(('127.0.0.1', 0)); "
    "socket.create_connection(s.getsockname())",
    "a web server": "import http.server as h; h.HTTPServer(('localhost', 0), None)",
    "the root": "import os; os.listdir('/')",
    "/proc": "open('/proc/meminfo').read()",
    "a terminal": "import pty; pty.openpty()",
}
PROGRAMS = ANYWHERE | WITH_MOUNTS | WITH_BUBBLEWRAP


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_passes_or_the_sandbox_is_named(confined, name):
    result = python(confined, PROGRAMS[name])
    allowed = name in ANYWHERE or (name in WITH_MOUNTS and not confined.bare)
    if allowed or confined.isolation == "bubblewrap":
        assert (result.exit_code, result.refused) == (0, ""), result.stderr
    else:
        assert result.refused.startswith(f"The sandbox ({confined.isolation}) is the cause")
        assert result.stderr.rstrip().endswith(result.refused)


def test_the_sandboxs_own_host_name_has_an_address(confined):
    if confined.isolation != "bubblewrap":
        pytest.skip("only bubblewrap gives a host name")
    source = "import socket; print(socket.gethostbyname(socket.gethostname()))"
    assert python(confined, source).stdout == "127.0.0.1\n"


def test_a_rename_from_tmp_passes_or_the_sandbox_is_named(confined):
    result = python(confined, "import os, tempfile; os.replace(tempfile.mkstemp()[1], 'out')")
    assert (result.exit_code == 0) == confined.bare
    assert ("is the cause" in result.refused) != confined.bare


def test_a_programs_own_error_is_not_put_down_to_the_sandbox(confined):
    result = python(confined, "open('missing')")
    assert not result.refused
    assert 'File "main.py", line 1' in result.stderr


def test_a_missing_program_is_named(confined):
    result = confined.run(Program({}, ["no-such-program"]))
    assert result.exit_code == 127
    assert "no-such-program" in result.stderr


def test_large_input_and_output_pass_each_other(confined):
    text = "line\n" * 400_000
    assert confined.run(Program({}, ["cat"], text)).stdout == text
    assert confined.run(Program({}, ["true"], text)).exit_code == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tool", "line"),
    [
        ("git", "git init -q . && git commit -q --allow-empty -m 42 && git log --format=%s"),
        ("gcc", "echo 'int main(){return 42;}' > a.c && gcc a.c && ./a.out; echo $?"),
        ("node", "node -p '6 * 7'"),
        ("bash", "cat <(echo 42)"),
        ("sh", "echo 'def test(): pass' > test_a.py && pytest -q > log && echo 42"),
    ],
)
def test_the_systems_tools_work(confined, tool, line):
    if not has_program(tool):
        pytest.skip(f"{tool} is not installed")
    with confined.shell() as shell:
        result = shell.run(line)
    assert result.stdout == "42\n", result.stderr
