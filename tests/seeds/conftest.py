"""Runs a starting design in the real sandbox, with real tools and scripted agents."""

import copy
import json
from collections import defaultdict
from types import SimpleNamespace

import pytest

from adas.assembly.harness import open_harness
from adas.settings import Settings
from adas.store.seeds import load_design
from adas.tools.tool import Tool
from tests.running import outcome_of


@pytest.fixture(scope="module")
def harness(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    (folder / "alder.txt").write_text("Alder has 1200 residents.")
    (folder / "birch.txt").write_text("Birch has 345 residents.")
    (folder / "weather.txt").write_text("Osaka is sunny today.")
    with open_harness(Settings(documents=str(folder))) as harness:
        yield harness


@pytest.fixture
def play(harness):
    """`agents` maps a name to a reply, a list of them (the last repeats) or a prompt's function."""

    def play(name, task, agents, **tools):
        prompts, sizes = defaultdict(list), []

        def ask(request):
            agent = request.agent.rpartition(" ")[0]
            prompts[agent].append(request.prompt)
            sizes.append(len(request.system + request.prompt))
            reply = agents[agent]
            if isinstance(reply, list):
                reply = reply[min(len(prompts[agent]), len(reply)) - 1]
            reply = reply(request.prompt) if callable(reply) else reply
            if isinstance(reply, tuple):  # a tool's name and its arguments
                return "", False, [{"id": "1", "name": reply[0], "arguments": reply[1]}]
            return reply if isinstance(reply, str) else json.dumps(reply), False

        equipped = copy.copy(harness)
        equipped.tools = harness.tools | {name: Tool(tool) for name, tool in tools.items()}
        outcome = outcome_of(equipped, load_design(name).code, task, ask)
        assert not outcome.fault
        used = [step.name for step in outcome.steps if step.kind == "tool"]
        return SimpleNamespace(**dict(outcome), prompts=prompts, used=used, sizes=sizes)

    return play
