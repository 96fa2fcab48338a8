"""Tries the best designs again at the end, so that the winner isn't just the luckiest."""

from contextlib import suppress

from adas.errors import Unanswerable
from adas.evaluation.phrases import count
from adas.events import Notice
from adas.records.designs import Design, Progress
from adas.search.history import is_validated
from adas.search.recorder import Recorder
from adas.search.testing import Scoring
from adas.store.ranking import ranked, tied_with_best
from adas.store.run import Run

FEWEST_TASKS = 4  # on fewer, a second round of trials would tell little
ERRORS = 2.5  # how many standard errors behind the best a finalist may be
SCOPE = "finalists"


class Finalists:
    def __init__(self, run: Run, scoring: Scoring, recorder: Recorder, most: int):
        self.run, self.scoring, self.recorder, self.most = run, scoring, recorder, most

    @property
    def is_due(self) -> bool:
        """Whether the search has added designs since the finalists were last tried again."""
        has_searched = self.most and any(design.effect for design in self.run.designs)
        return bool(has_searched) and not self.run.journal.get(Progress, SCOPE, self._key)

    def likely_cost(self) -> float:
        """The cost of validating the leader, plus one more round of trials for each finalist."""
        evaluations = [design.evaluation for design in ranked(self.run.designs)[: self.most]]
        each = [evaluation.cost_usd or 0 for evaluation in evaluations if evaluation]
        return sum(each + each[:1]) * len(self.scoring.pairs(self.scoring.tasks.valid))

    def carry_out(self) -> None:
        scoring, recorder = self.scoring, self.recorder
        leader = recorder.history(self.run.archive.last_generation).leader
        if leader and not is_validated(leader) and not self.run.find(leader.label).full_evaluation:
            with suppress(Unanswerable):
                recorder.annotate(scoring.validated(leader), "full_evaluation")
        tied = tied_with_best(self.run.designs, ERRORS)
        others = sorted(tied[1:], key=lambda design: not leader or design.label != leader.label)
        finalists = [*tied[:1], *others][: self.most]
        if len(finalists) > 1 and len(scoring.tasks.valid) >= FEWEST_TASKS:
            recorder.emit(Notice(f"Trying {count(len(finalists), 'finalist')} again."))
            for design in finalists:
                self._try_again(design)
            # The retried finalists may all now rank below another design.
            for _ in range(self.most):
                self._try_again(self.run.best)
        self.run.journal.add(Progress(scope=SCOPE, key=self._key))

    def _try_again(self, design: Design) -> None:
        if design.final_evaluation or not design.evaluation or design.evaluation.score is None:
            return
        scoring = self.scoring
        with suppress(Unanswerable):
            trials = scoring.run(design, scoring.pairs(scoring.tasks.valid, rounds=2))
            self.recorder.annotate(scoring.scored(design, trials), "final_evaluation")

    @property
    def _key(self) -> str:
        return str(len(self.run.designs))
