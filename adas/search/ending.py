"""The end of a search: the finalists and the verdict, and the money kept aside for them."""

from contextlib import suppress
from dataclasses import dataclass

from adas.errors import BudgetReached
from adas.evaluation.phrases import count
from adas.evaluation.verdict import deliver_verdict, likely_cost, verdict_is_due
from adas.events import Listener, Notice, VerdictGiven
from adas.models.budget import Budget
from adas.search.finalists import Finalists
from adas.search.testing import Scoring
from adas.store.run import Run

VERDICT_SHARE = 0.5  # of the budget, at most
FINALISTS_SHARE = 0.12


@dataclass(frozen=True)
class Ending:
    run: Run
    scoring: Scoring
    finalists: Finalists
    budget: Budget
    emit: Listener

    @property
    def is_due(self) -> bool:
        return self.finalists.is_due or verdict_is_due(self.run, self.scoring.tasks.test)

    def set_money_aside(self) -> None:
        for_finalists = min(self.finalists.likely_cost(), self.budget.cap * FINALISTS_SHARE)
        self.budget.set_aside = self._for_the_verdict() + for_finalists

    def carry_out(self) -> None:
        self.budget.set_aside = self._for_the_verdict()
        if self.finalists.is_due:
            with suppress(BudgetReached):  # the verdict matters more
                self.finalists.carry_out()
        self.budget.set_aside, tasks = 0, self.scoring.tasks.test
        if verdict_is_due(self.run, tasks):
            self.emit(Notice(f"Testing the winner on {count(len(tasks), 'held-out task')}."))
            if verdict := deliver_verdict(self.run, self.scoring.evaluator, tasks):
                self.emit(VerdictGiven(verdict))

    def _for_the_verdict(self) -> float:
        trials = len(self.scoring.pairs(self.scoring.tasks.test))
        return min(likely_cost(self.run, trials), self.budget.cap * VERDICT_SHARE)
