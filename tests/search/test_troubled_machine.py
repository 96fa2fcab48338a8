"""A search on a machine that kills, sleeps, is busy or runs short ends as a calm one does."""

import ast
import gc
import json
import os
import signal
import threading
import time
from contextlib import suppress

import psutil
import pytest

from adas.assembly.harness import open_harness
from adas.settings import Settings
from simulation.replies import words
from simulation.server import tool_call
from tests.designs import DOUBLE, doubles, forward, quick_flags, sums
from tests.machine import SmallDisk, busy_core, descendants, linux_only, send, suspended, wait_for
from tests.search.test_resume import essence

pytestmark = [pytest.mark.slow, linux_only]
COMMAND, CASE = "sleep 0.375", "python main.py"
START = {"main.py": "import sys, time\ntime.sleep(0.3)\nn = int(sys.argv[1])\n"}


def meta(request):
    body = f"""
        self.workspace.run("echo 'n += 1' >> main.py; {COMMAND} && echo 'n -= 1' >> main.py", 1)
        fork = self.workspace.fork()
        LLMAgentBase(["said"], "A", tools=[fork])([taskInfo], "{words(request.random(), 30)}")
        return fork
    """
    return {"code": forward(body)}


def agent(request):
    """The program fails if this line runs twice, or only in part."""
    formula = request.random().choice(["2 * n", "2 * n", "n * n"])
    line = f"printf 'print({formula}' >> main.py; {COMMAND} && echo ')' >> main.py"
    if request.results or not request.tools:
        return {"answer": {"main.py": "print(4)"}} if "answer" in request.fields else '{"said": ""}'
    return tool_call("run", command=line, timeout=1)


class Running:
    """A search in the background, which is killed if the block ends before it does."""

    def __init__(self, adas, flags):
        self.process = adas.start(*flags)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.kill()

    @property
    def family(self):
        return [psutil.Process(self.process.pid), *descendants(root=self.process.pid)]

    def during(self, command):
        """The processes that are running it, once there are any."""

        def find():
            assert self.process.poll() is None, self.process.stderr.read()
            found = []
            for process in descendants(command, self.process.pid):
                with suppress(psutil.Error):
                    found += [process] * " ".join(process.cmdline()).startswith(command)
            return found

        return wait_for(find)

    def end(self):
        errors = self.process.communicate(timeout=1500)[1]
        assert "Traceback" not in errors, errors
        return self.process.returncode, errors


def pin(processes, cores):
    for process in processes:
        with suppress(psutil.Error, OSError):
            for thread in process.threads():
                os.sched_setaffinity(thread.id, cores)


def test_soak(adas, server):
    server.meta, server.agent = meta, agent
    tasks = [task | {"start": START, "cases": DOUBLE["cases"][1:]} for task in doubles(4)]
    options = ("--max_workers", 2, "--valid_size", 4, "--test_size", 0, "--strategy", "classic")
    flags = quick_flags(adas, *options, tasks=tasks, generations=5)
    adas(*flags, "--save_dir", "calm")
    calm = json.loads(next(adas.folder.glob("calm/*.json")).read_bytes())
    assert len({entry["evaluation"]["score"] for entry in calm[1:]}) > 1
    needed = len(server.requests)

    with SmallDisk(adas.folder / "small") as disk:
        adas.prefix, adas.env["TMPDIR"] = disk.prefix, str(disk.path)
        for _ in range(2):
            with Running(adas, flags) as search:
                search.during(COMMAND)

        with Running(adas, flags) as search:
            search.during(COMMAND)
            disk.fill()
            status, errors = search.end()
            assert (status, "temporary folder is full" in errors) == (1, True), errors
            disk.free()

        with Running(adas, flags) as search:
            # Each pause is longer than that program may sleep.
            for command, seconds in [(COMMAND, 4), (CASE, 16)]:
                search.during(command)
                with suspended(search.family):
                    time.sleep(seconds)
            send(signal.SIGKILL, search.during(CASE))
            send(signal.SIGKILL, search.during(COMMAND))
            search.during(CASE)
            search.during(COMMAND)
            send(signal.SIGKILL, search.family[1:])  # every sandbox, and the fork server
            with busy_core() as core:
                pin(search.family, {core})
                search.during(CASE)
                search.during(COMMAND)
                pin(search.family, os.sched_getaffinity(0))
            status, errors = search.end()
            assert status == 0, errors

    assert essence(adas.archive) == essence(calm)
    assert len(server.requests) <= 2 * needed + 2 * 2  # each kill of the search may lose two calls


def test_no_call_starts_once_the_journals_disk_is_full(adas, server):
    options = ("--domain", "qa", "--valid_size", 40, "--test_size", 0, "--max_workers", 4)
    flags = quick_flags(adas, *options, "--save_dir", "small", tasks=sums(40), generations=0)
    with SmallDisk(adas.folder / "small") as disk:
        adas.prefix, lock, in_flight = disk.prefix, threading.Lock(), []

        def fill_after_ten(_):
            with lock:
                if len(server.requests) >= 10 and not in_flight:
                    disk.fill()
                    in_flight.append(len(server.requests))

        server.before = fill_after_ten
        assert "Can't write" in adas(*flags, status=1, fresh=True).stderr
        assert len(server.requests) <= in_flight[0] + 3 < 20
        disk.free()
        adas(*flags, fresh=True)
        (entry,) = json.loads(disk.read("*_run_archive.json"))
    assert (entry["evaluation"]["trials"], entry["evaluation"]["faults"]) == (40, 0)
    assert len(server.requests) <= 40 + 4


def test_few_open_files_lose_no_reply(adas, server):
    server.latency = 0.5
    adas.prefix = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh"]
    many = "return [LLMAgentBase(['answer'], 'A')([taskInfo], 'Go.')[0] for _ in range(8)][0]"
    adas.write("many.py", forward(many))
    options = ("--domain", "qa", "--valid_size", 32, "--test_size", 0, "--max_workers", 256)
    flags = quick_flags(adas, *options, tasks=sums(32), generations=0)
    flags[flags.index("cot")] = "many.py"
    assert "workers, not 256" in adas(*flags, fresh=True).stderr
    lines = next(adas.folder.glob("results/*.jsonl")).read_bytes().splitlines()
    kept = [line for line in map(json.loads, lines) if line["kind"] == "Call" and line["step"]]
    assert len(kept) == len(server.requests) == 8 * 32
    assert adas.archive[0]["evaluation"]["faults"] == 0


def test_code_is_parsed_even_if_another_thread_parses_meanwhile():
    interruptions = [threading.Thread(target=ast.parse, args=["x"]) for _ in range(3)]

    def interrupt(phase, info):
        if interruptions and threading.current_thread() is threading.main_thread():
            (other := interruptions.pop()).start()
            other.join()

    with open_harness(Settings(domain="qa")):
        gc.collect()
        gc.callbacks.append(interrupt)
        try:
            assert len(ast.parse("x = [1, 2]\n" * 3000).body) == 3000
        finally:
            gc.callbacks.remove(interrupt)
