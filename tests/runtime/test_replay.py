"""A trial that is run again from its journal pays for nothing twice."""

import json
import signal
import uuid

import pytest

from simulation.server import tool_call
from tests.designs import by_turn
from tests.machine import descendants, send

# Each command leaves something that a second run of it could not repeat.
STAMP = "head -c 8 /dev/urandom | od -x | tee -a stamps.txt"
TEAM = f"""
    self.workspace.run({STAMP!r})
    forks = [self.workspace.fork() for _ in range(2)]
    for fork in forks:
        LLMAgentBase(["said"], "A", tools=[fork])([taskInfo], "Go.")
    forks[1].run("cp stamps.txt copy.txt; chmod +x copy.txt; printf '\\\\377' > data.bin")
    return forks[1]
"""


def paid(path):
    lines = map(json.loads, path.read_text().splitlines())
    return [line for line in lines if line["kind"] in ("Call", "ToolCall")]


def test_a_kill_leaves_the_journal_cut_anywhere(trial, server):
    server.agent = by_turn(*[tool_call("run", command=STAMP)] * 2, '{"said": ""}')
    whole = trial(TEAM, scope="same")
    path, total = whole.journal.path, len(paid(whole.journal.path))
    lines = path.read_bytes().splitlines(keepends=True)
    assert total == len(lines) == 12
    for kept in [1, 3, 5, 8, 11, total]:
        path.write_bytes(b"".join(lines[:kept]) + b"".join(lines[kept:])[:20])
        resumed = trial(TEAM, scope="same")
        assert len(paid(path)) == total, f"after {kept} lines"
        first_stamp = whole.changes["stamps.txt"].partition("\n")[0]
        assert resumed.changes["stamps.txt"].startswith(first_stamp)
        assert resumed.changes["stamps.txt"].count("0000000") == 3
    assert resumed.changes == whole.changes


def test_a_trial_whose_sandbox_is_killed_gets_its_workspaces_back(trial, server, harness):
    body = """
        self.workspace.run("echo x >> log")
        fork = self.workspace.fork()
        self.workspace.write("later.txt", "")
        LLMAgentBase(["said"], "A")([taskInfo], "Go.")[0].content
        fork.run("echo y >> log")
        return fork
    """
    fork_server = harness.sandbox._pool._fork_server
    server.agent = lambda _: send(signal.SIGKILL, descendants(root=fork_server._process.pid))
    run = trial(body)
    assert (run.fault, run.changes, len(server.requests)) == (None, {"log": "x\ny\n"}, 1)


def test_the_same_command_twice_runs_twice(trial):
    body = 'return [self.workspace.run("echo x >> a; wc -l < a")["stdout"] for _ in range(2)]'
    assert trial(body, scope="same").answer == trial(body, scope="same").answer == ["1\n", "2\n"]


THREADED = """
import queue, threading, time
from concurrent.futures import ThreadPoolExecutor

def forward(self, taskInfo):
    delays, results = iter(DELAYS), [None] * 4

    def work(number, instruction="Draft."):
        time.sleep(next(delays))
        agent = LLMAgentBase(["x"], "Worker")
        (draft,) = agent([taskInfo], instruction)
        self.calculator(str(len(draft.content)))
        results[number] = agent([taskInfo, draft], "Improve.")[0].content

    def in_threads(functions):
        threads = [threading.Thread(target=function) for function in functions]
        for act in (threading.Thread.start, threading.Thread.join):
            list(map(act, threads))

    def worker(name, jobs):
        for number in iter(jobs.get, None):
            work(number, f"Draft part {number}.")

    def from_a_queue():
        jobs = queue.Queue()
        list(map(jobs.put, [0, 1, 2, 3, None, None]))
        in_threads([(lambda name: lambda: worker(name, jobs))(name) for name in "ab"])

    START
    return LLMAgentBase(["x"], "Judge")([taskInfo, results], "Pick.")[0]
"""


@pytest.mark.parametrize(
    "start",
    [
        "list(ThreadPoolExecutor(4).map(work, range(4)))",
        "in_threads([(lambda n: lambda: work(n))(n) for n in range(4)])",
        "from_a_queue()",
    ],
)
def test_a_design_with_threads_of_its_own(trial, server, harness, monkeypatch, start):
    monkeypatch.setattr(harness.domain, "unreadable", lambda _: "")
    server.agent = lambda _: {"x": uuid.uuid4().hex}

    def run(delays):
        return trial(THREADED.replace("DELAYS", str(delays)).replace("START", start), scope="same")

    first = run([0, 0.1, 0.02, 0.04])
    assert (first.fault, len(server.requests)) == (None, 9)
    assert run([0.1, 0.04, 0.02, 0]).answer == first.answer
    assert len(paid(first.journal.path)) == 9 + 4
