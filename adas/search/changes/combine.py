"""Try several dropped edits together, as each may help too little to show alone."""

from collections.abc import Sequence
from itertools import takewhile

from adas.records.designs import Design
from adas.search.change import Change, Situation
from adas.search.history import History, is_kept, is_validated
from adas.search.merging import merge
from adas.search.proposal import Draft
from adas.search.syntax import without_wording
from adas.templates import render

FEWEST, MOST = 3, 12
RECENT = 20
# New edits to wait for after 0, 1, 2, or 3 and more combinations were dropped in a row.
NEW_EDITS = 0, 1, 4, 12


def _parents(situation: Situation) -> Sequence[Design] | None:
    """The leader, and the edits that did best among those not yet combined."""
    history = situation.history
    if not (situation.is_first_in_flight and (leader := history.leader)):
        return None
    earlier = [design for design in history.designs if design.change == CHANGE.name]
    used = {label for design in filter(is_kept, earlier) for label in design.parents}
    edits = [d for d in history.designs[-RECENT:] if d.label not in used and _is_spare(history, d)]
    dropped = len(list(takewhile(lambda design: not is_kept(design), reversed(earlier))))
    new = sum(edit.number > earlier[-1].number for edit in edits) if dropped else 0
    if new < NEW_EDITS[min(dropped, len(NEW_EDITS) - 1)]:
        return None
    edits.sort(key=lambda design: -history.progress[design.number].lead)
    chosen: list[Design] = []
    code = leader.code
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
    # An edit that fixes just the validation tasks it was shown would only seem to gain.
    validation = history.validation(parent)
    is_fitted = progress.fixed and validation and validation.task_scores.keys() & progress.shown
    is_harmful = len(effect.broke) > len(effect.fixed)
    return is_wording and not (is_validated(design) or is_harmful or is_fitted or progress.quotes)


def _added(history: History, edit: Design, code: str) -> str | None:
    return merge(history.by_label[edit.parents[0]].code, edit.code, code)


def _write(history: History, parents: Sequence[Design]) -> Draft:
    code, edits = parents[0].code, parents[1:]
    for edit in edits:
        code = _added(history, edit, code) or code
    return Draft(render("meta/changes/combine", edits=edits), f"{len(edits)} edits together", code)


CHANGE: Change = Change("combine", "", 300, _parents, write=_write)
