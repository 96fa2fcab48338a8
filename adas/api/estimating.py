"""What a search would take, before any of it is paid for. Nothing is called or written."""

import math
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from adas.api.archives import run_path
from adas.api.results import Run
from adas.api.resuming import check_settings, recorded_setup, settle_tasks
from adas.api.using import choices
from adas.assembly.configure import Environment, configure, is_embedded
from adas.assembly.harness import open_harness
from adas.assembly.models import price_of
from adas.assembly.search import build_strategy, plan_start
from adas.evaluation import forecast
from adas.evaluation.forecast import Work
from adas.evaluation.harness import Harness
from adas.evaluation.jobs import uses_workspace
from adas.evaluation.phrases import count, money
from adas.evaluation.standins import dry_run
from adas.evaluation.verdict import verdict_is_due
from adas.records.designs import Design
from adas.records.tasks import Tasks
from adas.settings import Settings
from adas.settings.models import DEFAULT_BUDGET_USD, FLAGS
from adas.store.ranking import ranked

ROUNDS_OF_TRIALS = 3  # that a generation waits for, one after another
VERDICT_CONTENDERS = 3


@dataclass(frozen=True)
class Estimate:
    work: dict[str, Work]  # by role
    waits: dict[str, Work]  # the part of it that can't overlap
    starting_designs: int
    generations: int


def planned(given: dict[str, Any]) -> tuple[Run, Settings]:
    """The run that a search's options name, and the settings that it would go on with."""
    given = choices(given)
    run = Run(run_path(given))
    return run, configure(given, recorded_setup(run, given), Environment.read())


def estimate(given: dict[str, Any], rescore: bool) -> list[str]:
    run, settings = planned(given)
    check_settings(run, settings)
    with open_harness(settings) as harness:
        tasks = settle_tasks(run, harness.domain, choices(given), None)
        harness.domain.use_tasks(tasks)
        harness.train = tasks.train
        likely = _likely(run, settings, harness, tasks, rescore)
    return _in_words(likely, run, settings, tasks)


def _likely(
    run: Run, settings: Settings, harness: Harness, tasks: Tasks, rescore: bool
) -> Estimate:
    start = plan_start(run, settings, harness.domain, tasks, rescore)
    starting = [*start.seeds, *start.imported]
    generations = max(settings.n_generation - run.archive.last_generation, 0)
    # New designs are taken to be like the best so far, or else like the mean starting design.
    models = starting if run.only_imported else ranked(run.designs)[:1]
    if any(task.has_start for task in tasks.valid):  # a design without a workspace seldom wins
        models = [design for design in models if uses_workspace(design.code)] or models
    trials = {
        design.label: _trial(run, settings, harness, tasks, design)
        for design in (*starting, *models)
    }
    trial, chain = (
        sum((trials[design.label][n] for design in models), Work()) * (1 / max(len(models), 1))
        for n in (0, 1)
    )
    valid, test = (len(some) * settings.n_repeat for some in (tasks.valid, tasks.test))
    strategy = build_strategy(settings)
    count_of_trials = generations * strategy.trials(valid)
    count_of_trials += bool(generations) * min(strategy.finalists, generations + 1) * valid
    if starting or generations or verdict_is_due(run, tasks.test):
        count_of_trials += VERDICT_CONTENDERS * test
    first = sum((trials[design.label][0] for design in starting), Work()) * valid
    meta = forecast.META_CALL * strategy.meta_calls
    meta = forecast.SMALL_META_CALL if is_embedded(settings, "meta") else meta
    judge = forecast.SMALL_JUDGE_CALL if is_embedded(settings, "judge") else forecast.JUDGE_CALL
    judged = (len(starting) + generations) * harness.domain.builds_projects
    waves = math.ceil(generations / settings.parallel)
    return Estimate(
        work={
            "meta": meta * generations,
            "agent": first + trial * count_of_trials,
            "judge": judge * (judged * settings.judge_samples),
        },
        waits={
            "meta": meta * waves,
            "agent": chain
            * (bool(starting) + waves * ROUNDS_OF_TRIALS + bool(count_of_trials) * 2),
            "judge": judge * (bool(judged) * (waves + 1)),
        },
        starting_designs=len(starting),
        generations=generations,
    )


def _trial(
    run: Run, settings: Settings, harness: Harness, tasks: Tasks, design: Design
) -> tuple[Work, Work]:
    """One trial's work and its longest chain: as measured, where the run has scored the design."""
    steps = dry_run(harness, design.code).steps
    task_chars = fmean(len(task.inputs) for task in tasks.valid)
    how = (task_chars, harness.domain.builds_projects, settings.max_tokens)
    work, chain = forecast.trial_work(steps, *how)
    spent = run.journal.spend["agent"]
    if (result := design.evaluation) and (tokens := spent.input_tokens + spent.output_tokens):
        sent, written = (
            result.tokens * n / tokens for n in (spent.input_tokens, spent.output_tokens)
        )
        cached = sent * work.cached_tokens / max(work.input_tokens, 1)
        work = Work(result.calls, sent, written, cached)
    return work, chain


def _in_words(likely: Estimate, run: Run, settings: Settings, tasks: Tasks) -> list[str]:
    lines = [
        f"Still to do for {run.path}: {count(likely.starting_designs, 'starting design')} and "
        f"{count(likely.generations, 'generation')}, with {len(tasks.valid)} validation tasks, "
        f"{len(tasks.train)} for training and {len(tasks.test)} held out.",
        "",
    ]
    dollars = waiting = busiest = 0.0
    unpriced: list[str] = []
    for role, work in likely.work.items():
        name, spec = next(iter(settings.models_of(role).items()))
        price = price_of(spec)
        tokens = map(round, (work.input_tokens, work.output_tokens, work.cached_tokens))
        cost = price.of(*tokens) if price else None
        dollars += cost or 0
        if work.calls and not price:
            unpriced.append(name)
        speed, workers = forecast.HOSTED, spec.max_workers or 1
        if is_embedded(settings, role):
            speed, workers = forecast.LOCAL, 1
        waiting += speed.seconds(likely.waits[role])
        busiest += speed.seconds(work) / workers
        if work.calls:
            lines.append(_row(role, work, cost, getattr(settings, FLAGS[role])))
    calls = round(sum(work.calls for work in likely.work.values()))
    minutes = count(math.ceil(max(waiting, busiest) / 60), "minute")
    total = "an unknown cost" if unpriced else money(dollars)
    lines += ["", f"Likely: about {count(calls, 'call')}, {total} and {minutes}."]
    cap = DEFAULT_BUDGET_USD if settings.budget_usd is None else settings.budget_usd
    if unpriced:
        names = " and ".join(dict.fromkeys(unpriced))
        lines.append(f"The price of {names} is unknown. Give it: --prices MODEL=IN,OUT.")
    elif dollars + (run.journal.total.cost_usd or 0) > cap:
        lines.append(f"That would pass the budget of {money(cap)}. Raise --budget_usd.")
    return [
        *lines,
        "This is rough: it assumes replies of usual length, little thinking, no rate limit, and "
        "that a tool loop's earlier turns are billed as cached. No model was called.",
    ]


def _row(role: str, work: Work, cost: float | None, model: str) -> str:
    tokens = f"{work.input_tokens:>12,.0f} tokens in{work.output_tokens:>11,.0f} out"
    return f"{role:<6}{work.calls:>7,.0f} calls{tokens}   cost {money(cost)}   {model}"
