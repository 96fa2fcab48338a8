"""What ADAS itself costs in time and memory, each beside a yardstick from the same run.

Name some of PARTS on the command line to run only those.
"""

import itertools
import json
import multiprocessing
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from adas.assembly.configure import Environment
from adas.assembly.evaluator import open_evaluator
from adas.records.calls import Call
from adas.records.designs import Design
from adas.records.tasks import Task
from adas.sandbox import isolation
from adas.sandbox.pool import Sandbox
from adas.settings import Settings
from adas.store.journal import Journal
from adas.store.run import Run
from benchmarks.replay import Server, designs_of, replay, search
from simulation.replies import invent_design, words

NO_CALL = "def forward(self, taskInfo):\n    return 1"
ONE_CALL = """\
def forward(self, taskInfo):
    return LLMAgentBase(["thinking", "answer"], "Solver")([taskInfo], "{}")[1]
"""
LATENCY = 0.4
SEARCH = """
import logging, resource, sys, time, adas
class Clock(logging.Handler):
    def emit(self, record):
        if record.getMessage().startswith("Generation"):
            print(time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
logging.getLogger("adas").addHandler(Clock())
logging.getLogger("adas").setLevel("INFO")
adas.run_search(archive="run.json", n_generation=int(sys.argv[1]), parallel=1, model="m",
                base_url=sys.argv[2], seeds=["cot"], test_size=0)
"""


def _serve(latency, pipe):
    with Server(latency) as server:
        pipe.send(server.url)
        pipe.recv()


@contextmanager
def server_elsewhere(latency=0):
    """In a process of its own, so that its CPU is not counted as ours."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_serve, args=(latency, theirs))
    process.start()
    try:
        yield ours.recv(), process.pid
    finally:
        ours.send("stop")
        process.join()


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def cpu_seconds(but):
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:4]) for process in family if process.pid != but)


@contextmanager
def trial_runner(folder, latency):
    with server_elsewhere(latency) as (url, pid):
        settings = Settings(agent_model="m", base_url=url, domain="qa")
        journal = Journal(folder / f"{latency}.jsonl")
        with open_evaluator(settings, journal, Environment("", ""), ["agent"]) as evaluator:
            task = Task(id="t", inputs="A task. " * 250, targets="1")
            yield lambda code, repeat: evaluator.trials.run(Design(code=code), task, repeat), pid


def start_up(_):
    def median(*arguments):
        command = [sys.executable, *arguments]
        return statistics.median(timed(lambda: subprocess.check_output(command)) for _ in range(9))

    bare = median("-c", "pass")
    for flags in (["--help"], ["search", "--help"]):
        seconds = median("-m", "adas", *flags)
        print(f"adas {' '.join(flags)}: {seconds:.2f} s, {seconds / bare:.1f}x a bare Python")


def children_cpu(work):
    """The CPU time of the processes that `work` starts and waits for, and of all of theirs."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    work()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2])


def one_call_search(folder, size=125):
    """The whole command, start-up included, at the default workers. The server is not counted."""
    rng = random.Random(0)
    tasks = [{"inputs": f"Task {n}: {words(rng, 60)}", "targets": "1"} for n in range(size)]
    (folder / "tasks.jsonl").write_text("".join(json.dumps(task) + "\n" for task in tasks))
    designs = (ONE_CALL.format(words(rng, 40)) for _ in itertools.count())
    flags = ["--domain", "qa", "--data_filename", "tasks.jsonl", "--model", "m", "--seeds", "cot"]
    flags += ["--valid_size", size, "--test_size", 0, "--n_generation", 4, "--strategy", "classic"]
    with Server(latency=0.2) as server:  # slow enough that every worker holds a sandbox
        server.meta = replay(designs)
        cpu = children_cpu(lambda: search(server, folder, *flags))
    calls = len(server.of("agent"))
    bare = (
        children_cpu(lambda: [subprocess.run([sys.executable, "-c", ""]) for _ in range(10)]) / 10
    )
    print(
        f"A search of one-call designs ({calls:,} trials, {server.most_in_flight} at once): "
        f"{cpu / calls * 1000:.1f} ms of CPU a call, {cpu / calls / bare:.2f}x a bare Python"
    )


def shell_lines(_):
    def median(work):
        return statistics.median(timed(work) for _ in range(101))

    outside = median(lambda: subprocess.run(["bash", "-c", "true"]))
    for kind in isolation.candidates("auto"):
        with Sandbox(kind) as sandbox, sandbox.shell() as shell:
            inside = median(lambda: shell.run("true"))
        extra = (inside - outside) * 1000
        print(f"A shell line under {kind}: {extra:.1f} ms more, {inside / outside:.1f}x outside")


def trials_and_calls(folder):
    panel = next(designs_of(None, random.Random(0), experts=4, rounds=3, reviewers=3))
    with trial_runner(folder, 0) as (run, server):

        def cpu_of(code, times):
            run(code, times)  # warm
            before = cpu_seconds(but=server)
            for repeat in range(times):
                run(code, repeat)
            return (cpu_seconds(but=server) - before) / times

        trial = cpu_of(NO_CALL, 200)
        call = (cpu_of(panel, 20) - trial) / 53
    with Sandbox() as sandbox:
        cold = timed(lambda: sandbox.isolation)
    print(f"A trial: {trial * 1000:.1f} ms of CPU, 1/{cold / trial:.0f} of a cold sandbox's start")
    print(f"A call: {call * 1000:.1f} ms of CPU, in the sandbox and here together")
    with trial_runner(folder, LATENCY) as (run, _):
        run(panel, 0)
        print(f"53 calls, 8 deep: {timed(lambda: run(panel, 1)) / LATENCY:.1f} latencies")


def large_archives(folder):
    with server_elsewhere() as (url, _):

        def generations(total):
            command = [sys.executable, "-c", SEARCH, str(total), url]
            lines = subprocess.check_output(command, cwd=folder, text=True).splitlines()
            return [[float(word) for word in line.split()] for line in lines]

        generations(1)
        seed, entry = Run(folder / "run.json").designs
        figures = []
        for size in (300, 3000):
            (folder / "run.json").unlink()
            rng = random.Random(size)
            copies = (invent_design(rng) | {"generation": n} for n in range(1, size + 1))
            Run(folder / "run.json").archive.append(
                seed, *(entry.model_copy(update=c) for c in copies)
            )
            clock, memory = zip(*generations(size + 11), strict=True)
            figures.append(((clock[-1] - clock[0]) / 10, memory[-1] / 1024))
            print("{} designs: {:.2f} s of CPU a generation, {:.0f} MB".format(size, *figures[-1]))
    seconds, memory = (large / small for small, large in zip(*figures, strict=True))
    print(f"Ten times the designs: {seconds:.1f}x the time, {memory:.1f}x the memory")


def long_journal(folder):
    journal = Journal(folder / "long.jsonl")
    usual = {"role": "agent", "model": "m", "input_tokens": 1000, "output_tokens": 250}
    usual |= {"messages": [{"role": "user", "content": "abc " * 1000}], "text": "abc " * 250}
    for number in range(50_000):
        place = {"scope": f"trial/{number // 10}", "key": str(number)}
        journal.add(Call(**place, **usual, cost_usd=0.001, started=0, seconds=1))
    opening = timed(lambda: Journal(journal.path))
    copying = timed(lambda: shutil.copy(journal.path, folder / "copy"))
    size = journal.path.stat().st_size / 2**20
    print(f"50,000 calls ({size:.0f} MB): open in {opening:.1f} s, {opening / copying:.0f}x a copy")


PARTS = (start_up, one_call_search, shell_lines, trials_and_calls, large_archives, long_journal)

if __name__ == "__main__":
    os.environ["OPENAI_API_KEY"] = "none"
    for part in PARTS:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as name:
                part(Path(name))
