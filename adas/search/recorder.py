"""Writes the search's results to the archive and the journal, and tells the listeners."""

import threading
from collections.abc import Sequence

from adas.events import DesignArchived, Event, Listener
from adas.records.designs import Design, Progress, generation_scope
from adas.search.history import History, is_validated
from adas.search.spending import Candidate
from adas.search.testing import fine_score
from adas.store.ranking import ranked
from adas.store.run import Run


class Recorder:
    def __init__(self, run: Run, listeners: Sequence[Listener]):
        self.run, self.listeners = run, listeners
        self._one_at_a_time = threading.RLock()
        numbers = sorted({design.number for design in run.designs if design.effect})
        found = {number: run.journal.get(Progress, generation_scope(number)) for number in numbers}
        self._progress = {number: progress for number, progress in found.items() if progress}

    def emit(self, event: Event) -> None:
        with self._one_at_a_time:
            for listener in self.listeners:
                listener(event)

    def history(self, last: int) -> History:
        return History(self.run.designs, self._progress, last)

    def finish_generation(self, candidate: Candidate) -> None:
        design, tester, calls = candidate.design, candidate.tester, candidate.calls
        scores = ((*key, fine_score(trial)) for key, trial in tester.seen.items())
        progress = Progress(
            scope=generation_scope(design.number),
            scores=[(scope, task, n, s) for scope, task, n, s in scores if s is not None],
            shown=[trial.task for trial in candidate.plan.evidence.failures],
            lead=candidate.lead,
            fixed=len(candidate.fixed),
            quotes=candidate.quotes,
            validated=[earlier.label for earlier in candidate.validated],
            calls=calls | {design.change: calls.get(design.change, 0) + tester.calls},
        )
        self._progress[design.number] = self.run.journal.add(progress)
        for earlier in filter(is_validated, candidate.validated):
            self.annotate(earlier, "full_evaluation")
        self.archive(design)

    def archive(self, *designs: Design) -> None:
        self.run.journal.sync()
        self.run.archive.append(*designs)
        for design in self.run.designs[-len(designs) :]:
            self._announce(design, is_new=True)

    def annotate(self, design: Design, key: str) -> None:
        """Store the design's evaluation under this key of its entry."""
        values = design.model_dump(mode="json", include={"fitness", "evaluation"})
        self.run.journal.sync()
        self.run.archive.annotate(design, fitness=values["fitness"], **{key: values["evaluation"]})
        self._announce(next(d for d in self.run.designs if d.label == design.label), is_new=False)

    def _announce(self, design: Design, is_new: bool) -> None:
        best, spent = ranked(self.run.designs) or [design], self.run.journal.total
        self.emit(DesignArchived(design, is_new, best[0].label, spent.calls, spent.cost_usd))
