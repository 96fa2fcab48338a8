"""The worlds' proposer as a meta agent: it reads a briefing, and does the kind of thing asked."""

import json
import re

from simulation.worlds import CHECK, FAILURE, sentences_in

ANCHOR = "then solve the task."  # in the instruction of `cot`
SOLVE = """\
    solver = LLMAgentBase(["thinking", "answer"], "Solver")
    _, answer = solver({inputs}, "Think step by step, then solve the task.{sentences}")
"""
STEPS = {  # before and after solving; only checking ever helps
    "alone": ("", ""),
    "Planner": ('    (notes,) = LLMAgentBase(["notes"], "Planner")([taskInfo], "Plan it.")\n', ""),
    "Reader": ('    notes = LLMAgentBase(["gist", "aim"], "Reader")([taskInfo], "Read.")\n', ""),
    "Checker": (
        "",
        f'    (answer,) = LLMAgentBase(["answer"], "Checker")([taskInfo, answer], "{CHECK}")\n',
    ),
}


def write_design(sentences, wiring="alone"):
    before, after = STEPS[wiring]
    inputs = "[taskInfo, notes]" if before else "[taskInfo]"
    solve = SOLVE.format(inputs=inputs, sentences="".join(f" {each}" for each in sentences))
    return f"def forward(self, taskInfo):\n{before}{solve}{after}    return answer\n"


def true_accuracy(world, code):
    return world.accuracy(sentences_in(code), CHECK in code)


def propose(players, messages, obeys=True):
    """A reply to the meta agent's conversation. Unless it `obeys`, it always adds a sentence."""
    briefing, last = messages[1]["content"], messages[-1]["content"]
    if last.startswith(("Reflect on", "Now check")):
        return json.loads(messages[-2]["content"])
    shown = re.findall(r"(?s)\nResult: (\d*).*?```python\n(.*?)```", briefing)
    if "# Parent" not in briefing:
        shown.sort(key=lambda design: -int(design[0] or 0))
    code, request = shown[0][1], briefing.rpartition("# Your next design\n")[2] * obeys
    sentences, rng = sentences_in(code), players.random(briefing + last)
    wiring = next((name for name in STEPS if f'"{name}"' in code), "alone")
    if request.startswith(("Start anew", "Change the parent's wiring")):
        wiring = rng.choice([name for name in STEPS if name != wiring])
    elif request.startswith("Combine"):
        sentences |= sentences_in(shown[1][1])
    elif request.startswith("Simplify"):
        wiring = "alone"
    elif "Prune them" in request:
        sentences = [each for each in sentences if not each.startswith(("Take care", "Case"))]
    else:
        lesson = players.lesson(briefing, sentences)
        seen = len(FAILURE.findall(briefing))
        edit = {"old": ANCHOR, "new": f"{ANCHOR} {lesson}"}
        return {"thought": f"From {seen} failures.", "name": "A sentence", "edits": [edit]}
    return {"thought": "As asked.", "name": wiring, "code": write_design(sentences, wiring)}


def serve(server, players, obeys=True):
    """Have a scripted server play a world."""
    server.agent = lambda request: {"answer": players.answer(request.text)}
    server.meta = lambda request: json.dumps(propose(players, request.messages, obeys))
