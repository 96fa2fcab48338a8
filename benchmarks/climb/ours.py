"""The real search in a world, either in this process or through `run_search` and HTTP.

Every call costs a dollar, so that the budget counts calls. In this process, designs run on a
stand-in for the sandbox, and the journal stays in memory. The search is the product's own.
"""

import json
import tempfile
import time
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import adas
from adas.assembly.harness import open_harness
from adas.assembly.search import build_search, build_strategy
from adas.domains.from_python import FromPython
from adas.errors import BudgetReached
from adas.evaluation.evaluator import Evaluator
from adas.evaluation.trials import Trials
from adas.models.client import Client, Request
from adas.models.model import Model, Price
from adas.records.calls import Call
from adas.records.outcomes import Outcome, Step
from adas.records.tasks import Task, Tasks
from adas.search.structure import Structure
from adas.settings import Settings
from adas.store.journal import Journal
from adas.store.run import Run
from benchmarks.climb.contest import Result
from simulation.proposer import propose, serve, true_accuracy
from simulation.server import Server, completion
from simulation.worlds import Players, score

USUAL = {"seeds": ["cot"], "n_generation": 1000, "model": "m", "agent_model": "m"}


def in_process(contest, vary=lambda strategy: strategy, inspect=None, **flags):
    settings = Settings(**USUAL, search_seed=contest.seed, **flags)
    train, valid = ([Task(**each.task) for each in some] for some in contest.split())
    tasks = Tasks(train=train, valid=valid, test=[])
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(48) as pool:
        run, harness = Run(Path(folder, "run.json")), _harness()[1]
        run.journal = _MemoryJournal(run.journal.path)
        client = _Client(run.journal, contest)
        scoring = {"agent_model": "m", "max_tokens": 1, "seed": 0}
        trials = Trials(_Runner(client), harness.domain, run.journal, {}, **scoring)
        evaluator = Evaluator(settings, harness, client, trials, pool)
        if not contest.latency:  # there is nothing to wait for
            evaluator.map = lambda work, items: list(map(work, items))
        evaluator.prepare(tasks)
        structure = Structure(lambda code: [], lambda code: [_execute(code, "", str)[1]])
        parts = {"strategy": vary(build_strategy(settings)), "structure": structure}
        generations = ThreadPoolExecutor if contest.latency else lambda size: _InTurn()
        with suppress(BudgetReached), patch("adas.search.loop.ThreadPoolExecutor", generations):
            build_search(run, tasks, evaluator, False, [], **parts).carry_out()
        if inspect:
            inspect(run)
        spent = run.journal.total
        tokens = spent.input_tokens + spent.output_tokens
        return Result(true_accuracy(contest.world, run.best.code), spent.calls, tokens)


def over_http(contest, **flags):
    """Each call is billed as a million tokens read, which is a dollar."""
    train, valid = contest.split()
    rows = [e.task | {"set": n} for n, some in [("train", train), ("valid", valid)] for e in some]
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        serve(server, Players(contest.world, contest.seed), contest.obeys)
        agent, meta = server.agent, server.meta
        server.meta = lambda request: completion(meta(request), usage=(10**6, 0))
        server.agent = lambda request: completion(
            json.dumps(dict.fromkeys(request.fields, "Hm.") | agent(request)), usage=(10**6, 0)
        )
        path, data = Path(folder, "run.json"), Path(folder, "tasks.jsonl")
        data.write_text("".join(json.dumps(row) + "\n" for row in rows))
        flags |= {"base_url": server.url, "prices": {"m": (1, 0)}, "budget_usd": contest.calls}
        flags |= {"data_filename": data, "split_column": "set", "search_seed": contest.seed}
        with suppress(BudgetReached):
            adas.run_search(score=score, archive=path, **USUAL, **flags)
        tokens = sum(len(request.text) for request in server.requests) // 4
        accuracy = true_accuracy(contest.world, Run(path).best.code)
        return Result(accuracy, len(server.requests), tokens)


@cache
def _harness():
    """It stays open, and serves only to describe the design API."""
    opening = open_harness(Settings(**USUAL), domain=FromPython.scored_by(score))
    return opening, opening.__enter__()


class _InTurn(Executor):
    """Generations plan as if side by side, but run in turn, so the budget ends each run alike."""

    def submit(self, work):
        future = Future()
        try:
            future.set_result(work())
        except BudgetReached as error:
            future.set_exception(error)
        return future


class _MemoryJournal(Journal):
    def add(self, line):
        with self._lock:
            self._places[type(line).__name__, line.scope][line.key] = line
            if isinstance(line, Call):
                spend = self.spend[line.role]
                spend.calls += 1
                spend.known_usd += line.cost_usd
                spend.input_tokens += line.input_tokens
                spend.output_tokens += line.output_tokens
        return line

    def _read(self, kind, place):
        return place

    def sync(self):
        pass


class _Client(Client):
    def __init__(self, journal, contest):
        model = Model("m", None, Price(0, 0, 0))
        super().__init__(journal, {"meta": [model], "agent": [model]}, contest.calls)
        self.players, self.contest = Players(contest.world, contest.seed), contest

    def complete(self, request):
        sent = "\n".join(message["content"] for message in request.messages)
        with self.budget.reserve(1, 1):
            if self.contest.latency:
                time.sleep(self.contest.latency)
            if request.role == "meta":
                text = json.dumps(propose(self.players, request.messages, self.contest.obeys))
            else:
                text = self.players.answer(sent)
            names = {"scope": request.scope, "key": request.key, "step": request.step}
            usage = {"input_tokens": len(sent) // 4, "output_tokens": len(text) // 4, "cost_usd": 1}
            told = {"role": request.role, "model": "m", "messages": [], "text": text}
            return self.journal.add(Call(**names, **usage, **told, started=0, seconds=0))


class _Runner:
    def __init__(self, client):
        self.client = client

    def run(self, code, task, scope, seed):
        calls = []

        def ask(text):
            messages = [{"role": "user", "content": text}]
            request = Request("agent", scope, len(calls) + 1, 0, messages, {}, 0)
            calls.append(self.client.complete(request))
            return calls[-1].text

        answer, steps = _execute(code, task.inputs, ask)
        return Outcome(answer=answer, steps=steps), calls


_compiled = cache(lambda code: compile(code, "<design>", "exec"))


def _execute(code, task, ask):
    """Run one of the proposer's own designs."""
    steps = []

    def agent(fields, name):
        def call(inputs, instruction):
            infos = [i for each in inputs for i in (each if isinstance(each, list) else [each])]
            sources, number = sorted({info.step for info in infos}), len(steps) + 1
            steps.append(Step(id=number, kind="call", name=name, fields=fields, sources=sources))
            reply = ask("\n".join([*(info.content for info in infos), instruction]))
            return [SimpleNamespace(step=number, content=reply)] * len(fields)

        return call

    names = {"LLMAgentBase": agent}
    exec(_compiled(code), names)
    return names["forward"](None, SimpleNamespace(step=0, content=task)).content, steps
