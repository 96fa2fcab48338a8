"""Runs side by side, and each strategy over its seeds."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any

from adas.evaluation.phrases import money
from adas.records.base import digest
from adas.store.run import Run
from adas.views.terminal import console, say, table

Row = dict[str, Any]


def comparison(runs: Sequence[Run]) -> dict[str, list[Row]]:
    rows = [_row(run) for run in runs]
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        groups[row["strategy"]].append(row)
    return {"runs": rows, "strategies": [_over_seeds(*group) for group in groups.items()]}


def show_comparison(runs: Sequence[Run]) -> None:
    compared = comparison(runs)
    headings = ["Run", "Strategy", "Seed", "Gen", "Calls", "Cost", "Validation", "Held out"]
    rows = (
        [
            *(row["archive"], row["strategy"], "" if row["seed"] is None else row["seed"]),
            *(row["generations"], f"{row['calls']:,}", money(row["cost_usd"])),
            *(_percent(row["score"]), _percent(row["test_score"])),
            "" if row["gain"] is None else f"{row['gain'] * 100:+.1f}",
            row["state"],
        ]
        for row in compared["runs"]
    )
    console().print(table([*headings, "Over resampling", "State"], rows), "")
    summaries = (
        [
            *(row["strategy"], row["runs"], f"{row['calls']:,.0f}"),
            *(_percent(row[name], row[f"{name}_error"]) for name in ("score", "test_score")),
        ]
        for row in compared["strategies"]
    )
    console().print(table(["Strategy", "Runs", "Calls", "Validation", "Held out"], summaries))
    notes = ["Scores are each run's best design's. ± is the standard error over runs."]
    if len({row["tasks"] for row in compared["runs"]}) > 1:
        notes.append("These runs differ in their tasks or their split, which moves scores too.")
    if len({row["agent_model"] for row in compared["runs"]}) > 1:
        notes.append("These runs differ in their agent model.")
    say("", *notes, style="dim")


def _row(run: Run) -> Row:
    settings, tasks, verdict, spent = run.settings, run.tasks, run.verdict, run.journal.total
    best = None if run.only_imported else run.best
    used = sorted({design.strategy for design in run.designs} - {""})
    gain = verdict.differences.get("control") if verdict else None
    seeds = (settings.search_seed, settings.shuffle_seed) if settings else ()
    return {
        "archive": str(run.path),
        "strategy": " + ".join(used) or (settings.strategy if settings else "imported"),
        "seed": next((seed for seed in seeds if seed is not None), None),
        "agent_model": settings and settings.agent_model,
        "tasks": tasks and digest([task.inputs for task in tasks.valid + tasks.test]),
        "state": run.state,
        "generations": run.archive.last_generation,
        "calls": spent.calls,
        "cost_usd": spent.cost_usd if settings else None,
        "best": best and best.label,
        "score": best.evaluation.score if best and best.evaluation else None,
        "test_score": verdict.evaluations["winner"].score if verdict else None,
        "gain": gain and gain.mean,
    }


def _over_seeds(strategy: str, rows: list[Row]) -> Row:
    summary = {"strategy": strategy, "runs": len(rows), "calls": fmean(r["calls"] for r in rows)}
    for name in ("score", "test_score"):
        known = [row[name] for row in rows if row[name] is not None]
        summary[name] = fmean(known) if known else None
        summary[f"{name}_error"] = stdev(known) / len(known) ** 0.5 if len(known) > 1 else None
    return summary


def _percent(share: float | None, error: float | None = None) -> str:
    spread = "" if error is None else f" ± {error * 100:.1f}"
    return "" if share is None else f"{share:.1%}{spread}"
