"""One generation: brief the meta agent, take a design through the gates, and score it."""

import logging
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from adas.errors import AdasError, BadReply, PromptTooLong, Unanswerable
from adas.evaluation import phrases
from adas.evaluation.check import check, never_saw_task
from adas.evaluation.evaluator import Evaluator, fitness
from adas.records.base import digest
from adas.records.designs import Attempt, Design, generation_scope
from adas.records.scores import Evaluation
from adas.records.tasks import Task
from adas.search.blueprint import Blueprint
from adas.search.briefing import Briefing, system_prompt, worst_trials
from adas.search.claims import Claims
from adas.search.conversation import Conversation, Proposal
from adas.search.leaks import leaks_answers
from adas.search.novelty import near_copy, overused
from adas.search.parents import Plan, choose_plan
from adas.store.ranking import ranked
from adas.templates import render

log = logging.getLogger("adas")
MAX_FAILURES = 5
MAX_REJECTIONS = 3
INDEX_SIZE = 6  # of the best, and as many of the latest
SETBACKS_SHOWN = 6


class Failed(Exception):
    """This attempt is over; the generation tries afresh."""

    def __init__(self, reason: str, design: Design | None = None):
        super().__init__(reason)
        self.design = design


def score(
    design: Design, evaluator: Evaluator, valid: Sequence[Task], leader: Evaluation | None = None
) -> Design:
    evaluation = evaluator.evaluate(design, valid, "valid", judged=True, leader=leader)
    if design.number and leaks_answers(design.code, valid):
        evaluation = evaluation.model_copy(update={"leaks_answers": True})
    return design.model_copy(update={"evaluation": evaluation, "fitness": fitness(evaluation)})


@dataclass
class Generation:
    number: int
    known: Sequence[Design]  # the archive as this generation may see it
    evaluator: Evaluator
    valid: Sequence[Task]
    claims: Claims

    def __post_init__(self) -> None:
        self.settings, self.harness = self.evaluator.settings, self.evaluator.harness
        self.client, self.journal = self.evaluator.client, self.evaluator.client.journal
        self.scope = generation_scope(self.number)
        self.evolving = self.settings.strategy == "evolve"
        self.attempt = sum(attempt.outcome == "failed" for attempt in self._attempts(self.number))

    def run(self) -> Design:
        reasons = []
        with self.claims.deciding(self.number):
            for _ in range(MAX_FAILURES):
                try:
                    return score(self._propose(), self.evaluator, self.valid, self._leader())
                except (Failed, Unanswerable) as failure:
                    self._record("failed", getattr(failure, "design", None), str(failure))
                    reasons.append(str(failure).partition("\n")[0][:200])
                    log.warning("Generation %d failed an attempt. %s", self.number, reasons[-1])
                    self.attempt += 1
            listed = "".join(f"\n  {reason}" for reason in reasons)
            raise AdasError(
                f"Generation {self.number} failed {MAX_FAILURES} times in a row. "
                f"Try again, or try a stronger --model or --blueprint. The reasons:{listed}"
            )

    def _propose(self) -> Design:
        briefing = self._brief()
        self.plan = briefing.plan
        talk = Conversation(
            self.client, self.scope, self.attempt, system_prompt(self.harness), briefing
        )
        try:
            proposal = talk.draft()
            with suppress(BadReply):  # the draft is paid for, and may do as it is
                proposal = talk.revise("reflect_idea")
                proposal = talk.revise("reflect_code", findings=check(self.harness, proposal.code))
            design = self._make_novel(talk, self._as_design(proposal))
            self._record("accepted", design)
            self.claims.decide(self.number)
            return self._make_work(talk, design)
        except (BadReply, PromptTooLong) as error:
            raise Failed(f"The meta agent gave no design. {error}") from error

    def _make_novel(self, talk: Conversation, design: Design) -> Design:
        rejections = 0
        while match := self._twin(design):
            reason = f"A near-copy of {match}."
            if (rejections := rejections + 1) == MAX_REJECTIONS:
                raise Failed(reason, design)
            self._record("rejected", design, reason)
            design = self._as_design(talk.revise("near_copy", match=match))
        return design

    def _make_work(self, talk: Conversation, design: Design) -> Design:
        repairs = 0
        while fault := self._fault(design):
            if (repairs := repairs + 1) > self.settings.debug_max:
                raise Failed(fault, design)
            design = self._make_novel(talk, self._as_design(talk.revise("repair", fault=fault)))
        return design

    def _fault(self, design: Design) -> str:
        for finding in check(self.harness, design.code):  # free, so before any agent is paid
            if finding.kind == "crash":
                return render("meta/finding", finding=finding, code=design.code)
        smoke = self.evaluator.trials.run(design, self.valid[0])
        if not smoke.fault and never_saw_task(smoke.steps):
            return "The answer never saw the task: nothing that led to it was given taskInfo."
        return str(smoke.fault or "")

    def _twin(self, design: Design) -> str:
        if not self.evolving:
            return ""
        in_flight = range(max(self.number - self.settings.parallel + 1, 1), self.number)
        rivals = [*self.known, *(claim for other in in_flight for claim in self.claims.of(other))]
        match = near_copy(design.code, rivals)
        return phrases.title(match) if match else ""

    def _brief(self) -> Briefing:
        if self.settings.strategy == "classic":
            return Briefing(Plan("anew", ()), self.known)
        if self.settings.strategy == "independent":
            return Briefing(Plan("anew", ()), [d for d in self.known if not d.number])
        rng = random.Random(digest(self.settings.shuffle_seed, self.number, self.attempt))
        plan, best = choose_plan(self.known, rng), ranked(self.known)
        shown = plan.parents or best[:1] or self.known[:1]
        listed = {d.label: d for d in [*self.known[-INDEX_SIZE:], *best[:INDEX_SIZE][::-1]]}
        index = [design for design in listed.values() if design not in shown]
        trials = worst_trials(shown[0], self.valid, self.journal) if plan.parents else []
        return Briefing(plan, shown, index, self._setbacks(), overused(self.known), trials)

    def _setbacks(self) -> list[Attempt]:
        settled = self.number - self.settings.parallel
        earlier = [a for n in range(settled - 9, settled + 1) for a in self._attempts(n)]
        own = self._attempts(self.number)
        own = [a for a in own if int(a.key.partition("/")[0]) < self.attempt]
        return [a for a in earlier + own if a.outcome != "accepted" and a.name][-SETBACKS_SHOWN:]

    def _leader(self) -> Evaluation | None:
        leader = next((design.evaluation for design in ranked(self.known)), None)
        is_fair = leader and leader.n == len(self.valid) and not leader.leaks_answers
        return leader if self.evolving and is_fair else None

    def _as_design(self, proposal: Proposal | Blueprint) -> Design:
        return Design(
            label=str(self.number),
            generation=self.number,
            name=proposal.name,
            thought=proposal.thought,
            code=proposal.code,
            parents=[parent.label for parent in self.plan.parents],
            change=self.plan.change,
        )

    def _attempts(self, generation: int) -> list[Attempt]:
        return self.journal.all(Attempt, generation_scope(generation))

    def _record(
        self,
        outcome: Literal["accepted", "rejected", "failed"],
        design: Design | None,
        reason: str = "",
    ) -> None:
        name, code = (design.name, design.code) if design else ("", "")
        key = f"{self.attempt}/{outcome}/{digest(code)}"
        attempt = Attempt(
            scope=self.scope, key=key, outcome=outcome, name=name, code=code, reason=reason
        )
        self.journal.once(Attempt, self.scope, key, lambda: attempt)
