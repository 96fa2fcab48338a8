"""Thirty generations through faults and kills end as a calm run does."""

import json
import random
import threading
import time
from collections import Counter

import pytest

from simulation.server import Raw, completion, error
from tests.designs import DOUBLE, DOUBLER, SQUARER, forward, quick_flags
from tests.search.test_resume import essence

KILLS = 20
WORKERS = 4
FAULTS = [
    error(429, "slow down", {"Retry-After": "0"}),
    error(500, "oops"),
    Raw(502, "<html>"),
    Raw(drop=True),
    Raw(body={"choices": []}),
    completion(None),
    completion('{"thinking": "cut sho', "length"),
    completion("Sorry, I can't."),
]


def meta(request):
    """Some designs need a repair, and some attempts fail."""
    return {"code": forward("return 1 / 0")} if request.random().random() < 0.3 else None


def agent(request):
    return {"answer": request.random().choice([DOUBLER, SQUARER, "no files"])}


@pytest.mark.slow
def test_soak(adas, server):
    server.meta, server.agent = meta, agent
    tasks = [DOUBLE | {"inputs": f"Double it, take {n}."} for n in "abc"]
    options = ("--prices", "m=1,1", "--max_workers", WORKERS, "--debug_max", 1)
    flags = quick_flags(adas, *options, tasks=tasks, generations=30)
    adas(*flags, "--save_dir", "calm")
    calm = json.loads(next(adas.folder.glob("calm/*.json")).read_bytes())
    needed = len(server.requests)

    rng, lock = random.Random(0), threading.Lock()
    moments = sorted(rng.sample(range(5, needed - 40), KILLS))
    faults, answered = Counter(), Counter()

    def before(request):
        with lock:
            # At most two for one prompt, since three cut-offs are rightly a design's fault.
            if rng.random() < 0.22 and faults[request.text] < 2:
                faults[request.text] += 1
                return rng.choice(FAULTS)
            answered["calls"] += 1
        return None

    server.before = before
    for moment in moments:
        with adas.start(*flags) as process:
            moment = max(moment, answered["calls"] + 1)
            while answered["calls"] < moment:
                assert process.poll() is None, process.stderr.read()
                time.sleep(rng.random() / 50)
            process.kill()
        for path in adas.folder.glob("results/*.json"):
            assert json.loads(path.read_bytes())
    adas(*flags)

    assert essence(adas.archive) == essence(calm)
    assert len(calm) == 31
    assert faults.total() > needed / 6
    assert needed <= answered["calls"] <= needed + KILLS * WORKERS
