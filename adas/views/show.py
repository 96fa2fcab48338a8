"""An archive as a table, or one design in full."""

from typing import Any

from rich.syntax import Syntax

from adas.evaluation import phrases
from adas.records.designs import Design
from adas.records.scores import RUBRIC_TOTAL
from adas.store.ranking import ranked
from adas.store.run import Run
from adas.views.terminal import console, safe, say, table
from adas.views.wiring import Wiring


def as_json(design: Design) -> dict[str, Any]:
    score = design.evaluation.score if design.evaluation else None
    return design.model_dump(mode="json") | {"score": score, "imported": not design.evaluation}


def show_archive(run: Run) -> None:
    best = next((design.label for design in ranked(run.designs)), None)
    rows = [_row(design, design.label == best) for design in run.designs]
    headings = [name for name in (rows[0] if rows else ()) if any(row[name] for row in rows)]
    console().print(table(headings, ([row[name] for name in headings] for row in rows)))
    say("", *footnotes(run), style="dim")


def _row(design: Design, is_best: bool) -> dict[str, str]:
    ours = design.evaluation
    parents = " + ".join(design.parents)
    imported = design.imported
    return {
        "Gen": (design.label if design.number else "start") + (" *" if is_best else ""),
        "Name": " ".join(design.name.split())[:60],
        "Score": phrases.share(ours) if ours and ours.score is not None else "",
        "Judge": f"{ours.rubric.total:.0f}/{RUBRIC_TOTAL}" if ours and ours.rubric else "",
        "Imported": str(imported or ""),
        "Calls": f"{ours.calls:.3g}" if ours else "",
        "Per task": phrases.expense(ours) if ours else "",
        "From": f"{design.change} {parents}".strip(),
        "Notes": "; ".join(phrases.cautions(ours)) if ours else "" if imported else "not scored",
    }


def footnotes(run: Run) -> list[str]:
    ours = [design.evaluation for design in run.designs if design.evaluation]
    notes = ["* The best."] if ranked(run.designs) else []
    if ours:
        largest = max(ours, key=lambda evaluation: evaluation.n)
        notes.append(f"Scores are on {phrases.sample(largest)}, with 95% intervals.")
    if any(not design.evaluation for design in run.designs):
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
    if design.test_evaluation:
        say(f"Held out: {phrases.result(design.test_evaluation)}")
    if design.parents:
        say(f"Made by: {design.change} of {' and '.join(design.parents)}")
    say("", design.thought, "")
    if rubric := design.evaluation and design.evaluation.rubric:
        rows = (
            (k, f"{v:.1f}", rubric.spread[k], rubric.reasons[k]) for k, v in rubric.marks.items()
        )
        console().print(table(["Item", "Mark", "Spread", "Reason"], rows), "")
    code = Syntax("", "python", theme="ansi_dark").highlight(safe(design.code))
    console().print(code, soft_wrap=True)
