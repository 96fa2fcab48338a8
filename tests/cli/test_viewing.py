"""show, diff and trace."""

import subprocess
import sys

import pytest
from rich.cells import cell_len

from simulation.server import Server
from tests.conftest import Cli
from tests.designs import DOUBLER, SQUARER, forward, quick_search

HOSTILE = "[bold]設計\x1b]0;owned\x07\u202e"
CODE = forward("""
    total = self.calculator("6 * 7")
    return LLMAgentBase(["answer"], "Engineer")([taskInfo, total], "Mind the second case.")[0]
""")


@pytest.fixture(scope="module")
def adas(tmp_path_factory):
    with Server() as server:
        server.meta = lambda request: {"name": HOSTILE, "thought": HOSTILE, "code": CODE}
        server.agent = lambda request: {"answer": DOUBLER if "Mind" in request.last else SQUARER}
        cli = Cli(tmp_path_factory.mktemp("run"), server)
        quick_search(cli, "--prices", "m=1,1")
    cli.requests = server.requests  # the server is gone: viewing calls no model
    return cli


def test_the_table_aligns_japanese_and_keeps_text_as_text(adas):
    result = adas("show")
    seed, child = (line for line in result.stdout.splitlines() if "/80" in line)
    assert cell_len(seed.partition("/80")[0]) == cell_len(child.partition("/80")[0])
    assert child.startswith("1 *")
    assert "[bold]設計" in child
    assert "Using results/" in result.stderr


@pytest.mark.parametrize("words", ["show", "show 1", "show --json", "diff cot 1", "trace 1 --meta"])
def test_no_view_passes_on_an_escape_sequence(adas, words):
    output = adas(*words.split()).stdout
    assert "owned" in output
    assert not set(output) & {"\x1b", "\x07", "\u202e"}


def test_japanese_is_printed_under_an_ascii_locale(adas, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "設計" in adas("show", fresh=True).stdout


def test_show_gives_json_and_a_diagram(adas):
    assert [(e["name"], e["score"]) for e in adas.json("show")] == [("cot", 0.5), (HOSTILE, 1)]
    diagram = adas("show", "best", "--diagram").stdout
    assert diagram.startswith("flowchart")
    assert "Engineer" in diagram


def test_diff_names_each_kind_of_change(adas):
    output = " ".join(adas("diff", "cot", "best").stdout.split())
    assert "Score, % 50 100 +50" in output
    for part in ("novelty", "Calls a task", "Cost a task", "added: Engineer", "removed: Solver"):
        assert part in output
    assert "+ total = self.calculator" in output


def test_trace_shows_prompts_exactly_as_sent(adas):
    for flags, role in [([], "agent"), (["--meta"], "meta"), (["--judge"], "judge")]:
        output = adas("trace", 1, *flags).stdout
        sent = [request for request in adas.requests if request.role == role]
        request = [each for each in sent if role == "meta" or "Mind the" in each.text][-1]
        assert request.system in output
        assert request.last in output
    output = adas("trace", 1, "--task", "task-1").stdout
    for part in ("tool calculator", '"42"', "tokens in", "cost $", "Passed 2 of 2"):
        assert part in output


@pytest.mark.parametrize(
    "words", ["show 9", "diff 1 nonesuch", "trace 1 --task 5", "show --archive gone.json", "frob"]
)
def test_what_is_not_there_is_bad_usage(adas, words):
    assert adas(*words.split(), status=2).stderr


def test_the_published_archive_can_be_compared(adas, shared_data):
    archive = shared_data / "archives/coding_gpt4o_results_run_archive.json"
    output = adas("diff", 3, 30, "--archive", archive).stdout
    for part in ("(imported)", "4 experts", "53", "Tech Expert"):
        assert part in output


def test_help_imports_nothing_heavy():
    code = "import sys, adas.cli; adas.cli.parser_for(None); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "openai", "numpy", "rich"} & set(loaded)
