"""The docs' examples run, their links lead somewhere, and the generated page is current."""

import os
import re
import runpy
import subprocess
import sys

import pytest

from simulation.server import tool_call
from tests.conftest import ROOT
from tests.designs import by_turn

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"))


def test_the_api_example(adas, server):
    def agent(request):
        return {"answer": re.search(r"Spell (\w+)", request.last)[1][::-1]}

    server.agent = agent
    command = [sys.executable, "-c", examples("python.md")[0]]
    output = subprocess.check_output(command, cwd=adas.folder, env=os.environ | adas.env, text=True)
    best, first_score, answer, scores = output.splitlines()
    assert best.endswith(" 1.0")
    assert first_score == "1.0"
    assert answer.startswith("enots ")
    assert scores.startswith("1.0 0.")
    assert server.requests[-1].model == "gpt-4o-mini"


def test_the_tracker_example(adas, server):
    server.agent = lambda request: {"answer": int(re.search(r"is (\d) sq", request.last)[1]) ** 2}
    command = [sys.executable, "-c", examples("python.md")[1]]
    output = subprocess.check_output(command, cwd=adas.folder, env=os.environ | adas.env, text=True)
    assert output.startswith("[('cot', 1.0), ")
    assert "('1', " in output


def test_the_domain_example(adas, server):
    adas.write("slogans.py", examples("python.md")[2])
    server.agent = lambda request: {"answer": "Tea, soap, bicycles, umbrellas, socks and lamps too"}
    adas("search", "--domain", "slogans:Slogans", "--n_generation", 4)
    assert [entry["evaluation"]["score"] for entry in adas.archive] == [0.75] * 6
    assert any("It has 8 words." in request.last for request in server.of("meta"))
    assert "The slogan alone." in server.of("agent")[0].system


def test_the_design_example(adas, server):
    fields = {"tests": "def test_it(): assert 0", "thinking": "", "answer": {"main.py": "pass"}}
    server.agent = lambda request: fields
    adas.write("mine.py", examples("designs.md")[0])
    assert adas.json("check", "mine.py") == []
    assert adas.json("run", "mine.py", "--task", "Build it.")["calls"] == 3


def test_the_examples_of_a_loop_and_of_a_tool(adas, server):
    _, design, tool = examples("designs.md")
    adas.write("mine.py", design)
    assert adas.json("check", "mine.py") == []
    adas.write("shop.py", tool)
    (adas.folder / "shop.db").touch()
    server.agent = by_turn(tool_call("query", sql="select 6 * 7"), {"thinking": "", "answer": "x"})
    adas("run", "tool_agent", "--domain", "qa", "--tools", "shop.py", "--task", "What is 6 * 7?")
    assert server.requests[-1].results == ["[[42]]"]


def test_the_commands_page_is_current():
    generator = runpy.run_path(str(ROOT / "docs/commands.py"))
    assert generator["PAGE"].read_text("utf-8") == generator["page"]()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
