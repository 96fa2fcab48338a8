"""A trial that is run again from its journal pays for nothing twice."""

import json
import random
import time

import pytest

from adas.records.base import digest
from simulation.server import tool_call
from tests.designs import by_turn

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


def test_a_kill_after_any_line_of_the_journal(trial, server):
    server.agent = by_turn(*[tool_call("run", command=STAMP)] * 2, '{"said": ""}')
    whole = trial(TEAM, scope="same")
    path, total = whole.journal.path, len(paid(whole.journal.path))
    lines = path.read_bytes().splitlines(keepends=True)
    assert total == len(lines) == 12
    for kept in range(1, total + 1):
        path.write_bytes(b"".join(lines[:kept]) + b"".join(lines[kept:])[:20])
        resumed = trial(TEAM, scope="same")
        done = b"".join(lines[:kept]).count(b"\n")
        assert len(path.read_bytes().split(b"\n")) - 1 == total, f"after {done} lines"
        first_stamp = whole.changes["stamps.txt"].partition("\n")[0]
        assert resumed.changes["stamps.txt"].startswith(first_stamp)
        assert resumed.changes["stamps.txt"].count("0000000") == 3
    assert resumed.changes == whole.changes


def test_the_same_command_twice_runs_twice(trial):
    body = 'return [self.workspace.run("echo x >> a; wc -l < a")["stdout"] for _ in range(2)]'
    assert trial(body, scope="same").answer == trial(body, scope="same").answer == ["1\n", "2\n"]


WORK = """
    import threading
    from concurrent.futures import ThreadPoolExecutor

    def work(number):
        agent = LLMAgentBase(["x"], "Worker")
        (draft,) = agent([taskInfo], "Draft.")
        self.calculator(str(len(draft.content)))
        return agent([taskInfo, draft, draft.content], "Improve.")[0].content
"""
THREADS = {
    "a pool": "results = list(ThreadPoolExecutor(4).map(work, range(4)))",
    "closures": """
    results = [None] * 4
    def job(n):
        def run():
            results[n] = work(0)
        return run
    threads = [threading.Thread(target=job(n)) for n in range(4)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]""",
    "objects": "results = list(ThreadPoolExecutor(4).map(work, [{'n': [n]} for n in range(4)]))",
}


@pytest.mark.parametrize("start", THREADS.values(), ids=THREADS)
def test_a_design_with_threads_of_its_own(trial, server, harness, monkeypatch, start):
    monkeypatch.setattr(harness.domain, "unreadable", lambda _: "")
    server.agent = lambda request: {"x": digest(time.time_ns(), id(request))}

    def run(order):
        # The threads reach their first call in another order each time.
        wait = f"next(turns)); agent = LLMAgentBase"
        body = WORK.replace("agent = LLMAgentBase", f"time.sleep({wait}")
        body = f"""
    import time
    turns = iter({order})
    {body}
    {start.strip()}
    return LLMAgentBase(["x"], "Judge")([taskInfo, results], "Pick.")[0]"""
        return trial(body, scope="same")

    delays = [0, 0.02, 0.04, 0.06]
    first = run(delays)
    assert (first.fault, len(server.requests)) == (None, 9)
    for order in (delays[::-1], random.Random(1).sample(delays, 4)):
        assert run(order).answer == first.answer
    assert len(server.requests) == 9
    assert len(paid(first.journal.path)) == 9 + 4
