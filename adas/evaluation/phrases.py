"""Scores and costs in words, the same in messages, tables and prompts."""

import math

from adas.records.designs import Design
from adas.records.scores import RUBRIC_TOTAL, Difference, Evaluation

SPLITS = {"train": "training", "valid": "validation", "test": "held-out", "all": ""}


def money(usd: float | None) -> str:
    if usd is None:
        return "unknown"
    decimals = max(4, 1 - math.floor(math.log10(usd))) if 0 < usd < 0.1 else 2
    return f"${usd:,.{decimals}f}"  # at least two significant digits


def points(difference: Difference) -> str:
    mean, low, high = (100 * x for x in (difference.mean, difference.low, difference.high))
    return f"{mean:+.1f} points (interval {low:+.1f} to {high:+.1f})"


def count(number: float, noun: str) -> str:
    return f"{round(number, 1):,.10g} {noun}{'' if number == 1 else 's'}"


def share(evaluation: Evaluation) -> str:
    """The score with its 95% interval."""
    if evaluation.score is None:
        return "no tests"
    return f"{evaluation.score:.0%} ({evaluation.low:.0%} to {evaluation.high:.0%})"


def sample(evaluation: Evaluation) -> str:
    return count(evaluation.n, f"{SPLITS[evaluation.split]} task".strip())


def expense(evaluation: Evaluation) -> str:
    return money(evaluation.cost_usd) if evaluation.cost_usd else f"{evaluation.tokens:,.0f} tokens"


def cautions(evaluation: Evaluation) -> list[str]:
    notes = {
        "partial: stopped early": evaluation.partial,
        "has validation answers in its code": evaluation.leaks_answers,
        count(evaluation.faults, "fault"): evaluation.faults,
        f"{evaluation.without_files} without files": evaluation.without_files,
        f"{evaluation.cut_off} cut off (raise --max_tokens)": evaluation.cut_off,
    }
    return [note for note, applies in notes.items() if applies]


def result(evaluation: Evaluation) -> str:
    parts = [f"{share(evaluation)} on {sample(evaluation)}"]
    if evaluation.rubric:
        parts.append(f"judge {evaluation.rubric.total:.0f}/{RUBRIC_TOTAL}")
    parts.append(f"{count(evaluation.calls, 'call')} and {expense(evaluation)} a task")
    return ", ".join(parts + cautions(evaluation))


def standing(design: Design) -> str:
    if design.evaluation:
        return result(design.evaluation)
    return f"{design.fitness} (imported)" if design.imported else "not scored"


def title(design: Design) -> str:
    name = " ".join(design.name.split())[:80]
    return f"generation {design.label}, {name}" if design.number else name


def figures(evaluation: Evaluation) -> list[str]:
    """What the domain measures beside the score."""
    found, lines = evaluation.figures, []
    if "macro_f1" in found:
        lines.append(f"Macro-F1: {found['macro_f1']:.2f}.")
    if confusions := found.get("confusions"):
        listed = (f"{c['expected']} taken for {c['answered']} ({c['count']})" for c in confusions)
        lines.append(f"Commonest confusions: {'; '.join(listed)}.")
    if fields := found.get("fields"):
        lines.append(f"By field: {', '.join(f'{name} {s:.0%}' for name, s in fields.items())}.")
    return lines
