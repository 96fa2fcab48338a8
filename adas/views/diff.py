"""What changed between two designs."""

import difflib

from rich.text import Text

from adas.evaluation import phrases
from adas.records.designs import Design
from adas.views.measures import Measure, measures_of
from adas.views.terminal import console, say, table, text
from adas.views.wiring import Wiring, design_changes

COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def show_diff(old: Design, new: Design, old_wiring: Wiring, new_wiring: Wiring) -> None:
    for letter, design in (("A", old), ("B", new)):
        say(f"{letter}: {phrases.title(design)}", style="bold")
        say(f"   {phrases.standing(design)}")
    before = {measure.heading: measure for measure in measures_of(old, old_wiring)}
    after = {measure.heading: measure for measure in measures_of(new, new_wiring)}
    rows = [_row(name, before.get(name), after.get(name)) for name in before | after]
    console().print("", table(["", "A", "B", "Change"], rows), "")

    say(f"Wiring of A: {old_wiring.summary}", f"Wiring of B: {new_wiring.summary}")
    say(*(f"  {change}" for change in design_changes(old, new, old_wiring, new_wiring)))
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


def _row(name: str, before: Measure | None, after: Measure | None) -> list[str]:
    change = ""
    if before and after and before.value is not None and after.value is not None:
        difference = f"{round(after.value - before.value, after.digits):+,.10g}"
        change = difference if before.basis == after.basis else "on different tasks"
    return [name, str(before or ""), str(after or ""), change]
