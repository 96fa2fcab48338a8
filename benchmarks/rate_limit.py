"""How long `adas search --n_generation 30 --model gpt-4o` takes at 30,000 tokens a minute.

A simulation. The requests that the cost benchmark's search made to gpt-4o go through the real
client again, in the search's order, to a scripted server with OpenAI's rule: a request counts as
its token cap or its prompt, whichever is larger. The clock runs fast, and agents take no time.
"""

import argparse
import json
import logging
import math
import tempfile
import threading
import time
from collections import defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from adas.assembly.environment import Environment
from adas.assembly.models import open_client
from adas.models.request import Request
from adas.models.retry import Halt
from adas.records.calls import Call
from adas.records.designs import generation_scope
from adas.settings import Settings
from adas.store.journal import Journal
from adas.store.run import Run
from benchmarks.cost import META_MODEL, simulate
from simulation.server import Server, completion, error

SPEED_UP = 30
FIRST_TOKEN_SECONDS, TOKENS_A_SECOND = 1, 60
FULL_CAP = 16384  # what each call would reserve if caps were not sized


def now():
    return time.monotonic() * SPEED_UP


def sleep(seconds):
    time.sleep(seconds / SPEED_UP)


class LimitedService:
    """A bucket that holds a minute's tokens, and fills steadily."""

    def __init__(self, calls, limit):
        self._calls = {json.dumps(call.messages): call for call in calls}
        self._limit = self._tokens = limit
        self._filled, self._lock = now(), threading.Lock()
        self.counted = self.refused = self.cut_off = 0

    def __call__(self, request):
        call = self._calls[json.dumps(request.messages)]
        if wait := self._take(max(request.cap, call.input_tokens)):
            headers = {"Retry-After": str(math.ceil(wait))}
            return error(429, "Rate limit reached on tokens per min", headers)
        written = min(call.output_tokens, request.cap)
        self.cut_off += written < call.output_tokens
        sleep(FIRST_TOKEN_SECONDS + written / TOKENS_A_SECOND)
        ending = "length" if written < call.output_tokens else "stop"
        return completion(call.text, ending, usage=(call.input_tokens, written))

    def _take(self, tokens):
        """Gives the seconds to wait, if there are too few."""
        with self._lock:
            before, self._filled = self._filled, now()
            grown = self._tokens + (self._filled - before) * self._limit / 60
            self._tokens = min(self._limit, grown)
            if tokens > self._tokens:
                self.refused += 1
                return (tokens - self._tokens) * 60 / self._limit
            self._tokens -= tokens
            self.counted += tokens
            return 0


def stages_of(run):
    """The meta agent's and the judge's calls by generation. The starting designs' come first."""
    stages = defaultdict(list)
    for number in range(1, run.archive.last_generation + 1):
        stages[number] += run.journal.all(Call, generation_scope(number))
    for design in run.designs:
        stages[design.number] += run.journal.all(Call, design.scope)
    found = sum(map(len, stages.values()))
    assert found == sum(run.journal.spend[role].calls for role in ("meta", "judge"))
    return [stages[number] for number in sorted(stages)]


def replay(stages, client, parallel):
    def send(call):
        shape = {"type": "object", "properties": {call.role: {"type": "string"}}}
        client.complete(
            Request(call.role, call.scope, 0, 0, call.messages, shape, 1, slot=call.key)
        )

    def carry_out(calls):
        for call in calls:
            if call.role == "meta":
                send(call)
        list(pool.map(send, [call for call in calls if call.role == "judge"]))

    running = deque()
    with ThreadPoolExecutor(48) as pool:
        carry_out(stages[0])
        for calls in stages[1:]:
            if len(running) == parallel:
                running.popleft().result()
            running.append(pool.submit(carry_out, calls))
        for future in running:
            future.result()


def measure(run, limit, folder):
    stages = stages_of(run)
    calls = [call for stage in stages for call in stage]
    clock = SimpleNamespace(monotonic=now)
    with (
        Server() as server,
        patch("adas.models.retry.time", clock),
        patch("adas.models.gate.time", clock),
        patch.object(Halt, "sleep", lambda _, seconds: sleep(seconds)),
    ):
        server.before = service = LimitedService(calls, limit)
        settings, journal = Settings(model=META_MODEL, base_url=server.url), Journal(folder / "j")
        client = open_client(settings, journal, Environment("", ""), ["meta", "judge"])
        started = now()
        replay(stages, client, settings.parallel)
        minutes = (now() - started) / 60
    print(f"{len(calls)} calls to {META_MODEL} took {minutes:.1f} minutes.")
    print(f"{service.refused} requests got a 429, and {service.cut_off} replies were cut off.")
    agents = run.journal.spend["agent"]
    floors = {
        "as counted": service.counted,
        "prompts alone": sum(call.input_tokens for call in calls),
        "prompts and replies": sum(call.input_tokens + call.output_tokens for call in calls),
        f"{FULL_CAP:,} for each call": sum(max(FULL_CAP, call.input_tokens) for call in calls),
        "the agents' prompts, if their model had that limit": agents.input_tokens,
    }
    for name, tokens in floors.items():
        print(f"{tokens:>12,} tokens, {tokens / limit:7.1f} minutes' worth: {name}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", nargs="?", type=Path, help="replay this run's requests instead")
    parser.add_argument("--limit", type=int, default=30_000, help="tokens a minute")
    options = parser.parse_args()
    logging.getLogger("adas").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        run = Run(options.archive) if options.archive else simulate(folder)
        measure(run, options.limit, Path(folder))


if __name__ == "__main__":
    main()
