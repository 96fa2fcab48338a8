"""What changed between two designs."""

import difflib
from collections.abc import Iterator

from rich.text import Text

from adas.evaluation import phrases
from adas.records.designs import Design
from adas.records.scores import RUBRIC_TOTAL
from adas.views.terminal import console, say, table, text
from adas.views.wiring import Wiring, wiring_changes

COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def show_diff(old: Design, new: Design, old_wiring: Wiring, new_wiring: Wiring) -> None:
    for letter, design in (("A", old), ("B", new)):
        say(f"{letter}: {phrases.title(design)}", style="bold")
        say(f"   {phrases.standing(design)}")
    before, after = dict(_figures(old, old_wiring)), dict(_figures(new, new_wiring))
    rows = [_row(name, before.get(name), after.get(name)) for name in before | after]
    console().print("", table(["", "A", "B", "Change"], rows), "")

    say(f"Wiring of A: {old_wiring.summary}", f"Wiring of B: {new_wiring.summary}")
    say(*(f"  {change}" for change in wiring_changes(old_wiring, new_wiring)))
    for verb, these, those in (
        ("added", new_wiring, old_wiring),
        ("removed", old_wiring, new_wiring),
    ):
        agents = [agent for agent in these.agents if agent not in those.agents]
        say(f"Agents {verb}: {', '.join(agents) or 'none'}")

    lines = difflib.unified_diff(
        old.code.splitlines(), new.code.splitlines(), "A", "B", lineterm=""
    )
    patch = Text("\n").join(text(line, COLOURS.get(line[0], "")) for line in lines)
    console().print(Text("\n") + (patch or Text("The code is the same.")), soft_wrap=True)


def _figures(design: Design, wiring: Wiring) -> Iterator[tuple[str, float | None]]:
    """Imported scores have rows of their own, so they are never subtracted from ours."""
    ours = design.evaluation
    if not ours:
        if imported := design.imported:
            scale = RUBRIC_TOTAL if imported.is_marks else 100
            yield f"Imported score, of {scale}", imported.score * scale
        yield "Calls a task", wiring.calls
        return
    if ours.score is not None:
        yield "Score, %", ours.score * 100
    if ours.rubric:
        yield f"Judge, of {RUBRIC_TOTAL}", ours.rubric.total
        yield from ((f"  {item}", mark) for item, mark in ours.rubric.marks.items())
    yield "Calls a task", ours.calls
    yield "Tokens a task", ours.tokens
    yield "Cost a task, $", ours.cost_usd


def _row(name: str, before: float | None, after: float | None) -> list[str]:
    digits = 4 if "$" in name else 1
    shown = ["unknown" if v is None else f"{round(v, digits):,.10g}" for v in (before, after)]
    change = "" if before is None or after is None else f"{round(after - before, digits):+,.10g}"
    return [name, *shown, change]
