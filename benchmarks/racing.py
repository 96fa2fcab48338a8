"""What racing saves and loses, in a seeded simulation: python -m benchmarks.racing ARCHIVE...

Each design's published score is taken as its true accuracy, and each trial is right or wrong.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from adas.evaluation.racing import can_still_lead, stages
from adas.store.archive import Archive

LAG = 4  # with four generations in flight, generation n sees those up to n - 4
# The share of a trial's luck that is the task's difficulty, and so the same for every design.
DIFFICULTIES = {"independent": 0.0, "differing": 0.6}


class Result(NamedTuple):
    trials: float  # as a share of a full evaluation's, the starting designs' included
    raced_trials: float  # the same for generated designs alone
    loss: float  # points of true accuracy, against the design that a full evaluation picks
    loss_error: float


def accuracies(path: Path) -> list[tuple[int, float]]:
    """Each generation with its score. Starting designs are generation 0."""
    designs = {(d.number, d.name): d for d in Archive(path).designs}.values()  # some are in twice
    return [(d.number, d.imported.score) for d in designs if d.imported]


def race(generations: Sequence[int], scores: list[list[float]]) -> tuple[int, list[int]]:
    """The winner, and how many tasks each design ran."""
    n_tasks, totals = len(scores[0]), [sum(row) for row in scores]
    complete: list[int] = []
    done = []
    for design, generation in enumerate(generations):
        seen = [other for other in complete if generations[other] <= max(0, generation - LAG)]
        size = n_tasks
        if generation and seen:
            leader = scores[max(seen, key=totals.__getitem__)]
            stops = (n for n in stages(n_tasks) if not can_still_lead(scores[design][:n], leader))
            size = next(stops, n_tasks)
        done.append(size)
        if size == n_tasks:
            complete.append(design)
    return max(complete, key=totals.__getitem__), done


def simulate(designs: list[tuple[int, float]], shared: float, n_tasks: int, runs: int) -> Result:
    rng = np.random.default_rng(0)
    generations, truth = [number for number, _ in designs], np.array([p for _, p in designs])
    skill = np.array([NormalDist().inv_cdf(p) for p in truth.clip(1e-9, 1 - 1e-9)])
    losses, shares = [], []
    for _ in range(runs):
        difficulty, luck = rng.normal(size=n_tasks), rng.normal(size=(len(truth), n_tasks))
        scores = 1.0 * (shared**0.5 * difficulty + (1 - shared) ** 0.5 * luck < skill[:, None])
        winner, done = race(generations, scores.tolist())
        losses.append(100 * (truth[scores.sum(axis=1).argmax()] - truth[winner]))
        shares.append(np.array(done) / n_tasks)
    used = np.mean(shares, axis=0)
    raced = used[np.array(generations) > 0]
    return Result(used.mean(), raced.mean(), float(np.mean(losses)), np.std(losses) / runs**0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", nargs="+", type=Path)
    parser.add_argument("--tasks", type=int, default=128)
    parser.add_argument("--runs", type=int, default=2000)
    args = parser.parse_args()
    print("| Archive | Tasks | Trials, all designs | Generated only | Points lost |")
    print("| --- | --- | --- | --- | --- |")
    for path in args.archives:
        for name, shared in DIFFICULTIES.items():
            result = simulate(accuracies(path), shared, args.tasks, args.runs)
            print(
                f"| {path.stem} | {name} | {result.trials:.1%} | {result.raced_trials:.1%} "
                f"| {result.loss:.2f} ± {result.loss_error:.2f} |"
            )


if __name__ == "__main__":
    main()
