"""Records what a design fixed and broke, compared with another."""

from statistics import fmean

from adas.records.designs import Design, Effect
from adas.search.testing import Tester

MOST_NAMED = 50
CLEAR = 0.5  # the share of the possible change, up or down, that counts as a fix or a break


def with_effect(
    tester: Tester, design: Design, other: Design | None, kept: bool, reason: str, gain: float = 0
) -> Design:
    ours, theirs = tester.scores(design), tester.scores(other) if other else {}
    shared = [task for task in ours if task in theirs]
    changes: dict[str, tuple[float, float]] = {}
    for task in shared:
        trial = tester.seen.get((design.scope, task, 0))
        if other and trial and trial.cases:
            (before,) = tester.run(other, [(tester.tasks[task], min(theirs[task]))])
            for case, score in trial.cases.items():
                changes[f"{task}: {case}"] = before.cases.get(case, before.score or 0), score
        else:
            changes[task] = fmean(theirs[task].values()), fmean(ours[task].values())
    if design.evaluation and design.evaluation.leaks_answers:
        kept, reason, gain = False, "It has validation answers in its code.", 0
    fixed, broke = flips(changes)
    effect = Effect(
        outcome="kept" if kept else "dropped",
        reason=reason,
        beside=other.label if other else "",
        compared=len(shared),
        fixed=fixed,
        broke=broke,
        gain=gain,
    )
    return design.model_copy(update={"effect": effect})


def flips(scores: dict[str, tuple[float, float]]) -> tuple[list[str], list[str]]:
    """What was fixed and what was broken, from each score before and after."""
    fixed = [name for name, (old, new) in scores.items() if new - old > CLEAR * (1 - old)]
    broke = [name for name, (old, new) in scores.items() if old - new > CLEAR * old]
    return fixed[:MOST_NAMED], broke[:MOST_NAMED]
