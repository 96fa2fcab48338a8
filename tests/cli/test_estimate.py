import re
import subprocess
import sys

import pytest

from adas.evaluation.forecast import trial_work
from adas.records.outcomes import Step
from simulation.replies import words
from tests.conftest import ROOT
from tests.designs import asking, quick_search, sums

QA = ("--domain", "qa", "--valid_size", 10, "--test_size", 10)


def likely_calls(output):
    return int(re.search(r"about ([\d,]+) calls?", output)[1].replace(",", ""))


def test_it_needs_no_key_calls_nothing_and_writes_nothing(adas, server):
    adas.env.clear()
    output = adas("search", "--model", "gpt-4o", "--estimate").stdout
    assert re.search(r"about [\d,]+ calls, \$\d+\.\d\d and \d+ minutes", output)
    assert not server.requests
    assert not list(adas.folder.iterdir())


@pytest.mark.parametrize("strategy", ["evolve", "classic"])
def test_it_is_near_what_a_scripted_search_then_takes(adas, server, strategy):
    flags, options = (*QA, "--strategy", strategy), {"tasks": sums(30), "generations": 6}
    likely = likely_calls(quick_search(adas, *flags, "--estimate", **options).stdout)
    server.meta = lambda request: {"code": asking(words(request.random(), 8))}
    quick_search(adas, *flags, **options)
    assert 0.5 < likely / len(server.requests) < 2
    assert likely_calls(quick_search(adas, *flags, "--estimate", **options).stdout) == 0


def test_a_tool_loop_sends_each_token_once_at_the_full_price():
    loop = Step(id=1, kind="call", fields=["summary"], tools=["workspace.run"], max_steps=2)
    work, _ = trial_work([loop], task_chars=3400, builds_projects=True, max_tokens=4096)
    assert (work.calls, work.input_tokens) == (3, 1000 + 1650 + 2300)
    assert work.input_tokens - work.cached_tokens == 2300


def test_it_names_an_unknown_price_and_a_budget_that_is_too_low(adas):
    assert "The price of m is unknown" in quick_search(adas, "--estimate").stdout
    priced = ("--estimate", "--prices", "m=100,100", "--budget_usd")
    assert "pass the budget of $0.50" in quick_search(adas, *priced, 0.5).stdout
    assert "budget" not in quick_search(adas, *priced, 500).stdout


@pytest.mark.parametrize(
    ("key", "flags", "is_needed"),
    [
        ("", "", True),
        ("", "--estimate", False),
        ("sk-x", "", False),
        ("sk-x", "--agent_model local", True),
    ],
)
def test_make_installs_the_local_engine_only_for_a_run_that_needs_it(
    tmp_path, monkeypatch, key, flags, is_needed
):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    command = [sys.executable, ROOT / "_coding/uses_local_model.py", *flags.split()]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode == 0, result.stderr) == (is_needed, "")
