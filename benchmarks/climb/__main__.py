"""ADAS beside GEPA in simulated worlds, for the same calls: python -m benchmarks.climb [PART...]

The search was tuned on seeds under 100, and reports start at 200. GEPA is given the benefit of
hindsight: it runs with several settings, and the best on the reported seeds is shown.
"""

import argparse
import itertools
import logging
import time
from dataclasses import replace
from functools import partial
from statistics import fmean, stdev

from adas.search.odds import fixed_odds
from adas.search.spending.full import FullValidation
from benchmarks.climb.contest import Contest
from benchmarks.climb.ours import in_process, over_http
from benchmarks.climb.theirs import run_gepa
from simulation.worlds import WORLDS

FIRST_SEED = 200
GEPA_SETTINGS = [
    {"candidate_selection_strategy": parents, "reflection_minibatch_size": size}
    for parents, size in itertools.product(("pareto", "current_best"), (1, 3, 6))
]


def varied(**parts):
    return partial(in_process, vary=lambda strategy: replace(strategy, **parts))


def spending(**settings):
    return partial(in_process, vary=lambda s: replace(s, spending=replace(s.spending, **settings)))


def without(is_left_out):
    def vary(strategy):
        return replace(strategy, changes=[c for c in strategy.changes if not is_left_out(c)])

    return partial(in_process, vary=vary)


MECHANISMS = {
    "`classic`": partial(in_process, strategy="classic"),
    "`independent`": partial(in_process, strategy="independent"),
    "No evidence": varied(failures_shown=0),
    "Every design validated in full": varied(spending=FullValidation()),
    "Fewer repeats against luck": spending(sure=0.3),
    "No check beyond the failures shown": spending(checks_spread=False),
    "No carrying of edits to the leader": spending(merges=False),
    "No combining of dropped edits": without(lambda change: change.write),
    "No changes of wiring": without(lambda change: change.rewires),
    "Fixed odds for kinds of change": varied(odds=fixed_odds),
    "No refusing of copies": varied(gates=()),
    "No finalists, as if interrupted": varied(finalists=0),
}


def best_gepa(contest, seeds):
    def accuracy(settings):
        results = measure(partial(run_gepa, **settings), replace(contest, latency=0), seeds)[0]
        return fmean(result.accuracy for result in results)

    settings = max(GEPA_SETTINGS, key=accuracy)
    return partial(run_gepa, **settings), "{}, minibatch {}".format(*settings.values())


def measure(search, contest, seeds):
    """The results, and the seconds of wall time and of this process's CPU for each."""
    wall, cpu = time.perf_counter(), time.process_time()
    results = [search(replace(contest, seed=FIRST_SEED + n)) for n in range(seeds)]
    return results, (time.perf_counter() - wall) / seeds, (time.process_time() - cpu) / seeds


def accuracy_of(results):
    points = [100 * result.accuracy for result in results]
    return f"{fmean(points):.0f} ± {stdev(points) / len(points) ** 0.5:.0f}"


def row(*cells, is_header=False):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
    if is_header:
        row(*["---"] * len(cells))


def beside_gepa(contests, seeds, ours=in_process):
    columns = "World", "Search", "True accuracy", "Calls", "Tokens", "Seconds", "CPU seconds"
    row(*columns, is_header=True)
    for name, contest in contests.items():
        theirs, settings = best_gepa(contest, seeds)
        for search, label in (ours, "ADAS"), (theirs, f"GEPA ({settings})"):
            results, wall, cpu = measure(search, contest, seeds)
            calls, tokens = (fmean(result[column] for result in results) for column in (1, 2))
            figures = f"{calls:,.0f}", f"{tokens:,.0f}", f"{wall:.1f}", f"{cpu:.1f}"
            row(name, label, accuracy_of(results), *figures)


def mechanisms(contests, seeds):
    row("Search", *contests, is_header=True)
    for name, search in {"The default": in_process, **MECHANISMS}.items():
        row(name, *(accuracy_of(measure(search, each, seeds)[0]) for each in contests.values()))


PARTS = {
    "gepa": beside_gepa,
    "mechanisms": mechanisms,
    "http": partial(beside_gepa, ours=over_http),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["gepa"], help=", ".join(PARTS))
    parser.add_argument("--worlds", nargs="+", default=list(WORLDS), choices=list(WORLDS))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--calls", type=int, default=1000)
    parser.add_argument("--valid_size", type=int, default=60, help="of the 120 items")
    parser.add_argument("--latency", type=float, default=0, help="seconds for each call")
    options = parser.parse_args()
    logging.getLogger("adas").setLevel(logging.ERROR)
    terms = {name: getattr(options, name) for name in ("calls", "valid_size", "latency")}
    contests = {name: Contest(WORLDS[name], 0, **terms) for name in options.worlds}
    for part in options.parts:
        PARTS[part](contests, options.seeds)


if __name__ == "__main__":
    main()
