"""run, evaluate, export and check."""

import json
import os
import re
import subprocess
import sys

import pytest

from adas.store.seeds import seed_names
from simulation.server import error
from tests.designs import DOUBLER, SQUARER, asking, doubles, forward, quick_search, sums

PROJECT = DOUBLER | {"lib/日本.py": "x = 1\n"}


def test_run_builds_the_project_and_never_overwrites_unasked(adas, server):
    server.agent = lambda request: {"answer": PROJECT}
    adas.write("task.md", "Build the thing.")
    words = ("run", "step_back", "--task", "@task.md", "--out", "app", "--model", "m")
    result = adas.json(*words, "--prices", "m=1,1")
    assert (result["answer"], result["files"], result["calls"]) == (PROJECT, PROJECT, 2)
    assert result["cost_usd"] > 0
    assert "Build the thing." in server.requests[0].last
    assert (adas.folder / "app/lib/日本.py").read_text() == "x = 1\n"

    mine = adas.write("app/main.py", "my edits")
    assert "--force" in adas(*words, status=2).stderr
    assert (mine.read_text(), len(server.requests)) == ("my edits", 2)
    assert "Solver" in adas(*words, "--force").stderr
    assert mine.read_text() == DOUBLER["main.py"]


def test_run_writes_nothing_outside_and_still_shows_the_answer(adas, server):
    server.agent = lambda request: {"answer": {"../escaped.py": "paid for\x1b[2J"}}
    result = adas("run", "cot", "--task", "x", "--out", "app", status=1)
    assert "paid for" in result.stdout
    assert "\x1b" not in result.stdout + result.stderr
    assert not list(adas.folder.rglob("*.py"))


def test_a_stopped_run_resumes_and_a_finished_one_runs_anew(adas, server):
    server.agent = lambda request: error(401, "no") if "Apply" in request.last else None
    adas("run", "step_back", "--task", "x", status=1)
    server.agent = lambda request: {"answer": PROJECT}  # one without files is asked for again
    for sent in (3, 5):
        adas("run", "step_back", "--task", "x")
        assert len(server.requests) == sent


def test_run_takes_the_winners_settings_and_may_ask_the_user(adas, server):
    quick_search(adas, "--agent_model", "worker")
    assert "Using results/" in adas("run", "best", "--task", "x").stderr
    assert server.requests[-1].model == "worker"
    adas.write("mine.py", forward('return [taskInfo, self.ask_user("Colour?")]'))
    result = adas("run", "mine.py", "--task", "x", "--interactive", stdin="red\n")
    assert (json.loads(result.stdout), "Colour?" in result.stderr) == (["x", "red"], True)


def test_evaluate_scores_any_design_and_leaves_the_archive_alone(adas, server):
    quick_search(adas, tasks=doubles(3))
    before = adas.archive_path.read_bytes()
    server.agent = lambda request: {"answer": DOUBLER if request.model == "big" else SQUARER}
    adas.write("mine.py", asking("Go."))
    rows = adas.json("evaluate", 1, "mine.py", "--split", "all", "--prices", "m=1,1")
    assert [(row["score"], row["n"]) for row in rows] == [(0.5, 3)] * 2
    assert rows[1]["name"] == "mine"
    assert rows[1]["low"] < 0.5 < rows[1]["high"]
    assert rows[1]["cost_usd"] > 0
    assert "on 1 held-out task" in adas("evaluate", "best", "--model", "big").stdout
    assert server.requests[-1].model == "big"

    adas.write("sums.jsonl", sums(5))
    server.agent = lambda request: {"answer": "1000"}
    (row,) = adas.json("evaluate", "best", "--domain", "qa", "--data_filename", "sums.jsonl")
    assert (row["score"], row["n"], row["cost_usd"]) == (0.2, 5, None)
    assert adas.archive_path.read_bytes() == before


def run_script(adas, path, task):
    """As on a machine that lacks this package."""
    starter = "import runpy, sys; sys.modules['adas'] = None; del sys.argv[0]; "
    starter += "runpy.run_path(sys.argv[0], run_name='__main__')"
    command = [sys.executable, "-c", starter, path, task]
    options = {"cwd": adas.folder, "env": os.environ | adas.env, "encoding": "utf-8"}
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, **options).stdout


@pytest.mark.parametrize("name", ["debate", "self_refine", "react", "test_driven"])
def test_an_exported_script_sends_and_says_the_same(adas, server, name):
    assert name in seed_names()
    server.agent = lambda request: {"answer": DOUBLER} if "answer" in request.fields else None
    adas.write("docs/a.md", "Some words.")
    adas.env["PYTEST_ADDOPTS"] = "--durations=5"  # the user's, and not for the design's tests
    flags = ("--model", "m", "--documents", "docs")
    here = adas("run", name, "--task", "Double it.", *flags).stdout
    sent = sorted(json.dumps(request.body, sort_keys=True) for request in server.requests)
    server.requests.clear()
    adas("export", name, "--out", "script.py", *flags)
    assert run_script(adas, "script.py", "Double it.") == here
    assert sorted(json.dumps(request.body, sort_keys=True) for request in server.requests) == sent
    script = (adas.folder / "script.py").read_text(encoding="utf-8")
    assert "WITHOUT A SANDBOX" in script[:400]
    needs = json.loads(re.search("# dependencies = (.*)", script)[1])
    assert (needs == ["openai"]) == (name in ("debate", "self_refine"))
    assert "--force" in adas("export", name, "--out", "script.py", status=2).stderr


def test_a_models_words_stay_text_in_an_exported_script(adas):
    code = forward("print('noise')\nreturn '''a''' + \"\"\"\\\\\"\"\" + taskInfo.content")
    entry = {"name": "x\nraise SystemExit(9)", "thought": "y\rraise SystemExit(9)", "code": code}
    adas.write("a.json", json.dumps([entry | {"generation": 1}]))
    adas("export", 1, "--archive", "a.json", "--out", "script.py")
    assert run_script(adas, "script.py", "b") == "a\\b\n"


def test_check_reports_without_a_model(adas, server):
    assert adas.json("check", "debate") == []
    adas.write("blind.py", asking("Go.").replace("[taskInfo]", "[]"))
    (finding,) = adas.json("check", "blind.py", status=1)
    assert (finding["kind"], finding["line"]) == ("ignores_task", 2)
    assert not server.requests
