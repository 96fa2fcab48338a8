"""What `adas search --n_generation 30 --model gpt-4o` costs with its defaults, at list prices.

A simulation: the server is scripted, counts four characters as a token, and replies at the
lengths below. Agents with tools read the tasks' real files. Scores are drawn, not earned.
"""

import argparse
import json
import os
import random
import re
import tempfile
from functools import partial
from pathlib import Path

from adas.domains.coding.checks import Check, score_project
from adas.domains.coding.domain import Coding
from adas.domains.coding.hidden_tests import case_names
from adas.models.prices import list_price
from adas.records.base import digest
from adas.settings.models import DEFAULT_MODEL, OPENAI_URL
from benchmarks.replay import Server, search
from simulation.replies import ROLES, fill, invent_design, schema_in, words
from simulation.server import completion, tool_call

META_MODEL = "gpt-4o"
IDEA_TOKENS = 400  # and the design's whole code
PROJECT_TOKENS = 1500  # an `answer` in one reply
NOTE_TOKENS = 250  # any other text field of an agent
REASON_TOKENS = 50  # each of the judge's eight
THINKING_TOKENS = 1000  # billed for each answer of an agent, and never seen
TURNS = 10, 30  # of a tool loop, unless its max_steps is lower
TURN_THINKING_TOKENS = 200
LINES_READ = 80
WRITES_EVERY = 5  # turns
WRITTEN_TOKENS = 600

RELAY = """\
def forward(self, taskInfo):
    notes = []
    for role, instruction in {steps}:
        agent = LLMAgentBase(["summary"], role, tools=[self.workspace], max_steps=25)
        notes += agent([taskInfo, notes], instruction)
    return self.workspace
"""


class Drawn(Coding):
    """More agents at work score higher on average, so the search is drawn to dear designs."""

    def score_outcome(self, task, outcome):
        rng = random.Random(digest(task.id, outcome.answer, outcome.changes))
        chance = rng.gauss(0.8 - 0.5 / (1 + len(outcome.changes)), 0.25)
        problems = ("Wrong output." * (rng.random() > chance) for _ in task.cases)
        return score_project(list(map(Check, case_names(task), problems)))


def text(tokens, rng):
    return words(rng, tokens)[: 4 * tokens]


def meta(request):
    """Adds advice to its parent's prompt, or else writes a relay of one to four tool loops."""
    if len(request.messages) > 2 and request.last.startswith(("Reflect on", "Now check")):
        return completion(request.messages[-2]["content"])
    rng = request.random()
    parent = re.search(r"(?s)# Parent: .*?```python\n(.*?)\n```", request.last)
    advised = (
        re.sub("Do the task", rf"\g<0> ({words(rng, 30)})", parent[1], count=1) if parent else ""
    )
    if not parent or advised == parent[1] or "Change the parent's wiring" in request.last:
        roles = rng.sample(ROLES, rng.randint(1, 4))
        advised = RELAY.format(steps=[(role, f"Do the task. {words(rng, 100)}") for role in roles])
    reply = invent_design(rng) | {"thought": text(IDEA_TOKENS, rng), "code": advised}
    return completion(json.dumps(reply))


def agent(request, rng):
    turn = len(request.results)
    opening = "".join(message["content"] for message in request.messages[:2])
    choice = request.body.get("tool_choice")
    if not request.tools or choice == "none" or turn >= random.Random(opening).randint(*TURNS):
        return answer(request, rng)
    if turn == 0:
        return tool_call("files")
    own_file = f"work_{digest(opening)[:6]}.py"
    if turn % WRITES_EVERY == 1:
        return tool_call("write", path=own_file, text=f"# {text(WRITTEN_TOKENS, rng)}")
    paths = [path for path in request.results[0].split("\n") if re.fullmatch(r"\S+\.\w+", path)]
    return tool_call("read", path=rng.choice([*paths, own_file]), end=LINES_READ)


def answer(request, rng):
    reply = fill(request.schema or schema_in(request.system), rng)
    for name, value in reply.items():
        if name == "answer" and not request.tools:
            reply[name] = {"main.py": f"# {text(PROJECT_TOKENS, rng)}"}
        elif isinstance(value, str):
            reply[name] = "true" if name == "test_command" else text(NOTE_TOKENS, rng)
    return completion(json.dumps(reply))


def judge(request):
    rng = request.random()
    reasons = {name: text(REASON_TOKENS, rng) for name in request.fields if "_reason" in name}
    return completion(json.dumps(fill(request.schema, rng) | reasons))


def billed(reply_to, request):
    """The bill comes with the reply. A cache holds only the earlier turns of a tool loop."""
    reply = reply_to(request)
    message = reply.body["choices"][0]["message"]
    sent = size(request.body.get("tools", [])) + size(request.messages)
    cached = sent - size(request.messages[-2:]) if request.results else 0
    thinking = TURN_THINKING_TOKENS if "tool_calls" in message else THINKING_TOKENS
    written = size(message) + thinking * (request.role == "agent")
    cost = list_price(request.model, OPENAI_URL).of(sent, written, cached)
    reply.body["usage"] = {"prompt_tokens": sent, "completion_tokens": written, "cost": cost}
    return reply


def size(value):
    return len(json.dumps(value, ensure_ascii=False)) // 4


def simulate(folder, seed=0, more_flags=()):
    flags = ["--model", META_MODEL, "--agent_model", DEFAULT_MODEL, "--search_seed", seed]
    for model in (META_MODEL, DEFAULT_MODEL):
        price = list_price(model, OPENAI_URL)
        flags += ["--prices", f"{model}={price.input},{price.output}"]
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])  # for the domain
    with Server() as server:
        server.meta, server.agent, server.judge = (
            partial(billed, reply_to)
            for reply_to in (meta, partial(agent, rng=random.Random(seed)), judge)
        )
        return search(server, folder, "--domain", "benchmarks.cost:Drawn", *flags, *more_flags)[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    options, more_flags = parser.parse_known_args()  # such as --budget_usd 100
    with tempfile.TemporaryDirectory() as folder:
        show(simulate(folder, options.seed, more_flags))


def show(run):
    in_full = 0
    for role, spend in run.journal.spend.items():
        price = list_price(DEFAULT_MODEL if role == "agent" else META_MODEL, OPENAI_URL)
        in_full += price.of(spend.input_tokens, spend.output_tokens)
        tokens = f"{spend.input_tokens:>12,} in {spend.output_tokens:>10,} out"
        print(f"{role:6} {spend.calls:>6} calls {tokens} ${spend.cost_usd:5.2f}")
    print(f"Total: ${run.journal.total.cost_usd:.2f}, or ${in_full:.2f} with no cache.")
    for design in run.designs:
        if design.evaluation and (design.generation == "initial" or design is run.best):
            result = design.evaluation
            print(f"{design.label}: {result.calls:.0f} calls and ${result.cost_usd:.4f} a task")
    generations = run.archive.last_generation
    print(f"{generations} generations, and {'a' if run.verdict else 'no'} verdict.")


if __name__ == "__main__":
    main()
