"""An archive as a table, or one design in full."""

from typing import Any

from rich.syntax import Syntax

from adas.evaluation import phrases
from adas.records.designs import Design
from adas.records.scores import RUBRIC_TOTAL, Evaluation
from adas.store.ranking import frontier, ranked
from adas.store.run import Run
from adas.views.terminal import console, safe, say, table
from adas.views.wiring import Wiring

MEASURES = ("score", "low", "high", "n", "cost_usd", "tokens", "calls", "faults", "partial")
ROOM_FOR_LATENCY = 110  # columns


def as_json(run: Run | None, design: Design) -> dict[str, Any]:
    score = design.evaluation.score if design.evaluation else None
    derived = {"score": score, "imported": not design.evaluation}
    return design.model_dump(mode="json") | derived | {"latency_s": run and run.latency(design)}


def as_record(run: Run, design: Design) -> dict[str, Any]:
    """Flat, with the same keys for every design."""
    ours, held_out = design.evaluation, design.test_evaluation
    record = {name: getattr(design, name) for name in ("label", "name", "change", "strategy")}
    record |= {"generation": design.number, "parents": " + ".join(design.parents)}
    record |= {name: getattr(ours, name, None) for name in MEASURES}
    return record | {
        "judge": ours.rubric.total if ours and ours.rubric else None,
        "latency_s": run.latency(design),
        "test_score": held_out and held_out.score,
        "imported_score": design.imported_score,
        "thought": design.thought,
        "code": design.code,
    }


def show_archive(run: Run) -> None:
    best = next((design.label for design in ranked(run.designs)), None)
    efficient = {design.label for design in frontier(run.designs)}
    rows = [
        _row(design, " *" * (design.label == best) + " +" * (design.label in efficient))
        | {"Latency": _seconds(run.latency(design)), "From": _origin(design)}
        | {"Notes": _notes(design)}
        for design in run.designs
    ]
    headings = [name for name in (rows[0] if rows else ()) if any(row[name] for row in rows)]
    if console().width < ROOM_FOR_LATENCY:
        headings = [name for name in headings if name != "Latency"]
    console().print(table(headings, ([row[name] for name in headings] for row in rows)))
    say("", *footnotes(run), style="dim")


def _row(design: Design, marks: str) -> dict[str, str]:
    ours, tests = design.evaluation, design.imported.tests if design.imported else {}
    return {
        "Gen": (design.label if design.number else "start") + marks,
        "Name": " ".join(design.name.split())[:60],
        "Score": _score(ours),
        "Judge": f"{ours.rubric.total:.0f}/{RUBRIC_TOTAL}" if ours and ours.rubric else "",
        "Imported": str(design.imported or ""),
        "Imported test": tests.get("", "").partition(" (")[0],
        "Calls": f"{ours.calls:.3g}" if ours else "",
        "Per task": phrases.expense(ours) if ours else "",
    }


def _score(ours: Evaluation | None) -> str:
    """The score as text. A partial one is on chosen tasks, so it gets no interval."""
    if not ours or ours.score is None:
        return ""
    return f"{ours.score:.0%} of {phrases.sample(ours)}" if ours.partial else phrases.share(ours)


def _seconds(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds:.1f} s"


def _origin(design: Design) -> str:
    return f"{design.change} {' + '.join(design.parents)}".strip()


def _notes(design: Design) -> str:
    outcome = design.effect.outcome if design.effect else ""
    if not (ours := design.evaluation):
        unscored = "score ignored" if design.ignored_score else "not scored"
        return outcome or ("" if design.imported else unscored)
    notes = phrases.cautions(ours.model_copy(update={"partial": False}))
    return ", ".join(filter(None, ["partial", outcome, *notes]) if ours.partial else notes)


def footnotes(run: Run) -> list[str]:
    ours = [design.evaluation for design in run.designs if design.evaluation]
    notes = ["* The best."] if ranked(run.designs) else []
    if ours:
        notes.append("+ Nothing beats it on both score and cost.")
        largest = max(ours, key=lambda evaluation: evaluation.n)
        full = "Full scores" if any(evaluation.partial for evaluation in ours) else "Scores"
        notes.append(f"{full} are on {phrases.sample(largest)}, with 95% intervals.")
    notes += dict.fromkeys(filter(None, (design.ignored_score for design in run.designs)))
    if any(design.imported and not design.evaluation for design in run.designs):
        following = "They are not ranked with ours." if ours else "`best` follows them."
        notes.append(f"Imported scores come from another judge or method. {following}")
    models = {e.agent_model for e in ours}, {e.rubric.model for e in ours if e.rubric}
    for kind, names in zip(("agent", "judge"), models, strict=True):
        if len(names) > 1:
            notes.append(f"These scores mix {kind} models: {', '.join(sorted(names))}.")
    return notes


def show_design(design: Design, wiring: Wiring) -> None:
    say(phrases.title(design), style="bold")
    say(f"Result: {phrases.standing(design)}", f"Wiring: {wiring.summary}")
    if design.evaluation and (figures := phrases.figures(design.evaluation)):
        say(*figures)
    if design.test_evaluation:
        say(f"Held out: {phrases.result(design.test_evaluation)}")
    if design.ignored_score:
        say(design.ignored_score)
    for name, result in design.imported.tests.items() if design.imported else ():
        say(f"Imported test score{name and f' on {name}'}: {result}")
    if design.parents:
        say(f"Made by: {design.change} of {' + '.join(design.parents)}")
    if effect := design.effect:
        say(f"{effect.outcome.capitalize()}: {effect.reason}")
    say("", design.idea, "")
    if rubric := design.evaluation and design.evaluation.rubric:
        rows = (
            (k, f"{v:.1f}", rubric.spread[k], rubric.reasons[k]) for k, v in rubric.marks.items()
        )
        console().print(table(["Item", "Mark", "Spread", "Reason"], rows), "")
    code = Syntax("", "python", theme="ansi_dark").highlight(safe(design.code))
    console().print(code, soft_wrap=True)
