"""From a briefing to a design that has passed the gates and a smoke run."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from adas.errors import BadReply, PromptTooLong
from adas.evaluation.check import never_saw_task
from adas.records.designs import Design
from adas.records.tasks import Task
from adas.search.change import Plan
from adas.search.conversation import Conversation
from adas.search.evidence import Evidence
from adas.search.gates import Gate, Submission
from adas.search.proposal import Draft
from adas.search.structure import Structure
from adas.search.testing import Tester
from adas.templates import render


class Failed(Exception):
    """This attempt is over, and the generation tries afresh."""

    def __init__(self, reason: str, design: Design | None = None):
        super().__init__(reason)
        self.design = design


class Refused(Failed):
    """A gate turned the proposal away, and no other took its place."""


@dataclass
class Proposing:
    talk: Conversation
    tester: Tester
    structure: Structure
    gates: Sequence[Gate]
    others: Callable[[], Sequence[Design]]
    record: Callable[[str, Design, str], object]

    def __post_init__(self) -> None:
        self.plan = self.talk.briefing.plan

    def design(self, number: int, paid_for: Design | None, debug_max: int) -> Design:
        try:
            design = self._take_up(paid_for) if paid_for else self._accepted(number, self._draft())
            repairs = 0
            while fault := self._fault(design):
                if (repairs := repairs + 1) > debug_max or self.plan.change.write:
                    raise Failed(fault, design)
                design = self._accepted(number, self.talk.revise("repair", fault=fault))
        except (BadReply, PromptTooLong) as error:
            raise Failed(f"The meta agent gave no design. {error}") from error
        return design

    def _draft(self) -> Draft:
        """An edit takes one call. A new start may get two more, to reflect on it."""
        if write := self.plan.change.write:
            return write(self.tester.history, self.plan.parents)
        draft = self.talk.draft()
        if not self.plan.parents and self.talk.agent.reflects:
            with suppress(BadReply):  # keep the draft so far if a reflection fails
                draft = self.talk.revise("reflect_idea")
                findings = self.structure.findings(draft.code)
                draft = self.talk.revise("reflect_code", findings=findings)
        return draft

    def _take_up(self, design: Design) -> Design:
        """Reuse a proposal from a stopped run.

        It was written for other evidence, so its plan has none, and it is raced on validation
        tasks.
        """
        known = self.tester.history.by_label
        parents = [known[label] for label in design.parents if label in known]
        # With `write` set, the proposal would be replaced by a newly written design.
        change = replace(self.plan.change, write=None)
        self.plan = Plan(change, parents, parents or self.plan.shown, Evidence())
        self.talk.take_up(Draft(design.thought, design.name, design.code))
        # Journals of format 1 recorded neither the parents nor the change.
        told = {"parents": [parent.label for parent in parents], "change": design.change or "anew"}
        design = design.model_copy(update=told)
        if reason := self._refusal(design):
            raise Refused(reason, design)
        self.record("accepted", design, "")
        return design

    def _refusal(self, design: Design) -> str:
        submission = Submission(design, self.plan.shown, self.others, self.structure)
        return next(filter(None, (gate(submission) for gate in self.gates)), "")

    def _accepted(self, number: int, draft: Draft, may_ask_again: bool = True) -> Design:
        design = Design(
            label=str(number),
            generation=number,
            **draft._asdict(),
            parents=[parent.label for parent in self.plan.parents],
            change=self.plan.change.name,
        )
        if not (reason := self._refusal(design)):
            self.record("accepted", design, "")
            return design
        if not may_ask_again or self.plan.change.write:
            raise Refused(reason, design)
        self.record("rejected", design, reason)
        try:
            draft = self.talk.revise("refused", reason=reason)
        except BadReply as error:
            raise Refused(reason, design) from error
        return self._accepted(number, draft, may_ask_again=False)

    def _fault(self, design: Design) -> str:
        # This check calls no model, so it comes before the smoke run.
        for finding in self.structure.findings(design.code):
            if finding.kind == "crash":
                return render("meta/finding", finding=finding, code=design.code)
        (smoke,) = self.tester.run(design, [(self._smoke_task(), 0)])
        if not smoke.fault and never_saw_task(smoke.steps):
            return "The answer never saw the task: nothing that led to it was given taskInfo."
        return str(smoke.fault or "")

    def _smoke_task(self) -> Task:
        """A task that the design will be tried on anyway."""
        tester, plan = self.tester, self.plan
        answered = [trial.task for trial in plan.evidence.failures if not trial.fault]
        if answered and plan.parents and not (tester.has_few_tasks or plan.change.write):
            return tester.tasks[answered[0]]
        return tester.valid[0]
