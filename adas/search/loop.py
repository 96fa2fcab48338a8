"""The search loop."""

import logging
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor, wait

from adas.errors import AdasError, BudgetReached
from adas.evaluation import phrases
from adas.evaluation.evaluator import Evaluator, map_all
from adas.evaluation.verdict import deliver_verdict, likely_cost, verdict_is_due
from adas.records.designs import Design
from adas.records.tasks import Tasks
from adas.search.claims import Claims
from adas.search.generation import Generation, score
from adas.store.run import Run
from adas.store.seeds import load_design

log = logging.getLogger("adas")
DESIGNS_SCORED_AT_ONCE = 16


class Search:
    def __init__(self, run: Run, tasks: Tasks, evaluator: Evaluator, rescore: bool = False):
        self.run, self.tasks, self.evaluator = run, tasks, evaluator
        self.settings, self.client = evaluator.settings, evaluator.client
        names = self.settings.seeds or evaluator.harness.domain.seeds
        self.seeds = [] if run.designs else [load_design(name) for name in dict.fromkeys(names)]
        self.unscored = [design for design in run.designs if rescore and not design.evaluation]
        self.numbers = range(run.archive.last_generation + 1, self.settings.n_generation + 1)
        self.pool = ThreadPoolExecutor(max(self.settings.parallel, DESIGNS_SCORED_AT_ONCE))

    @property
    def is_complete(self) -> bool:
        work = self.seeds or self.unscored or self.numbers
        return not work and not verdict_is_due(self.run, self.tasks.test)

    def carry_out(self) -> None:
        if not self.unscored and (imported := sum(not d.evaluation for d in self.run.designs)):
            log.warning(
                "%d entries have imported scores or none. Those guide the search until it has a "
                "score of its own, and are never ranked with ours. --rescore scores them again.",
                imported,
            )
        try:
            self._score_starting_designs()
            self._score_imported_designs()
            self._evolve()
        except BudgetReached:
            if self.client.budget.set_aside:
                self._conclude()
            raise
        else:
            self._conclude()
        finally:
            self.pool.shutdown(wait=False, cancel_futures=True)

    def _evolve(self) -> None:
        """Generation n starts when n - P is archived and sees nothing later, so timing is moot."""
        claims, parallel = Claims(self.run), self.settings.parallel
        in_flight: deque[Future[Design]] = deque()
        try:
            self._set_money_aside()
            for number in self.numbers:
                if len(in_flight) == parallel:
                    self._archive(in_flight.popleft().result())
                # Imported entries record no change, and were all there from the start.
                known = [
                    d for d in self.run.designs if d.number <= number - parallel or not d.change
                ]
                claims.expect(number)
                generation = Generation(number, known, self.evaluator, self.tasks.valid, claims)
                in_flight.append(self.pool.submit(generation.run))
            while in_flight:
                self._archive(in_flight.popleft().result())
        except AdasError as error:
            if not isinstance(error, BudgetReached):
                self.client.halt(error)
            wait(in_flight)  # what they have paid for reaches the journal
            raise

    def _archive(self, design: Design) -> None:
        self.run.journal.sync()
        self.run.archive.append(design)
        self._set_money_aside()
        self._announce(design)

    def _score_starting_designs(self) -> None:
        if not self.seeds:
            return
        log.info("Scoring %s.", phrases.count(len(self.seeds), "starting design"))
        designs = map_all(self.pool, self._score, self.seeds)
        self.run.archive.append(*designs)
        scores = {design.evaluation.score for design in designs if design.evaluation}
        if scores in ({0}, {1}):
            log.warning(
                "Every starting design scores %s, so these tasks can't tell designs apart. "
                "Use %s tasks or another --agent_model.",
                *(("0%", "easier") if scores == {0} else ("100%", "harder")),
            )

    def _score_imported_designs(self) -> None:
        for design in map_all(self.pool, self._score, self.unscored):
            values = design.model_dump(mode="json", include={"fitness", "evaluation"})
            self.run.archive.annotate(design, **values)

    def _score(self, design: Design) -> Design:
        scored = score(design, self.evaluator, self.tasks.valid)
        self._announce(scored)
        return scored

    def _set_money_aside(self) -> None:
        budget = self.client.budget
        trials = len(self.tasks.test) * self.settings.n_repeat
        budget.set_aside = min(likely_cost(self.run, trials), budget.cap / 2)

    def _conclude(self) -> None:
        self.client.budget.set_aside = 0
        if verdict_is_due(self.run, self.tasks.test):
            log.info(
                "Testing the winner on %s.", phrases.count(len(self.tasks.test), "held-out task")
            )
            deliver_verdict(self.run, self.evaluator, self.tasks.test)

    def _announce(self, design: Design) -> None:
        title = phrases.title(design)
        log.info("%s: %s", title.replace("generation", "Generation", 1), phrases.standing(design))
