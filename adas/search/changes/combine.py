"""Try several dropped edits together, as each may help too little to show alone."""

from collections.abc import Sequence

from adas.records.designs import Design
from adas.search.change import Change, Situation
from adas.search.history import History, is_validated
from adas.search.merging import merge
from adas.search.proposal import Draft
from adas.search.syntax import without_wording
from adas.templates import render

FEWEST, MOST = 4, 8
RECENT = 20


def _parents(situation: Situation) -> Sequence[Design] | None:
    """The leader, and the edits that did best among those not yet combined."""
    history = situation.history
    if not (leader := history.leader):
        return None
    used = {label for d in history.designs if d.change == CHANGE.name for label in d.parents}
    edits = [d for d in history.designs[-RECENT:] if d.label not in used and _is_spare(history, d)]
    edits.sort(key=lambda design: -history.progress[design.number].lead)
    chosen, code = [], leader.code
    for edit in edits:
        if len(chosen) < MOST and (merged := _added(history, edit, code)):
            chosen.append(edit)
            code = merged
    return [leader, *chosen] if len(chosen) >= FEWEST else None


def _is_spare(history: History, design: Design) -> bool:
    """Whether it is a change of wording that was dropped after a few trials, for doing little."""
    effect, progress = design.effect, history.progress.get(design.number)
    if not (effect and progress and effect.outcome == "dropped" and len(design.parents) == 1):
        return False
    parent = history.by_label[design.parents[0]]
    is_wording = without_wording(design.code) == without_wording(parent.code)
    return is_wording and not (is_validated(design) or effect.broke or progress.fixed)


def _added(history: History, edit: Design, code: str) -> str | None:
    return merge(history.by_label[edit.parents[0]].code, edit.code, code)


def _write(history: History, parents: Sequence[Design]) -> Draft:
    code, edits = parents[0].code, parents[1:]
    for edit in edits:
        code = _added(history, edit, code) or code
    return Draft(render("meta/changes/combine", edits=edits), f"{len(edits)} edits together", code)


CHANGE: Change = Change("combine", "", 4, _parents, write=_write)
