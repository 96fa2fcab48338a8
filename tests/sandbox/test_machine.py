"""The machine is never a design's fault."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from types import SimpleNamespace

import psutil
import pytest

from adas.errors import ServiceError
from adas.sandbox import isolation, machine, usage
from adas.sandbox.pool import Sandbox
from adas.sandbox.program import Program
from tests.machine import (
    busy_core,
    descendants,
    is_alive,
    linux_only,
    send,
    signalling,
    suspended,
    wait_for,
)
from tests.sandbox.jobs import python, run

pytestmark = linux_only
NAP = "import time; time.sleep({}); print('done')"
# It waits for a signal, so it is there to be found however slowly the test looks.
WAIT = """
import os, signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
wait = "import signal; signal.sigwait([signal.SIGUSR1]); print('done')"
os.execv(sys.executable, ["python", "-c", wait, "victim"])
"""
COMPUTE = """
import os, time
os.sched_setaffinity(0, {{{core}}})
until = time.process_time() + {seconds}
while time.process_time() < until:
    pass
"""
ASK = "return LLMAgentBase(['answer'], 'A')([taskInfo], 'Go.')[0]"
HOST = """
import json, sys
from adas.sandbox.pool import Sandbox
from adas.sandbox.program import Program
with Sandbox(sys.argv[1]) as sandbox:
    files = {"main.py": sys.stdin.read()}
    program = Program(files, ["python", "main.py"], timeout=int(sys.argv[2]))
    print(json.dumps(vars(sandbox.run(program))))
"""


def processes_of(sandbox):
    """The fork server first, then supervisors and jobs."""
    server = psutil.Process(sandbox._pool._fork_server._process.pid)
    return [server, *descendants(root=server.pid)]


def start_host(confined, source, timeout):
    command = [sys.executable, "-c", HOST, confined.isolation, str(timeout)]
    host = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with host.stdin:
        host.stdin.write(source)
    return host


@pytest.mark.slow
def test_a_right_program_passes_on_a_busy_core(confined):
    with busy_core() as core:  # it takes eight times its CPU time, which is past both limits
        result = python(confined, COMPUTE.format(core=core, seconds=0.3), timeout=0.5)
    assert (result.exit_code, result.stopped) == (0, "")


@pytest.mark.slow
def test_sixteen_designs_may_compute_at_once(confined):
    body = COMPUTE.format(core=min(os.sched_getaffinity(0)), seconds=0.1) + "return 1"
    with ThreadPoolExecutor(16) as pool:
        outcomes = list(pool.map(lambda _: run(confined, body, timeout=0.3), range(16)))
    assert [outcome.answer for outcome in outcomes] == [1] * 16


@pytest.mark.parametrize(
    "source",
    [
        "import time; time.sleep(600)",
        "import os; os.read(os.pipe()[0], 1)",
        "import os, time\nif not os.fork():\n os.setsid()\n while True: pass\ntime.sleep(600)",
        "import os\nwhile True: os.system('true')",
    ],
)
def test_a_sleeping_or_endless_program_is_stopped(confined, source):
    assert python(confined, source, timeout=0.15).stopped == "ran for more than 0.15 s"


def test_a_program_may_sleep_longer_than_it_may_compute(confined):
    assert python(confined, NAP.format(0.6), timeout=0.4).stdout == "done\n"


def test_waiting_for_a_model_is_free(confined):
    assert run(confined, ASK, timeout=0.1, on_ask=lambda: time.sleep(0.8)).answer == "yes"


@pytest.mark.slow
@pytest.mark.parametrize("who", ["all", "the host", "the program"])
def test_a_suspension_is_not_counted(confined, who):
    with start_host(confined, NAP.format(2), timeout=1) as host:
        program = wait_for(lambda: descendants("python main.py", host.pid))
        parent = [psutil.Process(host.pid)]
        everyone = parent + descendants(root=host.pid)
        with suspended({"all": everyone, "the host": parent, "the program": program}[who]):
            time.sleep(4)
        result = json.loads(host.stdout.read())
    assert (result["stdout"], result["stopped"]) == ("done\n", "")


def test_a_program_that_stops_itself_is_ended(confined, monkeypatch):
    monkeypatch.setattr(usage, "PAUSE_SECONDS", 0.1)
    assert python(confined, "import os; os.kill(os.getpid(), 19)").stopped


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_program_runs_again(confined, number):
    with signalling(lambda: descendants("victim"), [number, number, signal.SIGUSR1]) as rounds:
        assert python(confined, WAIT).stdout == "done\n"
    assert len(rounds) == 3


def test_a_line_runs_again_if_one_of_its_processes_is_killed(confined):
    def sleepers():
        return [p for p in descendants("sleep 777") if p.name() == "sleep"]

    with (
        confined.shell() as shell,
        signalling(sleepers, [signal.SIGKILL, signal.SIGUSR1]) as rounds,
    ):
        line = "echo once >> log; sleep 777; test $? != 137 && cat log; true"
        result = shell.run(line, restore=(shell.folder / "log").unlink)
    assert (result.stdout, len(rounds)) == ("once\n", 2)


@pytest.mark.parametrize("first", [0, 1], ids=["with the fork server", "without"])
@pytest.mark.parametrize("body", [ASK, "import os\n" + ASK], ids=["shared", "forked"])
def test_a_design_runs_again_if_its_sandbox_is_killed(confined, body, first):
    calls = count()

    def kill_once():
        if not next(calls):
            send(signal.SIGKILL, reversed(victims := processes_of(confined)[first:]))
            wait_for(lambda: not set(victims) & set(descendants()))

    assert run(confined, body, on_ask=kill_once).answer == "yes"
    assert next(calls) == 2


def test_kills_that_go_on_stop_the_run_unscored(confined):
    def programs():
        return descendants("victim") + descendants("python -S -c import time")

    kills = signalling(programs, [signal.SIGKILL] * 99)
    with kills, pytest.raises(ServiceError, match="nothing was scored"):
        python(confined, WAIT)
    assert python(confined, "print(1)").stdout == "1\n"


def test_a_job_that_kills_itself_is_scored(confined):
    assert python(confined, "import os; os.kill(os.getpid(), 9)").exit_code == -9
    assert "ended abruptly" in run(confined, "import os; os.kill(os.getpid(), 9)").fault.message


def test_a_death_without_free_memory_is_not_scored(confined, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=0))
    with pytest.raises(ServiceError, match="out of memory"):
        python(confined, "import os; os.kill(os.getpid(), 9)")


def test_a_failed_write_on_a_nearly_full_disk_is_not_scored(confined, monkeypatch):
    free = SimpleNamespace(f_blocks=10**6, f_bavail=5, f_frsize=2**20, f_files=0)
    monkeypatch.setattr(machine.os, "statvfs", lambda _: free)
    fails = "import os\nraise OSError(28, os.strerror(28))"
    for job in (python, run):
        with pytest.raises(ServiceError, match="temporary folder is full"):
            job(confined, fails)
    assert python(confined, "import os; print(os.strerror(28))").exit_code == 0


@pytest.mark.slow
def test_no_process_or_file_outlives_a_killed_host(confined):
    source = "import subprocess as s; s.run(['sleep', '777.5'], start_new_session=True)"
    with start_host(confined, source, timeout=60) as host:
        wait_for(lambda: descendants("sleep 777.5", host.pid))
        family = descendants(root=host.pid)
        root = descendants("fork_server", host.pid)[0].cmdline()[-1]
        host.kill()
    wait_for(lambda: not any(map(is_alive, family)))
    assert not os.path.exists(root)  # noqa: PTH110


def test_the_probe_runs_a_program(confined, monkeypatch):
    monkeypatch.setattr(isolation, "_system_paths", list)  # so no shell or loader can be read
    with Sandbox(confined.isolation) as broken, pytest.raises(ServiceError, match="start"):
        broken.run(Program({}, ["true"]))


def test_the_policy_has_what_macos_needs_to_start_a_program():
    needed = {"/System/Cryptexes", "/private/var/db/dyld", "/opt/homebrew/Cellar"}
    assert needed <= set(isolation.SYSTEM_PATHS)
