"""What `adas search --n_generation 30 --model gpt-4o` costs with its defaults, at list prices.

A simulation: the server is scripted, counts four characters as a token, gives no cache discount,
and replies at the lengths below. The default designs make 10 calls.
"""

import argparse
import json
import random
import re
import tempfile
from functools import partial
from pathlib import Path

from adas.models.budget import price_of
from adas.settings import Settings
from adas.settings.models import DEFAULT_MODEL
from benchmarks.replay import Server, designs_of, replay, search
from simulation.replies import fill, words
from simulation.server import completion

IDEA_TOKENS = 400  # and the design's code
PROJECT_TOKENS = 1500  # an `answer` or a `solution`
NOTE_TOKENS = 250  # any other text field of an agent
REASONING_TOKENS = 1000  # billed for each agent call, and never seen
REASON_TOKENS = 50  # each of the judge's eight


def text(tokens):
    return "abc " * tokens


def agent(request):
    reply = fill(request.schema, request.random())
    for name, value in reply.items():
        if isinstance(value, str):
            reply[name] = text(PROJECT_TOKENS if name in ("answer", "solution") else NOTE_TOKENS)
    content = json.dumps(reply)
    return completion(content, usage=(len(request.text) // 4, len(content) // 4 + REASONING_TOKENS))


def judge(request):
    return {name: text(REASON_TOKENS) for name in request.fields if name.endswith("_reason")}


def reworded(code, rng):
    """Published designs are mostly near-copies, which the default strategy would turn away."""
    line = f"taskInfo = taskInfo._replace(content=taskInfo.content + {words(rng, 80)!r})"
    return re.sub(r"def forward.*\n", rf"\g<0>    {line}\n", code, count=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", nargs="?", type=Path, help="replay this archive's designs")
    archive = parser.parse_args().archive
    flags = ["--model", "gpt-4o", "--agent_model", DEFAULT_MODEL, "--budget_usd", 1000]
    for model in ("gpt-4o", DEFAULT_MODEL):
        price = price_of(model, Settings())
        flags += ["--prices", f"{model}={price.input},{price.output}"]
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        rng = random.Random(0)
        designs = designs_of(archive, rng, experts=3, rounds=1, reviewers=1)
        if archive:
            designs = map(partial(reworded, rng=rng), designs)
        server.meta, server.agent, server.judge = replay(designs, text(IDEA_TOKENS)), agent, judge
        _, run = search(server, folder, *flags)
    for role, spend in {**run.journal.spend, "total": run.journal.total}.items():
        tokens = f"{spend.input_tokens:>10,} in {spend.output_tokens:>9,} out"
        print(f"{role:6} {spend.calls:>5} calls {tokens} ${spend.cost_usd:5.2f}")
    drafts = [len(request.text) for request in server.of("meta") if len(request.messages) == 2]
    print(f"The longest first prompt has {max(drafts):,} characters.")


if __name__ == "__main__":
    main()
