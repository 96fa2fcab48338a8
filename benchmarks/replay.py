"""What the speed and cost benchmarks share: a scripted meta agent that replays designs."""

import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from adas.store.run import Run
from simulation.replies import ROLES, words
from simulation.server import Server

__all__ = ["Server", "designs_of", "replay", "search"]

PANEL = """\
def forward(self, taskInfo):
    roles = {roles}
    experts = [LLMAgentBase(["thinking", "answer"], "Expert", role=role) for role in roles]
    drafts = [expert([taskInfo], "{0}")[1] for expert in experts]
    for _ in range({rounds}):
        notes = [
            [
                LLMAgentBase(["feedback"], "Reviewer", role=role)([taskInfo, draft], "{1}")[0]
                for role in roles[:{reviewers}]
            ]
            for draft in drafts
        ]
        drafts = [
            expert([taskInfo, draft, note], "{2}")[1]
            for expert, draft, note in zip(experts, drafts, notes)
        ]
    return LLMAgentBase(["thinking", "answer"], "Lead")([taskInfo, drafts], "{3}")[1]
"""


def designs_of(archive, rng, experts, rounds, reviewers):
    """An archive's generated designs over and over, or else panels of this size in new words."""
    if archive:
        return itertools.cycle([design.code for design in Run(archive).designs if design.number])
    size = {"rounds": rounds, "reviewers": reviewers}
    return (
        PANEL.format(*(words(rng, 40) for _ in range(4)), roles=rng.sample(ROLES, experts), **size)
        for _ in itertools.count()
    )


def replay(designs, thought="An idea."):
    """The next design for each draft, refusal or repair; the same again for a reflection."""

    def meta(request):
        if request.last.startswith(("Reflect on", "Now check")):
            return json.loads(request.messages[-2]["content"])
        return {"name": "Replayed", "thought": thought, "code": next(designs)}

    return meta


def search(server, folder, *flags):
    """Runs the real command, and gives the seconds that it took and the run."""
    archive = Path(folder, "run.json")
    command = [sys.executable, "-m", "adas", "search", "--archive", archive, *map(str, flags)]
    environment = os.environ | {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "none"}
    started = time.perf_counter()
    result = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if result.returncode:
        sys.exit(result.stderr)
    return seconds, Run(archive)
