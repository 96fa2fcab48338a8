"""Compares evolve, classic and independent at an equal number of model calls, on held-out tasks.

Run it again to resume. With a key: --model gpt-4o --domain coding --calls 6000 --budget_usd 150
"""

import argparse
import json
import logging
import random
import shutil
import sys
from itertools import pairwise
from pathlib import Path

from simpleeval import simple_eval

import adas
from adas.evaluation import phrases
from adas.evaluation.evaluator import scores_of
from adas.evaluation.statistics import paired_difference
from adas.store.ranking import ranked

STRATEGIES = ("evolve", "classic", "independent")
SMALL_AGENTS = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
STORIES = (
    ("{name} has {a} {things} and buys {b} more. How many {things} are there now?", "{a} + {b}"),
    ("{name} has {a} {things} and gives away {b}. How many {things} are left?", "{a} - {b}"),
    ("{name} has {b} boxes with {a} {things} in each. How many {things} is that?", "{b} * {a}"),
)


def word_problems(count):
    """Made from model-written patterns, easy enough for a very small model to get some right."""
    rng, problems = random.Random(0), {}
    while len(problems) < count:
        story, sum_ = rng.choice(STORIES)
        values = {"a": rng.randint(7, 15), "b": rng.randint(2, 6)}
        values["name"] = rng.choice(["Aiko", "Ben", "Chloe", "Dev", "Ewa"])
        values["things"] = rng.choice(["apples", "pens", "stamps", "marbles"])
        problems[story.format(**values)] = str(simple_eval(sum_.format(**values)))
    return [{"inputs": text, "targets": answer} for text, answer in problems.items()]


def search_until(calls, archive, tasks, settings):
    """The best generated design among those that were finished within the calls."""
    ledger = archive.with_suffix(".calls")
    spent = json.loads(ledger.read_text()) if ledger.exists() else []

    def has_room():
        """For a generation as cheap as the cheapest so far."""
        return spent[-1] - spent[0] + min(b - a for a, b in pairwise(spent)) <= calls

    while len(spent) < 2 or has_room():
        run = adas.run_search(tasks, archive=archive, n_generation=len(spent), **settings)
        spent.append(run.journal.total.calls)
        ledger.write_text(json.dumps(spent))
    last = max(number for number, total in enumerate(spent) if total - spent[0] <= calls)
    designs = [design for design in adas.open_archive(archive).designs if 0 < design.number <= last]
    if not designs:
        sys.exit(f"One generation took {spent[1] - spent[0]} calls. Raise --calls.")
    return ranked(designs)[0], f"{last} generations in {spent[last] - spent[0]} calls"


def held_out(design, folder, tasks, settings):
    """Scored once for each program, however many strategies chose it."""
    path = folder / f"held_out_{design.scope.rpartition('/')[2]}.txt"
    if not path.exists():
        (result,) = adas.evaluate([design], tasks, split="test", **settings)
        path.write_text(result.model_dump_json())
    return adas.Evaluation.model_validate_json(path.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    parser.add_argument("--agent_model")
    parser.add_argument("--calls", type=int, default=200, help="for each strategy's search")
    parser.add_argument("--budget_usd", type=float, help="for the whole experiment")
    parser.add_argument("--domain", help="by default, word problems made here")
    parser.add_argument("--data_filename")
    parser.add_argument("--out", type=Path, default=Path("results/experiment"))
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("adas").setLevel("INFO")

    given = {n: vars(options)[n] for n in ("model", "agent_model", "domain", "data_filename")}
    if not options.model.startswith("local") and not options.domain:
        parser.error("the word problems are too easy for a hosted model, so give a --domain")
    tasks, sizes = None, {}
    if not options.domain:
        tasks, sizes = word_problems(80), {"valid_size": 20, "test_size": 16}
        given |= {"domain": "qa", "metric": "numeric", "seeds": ["cot", "step_back"]}
        given |= {"agent_model": options.agent_model or SMALL_AGENTS}
        given |= {"description": "Arithmetic word problems. The answer is one number."}
    # Three searches and up to four winners' tests; each search's cap covers the shared start.
    given["budget_usd"] = options.budget_usd and options.budget_usd / 7
    given = {name: value for name, value in given.items() if value is not None}
    searching = given | sizes | {"test_size": 0, "parallel": 1}
    if options.domain:
        searching["valid_size"] = 4 if options.domain == "coding" else 32

    start = adas.run_search(tasks, archive=options.out / "start.json", n_generation=0, **searching)
    winners = {"start": (start.best, "no search")}
    for strategy in STRATEGIES:
        archive = options.out / f"{strategy}.json"
        if not archive.exists():  # all three begin from the very same scores
            shutil.copy(start.journal.path, archive.with_suffix(".journal.jsonl"))
            shutil.copy(start.path, archive)
        settings = searching | {"strategy": strategy}
        winners[strategy] = search_until(options.calls, archive, tasks, settings)

    testing = given | sizes | {"valid_size": searching["valid_size"]}
    testing["agent_model"] = start.settings.agent_model
    results = {name: held_out(d, options.out, tasks, testing) for name, (d, _) in winners.items()}
    for name, (design, effort) in winners.items():
        print(f"{name} ({effort}): {phrases.title(design)}")
        print(f"  {phrases.standing(design)}\n  {phrases.result(results[name])}")
    for rival in ("start", "classic", "independent"):
        gap = paired_difference(scores_of(results["evolve"]), scores_of(results[rival]))
        print(f"evolve less {rival}: {gap.mean:+.1%} ({gap.low:+.1%} to {gap.high:+.1%})")


if __name__ == "__main__":
    main()
