"""A real Dask scheduler with two worker processes, one of which dies mid-run."""

import json
import os
import shutil
import signal
import threading

import pytest

from adas.errors import ServiceError
from adas.sandbox.cluster import Setup, cluster_runner, run_on_worker
from adas.sandbox.pool import Sandbox
from adas.sandbox.program import Program
from adas.sandbox.workspaces.folders import EXECUTABLE, LINK, File, lay_files
from tests.designs import DOUBLE, DOUBLER, SQUARER, quick_search
from tests.sandbox.wheels import only_from, write_wheel
from tests.search.test_resume import essence

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow
SLOWLY = "import time; time.sleep(0.2)\n"


def test_scores_equal_a_local_runs_though_a_worker_is_killed(adas, server):
    def agent(request):
        return {
            "answer": {"main.py": SLOWLY + request.random().choice([DOUBLER, SQUARER])["main.py"]}
        }

    server.agent = agent
    options = {"tasks": [DOUBLE | {"inputs": f"Take {n}."} for n in "abc"], "generations": 3}
    quick_search(adas, "--test_size", 0, "--save_dir", "alone", **options)
    alone = json.loads(next(adas.folder.glob("alone/*.json")).read_bytes())

    layout = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        distributed.LocalCluster(dashboard_address=None, **layout) as cluster,
        distributed.Client(cluster) as client,
    ):
        pids, finished, killed = client.run(os.getpid), threading.Event(), []

        def kill_a_busy_worker():
            while not killed and not finished.wait(0.02):
                for address in [a for a, jobs in client.processing().items() if jobs][:1]:
                    os.kill(pids[address], signal.SIGKILL)
                    killed.append(address)

        (killer := threading.Thread(target=kill_a_busy_worker)).start()
        try:
            quick_search(adas, "--test_size", 0, "--cluster", cluster.scheduler_address, **options)
        finally:
            finished.set()
            killer.join()
    assert killed
    assert essence(adas.archive) == essence(alone)
    assert len({entry["evaluation"]["score"] for entry in alone}) > 1


def test_a_local_cluster_starts_itself(adas, server):
    server.agent = lambda request: {"answer": DOUBLER}
    quick_search(adas, "--cluster", "local", generations=0)
    assert adas.archive[0]["evaluation"]["score"] == 1


def test_workers_get_the_same_packages_and_starting_files(tmp_path, monkeypatch):
    write_wheel(index := tmp_path / "index", "greeter", requires=["helper"])
    write_wheel(index, "helper")
    for name, value in only_from(index).items():
        monkeypatch.setenv(name, value)
    (start := tmp_path / "start" / "digest").mkdir(parents=True)
    files = {"bin/run": File(b"#!/bin/sh\nhelper; cat data link", EXECUTABLE), "empty/": File(b"")}
    lay_files(files | {"data": File(b"old\n"), "link": File(b"data", LINK)}, start)
    line = "greeter; bin/run; ls -d empty"
    program = Program({}, ["sh", "-c", line], start=start, changes={"data": "new\n"})

    elsewhere = only_from(index) | {"XDG_CACHE_HOME": str(tmp_path / "the worker's cache")}
    layout = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None, "env": elsewhere}
    with (
        distributed.LocalCluster(**layout) as cluster,
        Sandbox(packages=["greeter"]) as sandbox,
        cluster_runner(cluster.scheduler_address, sandbox) as run,
    ):
        here = sandbox.run(program)
        assert here.stdout == "greeter 1.0\nhelper 1.0\nnew\nnew\nempty\n"
        write_wheel(index, "helper", "2.0")  # released after the search began
        assert run(program) == here
        shutil.rmtree(start)  # the worker has its own copy by now
        assert run(program) == here
    assert (tmp_path / "the worker's cache/adas/packages").is_dir()


def test_a_worker_with_another_python_is_refused():
    with pytest.raises(ServiceError, match="scores could differ"):
        run_on_worker(Setup("auto", "", (3, 0)), Program({}, ["true"]), None)
