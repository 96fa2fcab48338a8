"""What `adas evaluate` reports: scores, a paired comparison, its gates and the answers."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import Any

from adas.evaluation import phrases
from adas.evaluation.evaluator import Scored
from adas.evaluation.statistics import paired_difference
from adas.records.scores import RUBRIC_TOTAL, Difference, Evaluation
from adas.records.tasks import as_text

FLIPS_LISTED = 20
ROUNDING = 1e-9
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
FINDINGS = {"gain": "better than", "loss": "worse than", "none": "not measurably different from"}


def as_json(scored: Scored, baseline: Scored | None) -> dict[str, Any]:
    """`cost_usd` is for all of the design's trials."""
    result = scored.evaluation
    row = {"name": scored.design.name, **_figures(result), **result.figures}
    row |= {"cost_usd": result.cost_usd and result.cost_usd * result.trials}
    row |= {"latency_s": result.latency_s}
    if baseline and baseline is not scored and (difference := _difference(scored, baseline)):
        fixed, broke = _flips(scored, baseline)
        row["against"] = {"name": baseline.design.name, **dict(difference)}
        row["against"] |= {"fixed": fixed, "broke": broke}
    return row


def in_words(scored: Scored, baseline: Scored | None) -> Iterator[str]:
    yield f"{phrases.title(scored.design)}: {phrases.result(scored.evaluation)}"
    yield from (f"  {line}" for line in phrases.figures(scored.evaluation))
    if baseline and baseline is not scored and (difference := _difference(scored, baseline)):
        rival = phrases.title(baseline.design)
        yield f"  It is {FINDINGS[difference.finding]} {rival}: {phrases.points(difference)}."
        for verb, tasks in zip(("Better", "Worse"), _flips(scored, baseline), strict=True):
            more = ", ..." if len(tasks) > FLIPS_LISTED else ""
            listed = f": {', '.join(tasks[:FLIPS_LISTED])}{more}" if tasks else ""
            yield f"  {verb} on {phrases.count(len(tasks), 'task')}{listed}"


def gate_failures(
    scored: Scored, baseline: Scored | None, max_drop: float | None, fail_under: float | None
) -> Iterator[str]:
    name, score = phrases.title(scored.design), _figures(scored.evaluation)["score"] or 0
    if fail_under is not None and score < fail_under - ROUNDING:
        yield f"Failed: {name} scores {score:.3g}, which is below --fail_under {fail_under:g}."
    if baseline and max_drop is not None:
        drop = (_figures(baseline.evaluation)["score"] or 0) - score
        if drop > max_drop + ROUNDING:
            yield f"Failed: {name} drops by {drop:.3g}, which is more than --max_drop {max_drop:g}."


def answers_csv(results: Sequence[Scored]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        ["design", "task", "repeat", "score", "inputs", "targets", "answer", "feedback"]
    )
    for scored in results:
        for task, trial in scored.trials:
            names = map(_as_cell, (scored.design.name, task.id))
            texts = map(_as_cell, (task.inputs, task.targets, trial.answer, trial.feedback))
            writer.writerow([*names, trial.repeat, trial.score, *texts])
    return text.getvalue().encode("utf-8-sig", errors="replace")  # Excel needs the mark


def _as_cell(value: Any) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    text = "" if value is None else as_text(value)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) or text[:1].isspace() else text


def _figures(result: Evaluation) -> dict[str, Any]:
    figures = result.model_dump(include={"score", "low", "high", "n", "split", "faults", "cut_off"})
    if result.score is None and (rubric := result.rubric):  # the judge's total and its range
        marks = {"score": rubric.total, "low": min(rubric.totals), "high": max(rubric.totals)}
        figures |= {name: total / RUBRIC_TOTAL for name, total in marks.items()}
    return figures


def _pairs(scored: Scored, baseline: Scored) -> dict[str, tuple[float, float]]:
    theirs = baseline.evaluation.task_scores
    both = ((task, ours, theirs[task]) for task, ours in scored.evaluation.task_scores.items())
    return {task: (a, b) for task, a, b in both if a is not None and b is not None}


def _difference(scored: Scored, baseline: Scored) -> Difference | None:
    pairs = _pairs(scored, baseline).values()
    return paired_difference([a for a, _ in pairs], [b for _, b in pairs]) if pairs else None


def _flips(scored: Scored, baseline: Scored) -> tuple[list[str], list[str]]:
    pairs = _pairs(scored, baseline).items()
    return [task for task, (a, b) in pairs if a > b], [task for task, (a, b) in pairs if a < b]
