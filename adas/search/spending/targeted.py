"""Spends trials where an edit should show, and validates in full only a design that could win."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

from adas.errors import Unanswerable
from adas.evaluation.phrases import count
from adas.records.designs import Design
from adas.records.scores import Trial
from adas.search.change import Situation
from adas.search.history import BEYOND_LUCK, History, is_kept, is_validated
from adas.search.leaks import quotes
from adas.search.merging import merge
from adas.search.proposal import Draft
from adas.search.spending import Candidate
from adas.search.spending.effects import with_effect
from adas.search.spending.luck import fixes, still_failed
from adas.search.spending.racing import CHEAPER, race
from adas.search.spending.spread import does_harm, share_of_others_fixed
from adas.search.testing import Tester, fine_score
from adas.store.ranking import costs, merit

ENOUGH_FAILURES = 3  # to drop a change of wiring that helps on none of them
FIX_PRIOR = 0.15  # the chance that an edit fixes any one failure that it was written for
MERGE_PRIOR = 0.8  # the chance that a fix still works once it is merged into the leader
SURE_WITH_FEW_TASKS = 0.5  # as full validation follows at once
TO_MEASURE_LUCK = 9  # how many repeats of failed trials to gather for `History.luck`
SHRINKAGE = 0.35  # the share of an edit's apparent gain that it is credited with


@dataclass(frozen=True)
class Targeted:
    sure: float = 0.75  # the probability of a fix that an edit needs before it is built on
    merges: bool = True
    checks_spread: bool = True
    trials_per_validation: float = 4  # between two validations, as a multiple of the cost of one

    def try_out(self, candidate: Candidate) -> None:
        child, plan, tester = candidate.design, candidate.plan, candidate.tester
        failures = plan.evidence.failures
        if plan.change.write:
            return  # `settle` writes it again on the latest leader, and races it then
        if not (plan.parents and failures):
            candidate.design = race(tester, child)
            return
        parent = plan.parents[0]
        if len(tester.history.second_goes) < TO_MEASURE_LUCK and not tester.has_few_tasks:
            tester.once_more(parent, [trial.task for trial in failures])
        if self.checks_spread and not tester.has_few_tasks:
            shown = [tester.tasks[trial.task] for trial in failures]
            candidate.quotes = quotes(child.code, parent.code, shown, tester.tasks.values())
        sure = 0 if candidate.quotes else self._sure(tester)  # other failures will be the test
        candidate.fixed = fixes(tester, child, parent, failures, FIX_PRIOR, sure)
        candidate.lead = _lead(tester, child, failures)
        is_bold = candidate.structure.is_rewired(child.code, parent.code)
        cost_ratio = _cost_ratio(tester, child, failures)
        is_dearer, saves = cost_ratio > 1 / CHEAPER, cost_ratio < CHEAPER
        may_help_all = is_bold and (candidate.lead > 0 or len(failures) < ENOUGH_FAILURES)
        if candidate.fixed and is_bold and is_dearer:
            candidate.design, candidate.fixed = race(tester, child, has_fixed=True), []
        elif not candidate.fixed and (may_help_all or saves):
            candidate.design = race(tester, child)
        elif not candidate.fixed:
            reason = f"Fixed none of the {count(len(failures), 'failure')} that it was written for."
            candidate.design = with_effect(
                tester, tester.scored_so_far(child), parent, False, reason
            )

    def settle(self, candidate: Candidate) -> None:
        tester, child = candidate.tester, candidate.design
        try:
            if candidate.fixed:
                candidate.design = self._settle_fix(candidate)
            elif candidate.plan.change.write:
                candidate.design = race(tester, _written_again(candidate))
            elif is_kept(child) and (merged := self._on_leader(candidate)):
                raced = race(tester, merged)
                candidate.design = _with_both_parents(raced, child) if is_kept(raced) else child
        except Unanswerable as error:
            if not child.effect:
                partial = tester.scored_so_far(child, finish=False)
                parent = candidate.plan.parents[0]
                candidate.design = with_effect(tester, partial, parent, False, str(error))
        leader = tester.history.leader
        # A kept design triggers a due validation anyway, so wait a little longer for one.
        is_overdue = self._is_due(tester, patience=1.3) and not is_kept(candidate.design)
        if leader and not is_validated(leader) and is_overdue:
            with suppress(Unanswerable):
                leader = tester.validated(leader)
            candidate.validated.append(leader)

    def _settle_fix(self, candidate: Candidate) -> Design:
        """Put the edit on the leader, see what else it does there, and keep it or drop it."""
        tester, original, fixed = candidate.tester, candidate.design, candidate.fixed
        history, shown = tester.history, candidate.plan.evidence.failures
        child, base = original, history.by_label[original.parents[0]]
        gain = _share_fixed(tester, child, fixed, shown) * SHRINKAGE

        def ending(kept: bool, reason: str, validates: bool = False) -> Design:
            scored = tester.validated(child) if validates else tester.scored_so_far(child)
            if validates and _is_worse(history, scored, base):
                kept, reason = False, f"{reason[:-1]}, but did worse in full validation."
            promised = gain * (1 - history.estimates.get(base.label, 0)) * kept
            design = with_effect(tester, scored, base, kept, reason, promised)
            return _with_both_parents(design, original)

        if (merged := self._on_leader(candidate)) and (leader := history.leader):
            still = still_failed(tester, leader, fixed)
            if not fixes(tester, merged, leader, still, MERGE_PRIOR, self._sure(tester)):
                return ending(False, "It helps its parent, but adds nothing to the leader.")
            child, base = merged, leader
        if self.checks_spread and not tester.has_few_tasks:
            if not (share := share_of_others_fixed(candidate, child, base, self.sure)):
                which = "it quotes" if candidate.quotes else "it was shown"
                return ending(False, f"Fixed only the failures that {which}, and no others.")
            gain = min(gain, share * SHRINKAGE)
            if does_harm(tester, child, base):
                return _with_both_parents(race(tester, child, has_fixed=True), original)
        reason = (
            f"Fixed {len(fixed)} of the {count(len(shown), 'failure')} that it was written for."
        )
        could_win = base is history.leader or base.label not in history.estimates
        return ending(True, reason, tester.has_few_tasks or (could_win and self._is_due(tester)))

    def _on_leader(self, candidate: Candidate) -> Design | None:
        """The candidate's edit on the leader, if another generation has improved on its parent."""
        history, child = candidate.tester.history, candidate.design
        if not (self.merges and child.parents and (leader := history.leader)):
            return None
        parent = history.by_label.get(child.parents[0])
        if not parent or parent is leader or not _are_related(history, parent, leader):
            return None
        code = merge(parent.code, child.code, leader.code)
        return (
            _instead(candidate, Draft(child.thought, child.name, code), [leader]) if code else None
        )

    def _is_due(self, tester: Tester, patience: float = 1) -> bool:
        """Whether enough trials have been spent since the last validation to justify another."""
        history, trials = tester.history, len(tester.seen)
        for number, progress in reversed(history.progress.items()):
            design = history.by_label.get(str(number))
            if progress.validated or (design and is_kept(design) and _was_validated(design)):
                break
            trials += len(progress.scores)
        each = len(tester.valid) * tester.scoring.n_repeat
        return trials >= self.trials_per_validation * patience * each

    def _sure(self, tester: Tester) -> float:
        return min(self.sure, SURE_WITH_FEW_TASKS) if tester.has_few_tasks else self.sure


def _written_again(candidate: Candidate) -> Design:
    """The combined design, rebuilt with the generations that ended since it was planned."""
    history, plan = candidate.tester.history, candidate.plan
    parents = plan.change.parents(Situation(history, plan.parents, plan.evidence, True))
    if not (parents and plan.change.write):
        return candidate.design
    return _instead(candidate, plan.change.write(history, parents), parents) or candidate.design


def _instead(candidate: Candidate, draft: Draft, parents: Sequence[Design]) -> Design | None:
    """The draft as this generation's design, unless it crashes."""
    if any(finding.kind == "crash" for finding in candidate.structure.findings(draft.code)):
        return None
    marks = candidate.design.model_dump(include={"label", "generation", "change", "strategy"})
    return Design(**marks, **draft._asdict(), parents=[parent.label for parent in parents])


def _was_validated(design: Design) -> bool:
    return is_validated(design) and design.evaluation is not design.full_evaluation


def _is_worse(history: History, design: Design, base: Design) -> bool:
    ours, theirs = design.evaluation, history.validation(base)
    return bool(ours and theirs and merit(ours) < merit(theirs) - BEYOND_LUCK * history.noise(ours))


def _are_related(history: History, one: Design, other: Design) -> bool:
    return history.lineage(one)[-1] is history.lineage(other)[-1]


def _with_both_parents(design: Design, original: Design) -> Design:
    """The design that the meta agent edited stays the first parent of a merged one."""
    parents = list(dict.fromkeys([*original.parents, *design.parents]))
    return design.model_copy(update={"parents": parents})


def _gains(tester: Tester, child: Design, failures: Sequence[Trial]) -> list[float]:
    scores = tester.scores(child)
    tried = (trial for trial in failures if trial.task in scores)
    return [fmean(scores[t.task].values()) - (fine_score(t) or 0) for t in tried]


def _lead(tester: Tester, child: Design, failures: Sequence[Trial]) -> float:
    return sum(_gains(tester, child, failures)) / len(failures)


def _share_fixed(
    tester: Tester, child: Design, fixed: Sequence[Trial], shown: Sequence[Trial]
) -> float:
    """The failures shown were drawn at random, so about this share of all failures is gone."""
    return max(sum(_gains(tester, child, fixed)), 0) / sum(1 - (fine_score(t) or 0) for t in shown)


def _cost_ratio(tester: Tester, child: Design, failures: Sequence[Trial]) -> float:
    """The child's cost on its parent's failures, against the parent's."""
    ours = [tester.seen[key] for t in failures if (key := (child.scope, t.task, 0)) in tester.seen]
    if len(ours) < len(failures):
        return 1
    our_cost, their_cost = costs([tester.scoring.summarise(some) for some in (ours, failures)])
    return our_cost / their_cost if their_cost else 1
