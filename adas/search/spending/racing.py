"""Validates a design in stages, for as long as it could overtake the leader."""

from collections.abc import Sequence
from math import log2

from adas.evaluation.evaluator import scores_of
from adas.evaluation.phrases import count
from adas.evaluation.racing import can_still_lead, stages
from adas.records.designs import Design
from adas.records.scores import Evaluation
from adas.search.history import is_validated
from adas.search.spending.effects import with_effect
from adas.search.testing import Tester
from adas.store.ranking import costs, merit

WORTHWHILE = 0.04  # a smaller gain is not worth the trials that would show it
CHEAPER = 0.85
# The lead to require, in standard errors, and the extra at twice the calls.
DOUBT, DOUBT_IF_DEARER = 0.3, 0.7


def race(
    tester: Tester, design: Design, *, to_the_end: bool = False, has_fixed: bool = False
) -> Design:
    """The design with its evaluation, and its effect against its parent or else the leader."""
    history, valid = tester.history, tester.valid
    leader = history.leader
    beside = history.by_label.get(design.parents[0]) if design.parents else leader
    if not leader or not (theirs := history.validation(leader)):
        return with_effect(tester, tester.validated(design), beside, True, "Validated in full.")
    bar, baseline = history.estimates[leader.label], _in_order(theirs, tester)
    for size in stages(len(valid))[:-1] if baseline and not to_the_end else []:
        ours = tester.scoring.summarise(tester.run(design, tester.scoring.pairs(valid[:size])))
        wanted = WORTHWHILE * (not has_fixed) + doubt(tester, ours, theirs)
        margin = 0 if is_cheaper(ours, theirs) else min(wanted, (1.001 - bar) / 2)
        patience = 1 - _doublings(ours, theirs) / 2  # stop a design sooner if its trials cost more
        if not can_still_lead(scores_of(ours), baseline, bar - merit(theirs) + margin, patience):
            reason = f"Unlikely to overtake the leader, after {count(size, 'validation task')}."
            return with_effect(tester, tester.scored_so_far(design), beside, False, reason)
    design = tester.validated(design)
    if not (history.is_noisy or is_validated(leader)) and outcome(tester, design, theirs, bar)[0]:
        bar = max(bar, merit(theirs) + _gained_since(tester, leader, theirs, design))
    return with_effect(tester, design, beside, *outcome(tester, design, theirs, bar))


def _gained_since(tester: Tester, leader: Design, validation: Evaluation, rival: Design) -> float:
    """What the leader has gained since its lineage was validated, on tasks where the rival gains.

    A rival that was built on the leader would otherwise get the credit for the leader's edits.
    """
    before = {task: score or 0 for task, score in validation.task_scores.items()}
    theirs = rival.evaluation.task_scores if rival.evaluation else {}
    tasks = [task for task in tester.valid if (theirs.get(task.id) or 0) > before.get(task.id, 1)]
    trials = tester.run(leader, [(task, 0) for task in tasks])
    return sum((trial.score or 0) - before[trial.task] for trial in trials) / len(tester.valid)


def outcome(tester: Tester, design: Design, theirs: Evaluation, bar: float) -> tuple[bool, str]:
    """Whether a validated design is kept, and why. `bar` is the leader's likely true score."""
    ours = design.evaluation or theirs
    lead = round(merit(ours) - bar, 9)
    if lead > min(doubt(tester, ours, theirs), (1 - bar) / 2):
        return True, "Ahead of the leader in full validation."
    if is_cheaper(ours, theirs) and merit(ours) >= min(bar, merit(theirs)):
        return True, "As good as the leader and cheaper in full validation."
    if lead > 0:
        return False, "Ahead of the leader by no more than luck would explain."
    return False, "No better than the leader in full validation."


def doubt(tester: Tester, ours: Evaluation, theirs: Evaluation) -> float:
    """The lead that luck may explain. More is asked of a design that makes more calls."""
    return tester.history.noise(theirs) * (DOUBT + DOUBT_IF_DEARER * _doublings(ours, theirs))


def _doublings(ours: Evaluation, theirs: Evaluation) -> float:
    """From 0, for no more calls than theirs, to 1, for twice as many or more."""
    return min(log2(max(ours.calls / max(theirs.calls, 1), 1)), 1)


def is_cheaper(ours: Evaluation, theirs: Evaluation) -> bool:
    our_cost, their_cost = costs([ours, theirs])
    return our_cost < CHEAPER * their_cost


def _in_order(evaluation: Evaluation, tester: Tester) -> Sequence[float]:
    """The scores of the validation tasks, or none if any is missing."""
    scores = [evaluation.task_scores.get(task.id) for task in tester.valid]
    return [] if None in scores else [score or 0 for score in scores]
