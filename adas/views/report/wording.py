"""Scores and names in the pieces that the page lays out."""

import re
from collections.abc import Container
from urllib.parse import quote

from adas.evaluation.phrases import count, figures, sample
from adas.records.designs import Design
from adas.records.scores import RUBRIC_TOTAL, Evaluation, Rubric
from adas.views.naming import tidy

ORIGINS = {
    "repair": "A repair of",
    "rewrite": "A rewording of",
    "prune": "A pruning of the prompts of",
    "rewire": "A rewiring of",
    "simplify": "A simpler form of",
    "cross": "A cross of",
}


def percent(share: float) -> str:
    return f"{share:.0%}"


def work(calls: float, tokens: float) -> str:
    return f"{count(calls, 'call')}, {tokens:,.0f} tokens"


def marks(total: float) -> str:
    return f"{round(total, 1):g} / {RUBRIC_TOTAL}"


def score(evaluation: Evaluation) -> str:
    return "no tests" if evaluation.score is None else percent(evaluation.score)


def basis(evaluation: Evaluation) -> str:
    """What every score is shown with: its interval, its size and its split."""
    if evaluation.low is None or evaluation.high is None:
        return sample(evaluation)
    return f"{interval(evaluation.low, evaluation.high)} on {sample(evaluation)}"


def judging(rubric: Rubric) -> str:
    totals = rubric.totals
    spread = f", from {min(totals)} to {max(totals)}" if len(set(totals)) > 1 else ""
    return count(len(totals), "sample") + spread


def interval(low: float, high: float) -> str:
    return f"{low:.0%} to {high:.0%}"


def is_imported(design: Design) -> bool:
    return not design.evaluation and design.imported is not None


def is_refused(design: Design) -> bool:
    return bool(design.effect and design.effect.outcome == "refused")


def is_partial(design: Design) -> bool:
    """Tried on a few tasks, mostly its parent's failures, so its score says little."""
    return bool(design.evaluation and design.evaluation.partial)


def is_ranked(design: Design) -> bool:
    return not is_partial(design) and bool(design.evaluation or design.imported)


def is_trusted(design: Design) -> bool:
    return bool(design.evaluation) and not flags(design)


def fate(design: Design) -> str:
    """What became of a design that has no full validation score."""
    if not design.effect:
        return "partial"
    return {"kept": "kept, not validated", "dropped": "dropped early"}.get(
        design.effect.outcome, "refused"
    )


def troubles(evaluation: Evaluation) -> dict[str, int]:
    """Trials that gave nothing to score."""
    found = {
        "crashed": evaluation.faults,
        "cut off": evaluation.cut_off,
        "without files": evaluation.without_files,
    }
    return {name: trials for name, trials in found.items() if trials}


def domain_figures(evaluation: Evaluation | None, traces: bool) -> list[str]:
    """The commonest confusions name targets, so only a page with traces has them."""
    if not evaluation or evaluation.partial:
        return []
    shared = {name: x for name, x in evaluation.figures.items() if traces or name != "confusions"}
    return figures(evaluation.model_copy(update={"figures": shared}))


def run_on(idea: str) -> str:
    """The idea with its list items joined into one line, for places that show no line breaks."""
    return re.sub(r"([.:]?)\s*\n *- ", lambda item: f"{item[1] or ';'} ", idea)


def made_by(change: str) -> str:
    return ORIGINS.get(change) or (f"A change ({tidy(change)}) of" if change else "Made from")


def imported_basis(design: Design) -> str:
    ends = design.imported and design.imported.interval
    return f"{interval(*ends)}, imported" if ends else "imported"


def headline(design: Design) -> str:
    """The one figure that stands for a design."""
    if is_partial(design) or is_refused(design):
        return fate(design).partition(" ")[0].rstrip(",")
    if not (evaluation := design.evaluation):
        return f"{design.imported} imported" if is_imported(design) else "not scored"
    if evaluation.score is None and evaluation.rubric:
        return marks(evaluation.rubric.total)
    return score(evaluation)


def flags(design: Design) -> list[str]:
    evaluation = design.evaluation
    found = {
        fate(design): is_partial(design) or is_refused(design),
        "leaks answers": evaluation and evaluation.leaks_answers,
        "imported": is_imported(design),
        "score ignored": design.ignored_score,
    }
    return [flag for flag, applies in found.items() if applies]


def origin(design: Design) -> str:
    if design.generation == "initial":
        return "Starting design"
    return "Generation not recorded" if design.generation is None else f"Generation {design.label}"


def name(design: Design) -> str:
    return tidy(f"{design.label} · {design.name}" if design.number else design.label)


def tooltip(design: Design) -> str:
    if is_partial(design) or is_refused(design):
        return f"{name(design)}: {fate(design)}"
    evaluation = design.evaluation
    notes = [basis(evaluation), *flags(design)] if evaluation else []
    return ", ".join([f"{name(design)}: {headline(design)}", *notes])


def in_url(label: str) -> str:
    return quote(label, safe="", errors="replace")


def address(design: Design, **more: str) -> str:
    choice = {"design": design.label, **more}
    return "#" + "&".join(f"{name}={in_url(value)}" for name, value in choice.items())


def link(design: Design, shown: Container[str]) -> str:
    """Nothing for a design that has no page."""
    return address(design) if design.label in shown else ""
