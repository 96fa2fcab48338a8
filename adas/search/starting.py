"""Scores the designs that a run starts from: starting designs, and the best imported ones."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from adas.errors import Unanswerable
from adas.evaluation.evaluator import map_all
from adas.evaluation.phrases import count
from adas.evaluation.verdict import warn_if_unaffordable
from adas.events import Notice
from adas.records.designs import Design
from adas.search.recorder import Recorder
from adas.search.testing import Scoring
from adas.store.ranking import ranked
from adas.store.run import Run
from adas.store.seeds import is_file_name, load_design

log = logging.getLogger("adas")
IMPORTED_SCORED = 3
AT_ONCE = 16


@dataclass(frozen=True)
class ToScore:
    seeds: Sequence[Design]
    imported: Sequence[Design]
    unscored: int  # entries with imported scores or none, those above included


def to_score(
    run: Run, seeds: Sequence[str], defaults: Sequence[str], *, rescore: bool, will_search: bool
) -> ToScore:
    unscored = [d for d in run.designs if not d.evaluation and not d.effect]
    imported = unscored if rescore else []
    if not run.designs:
        seeds = seeds or defaults
    elif run.only_imported and will_search and not rescore:
        imported = _distinct([*ranked(run.designs), *unscored[::-1]])
        seeds = seeds or defaults[:1]
    scored = {design.label: design.code for design in run.designs if not design.number}
    stems = {name: Path(name).stem for name in seeds}
    new = [name for name, stem in stems.items() if not {stem, _label(stem)} & scored.keys()]
    for name in filter(is_file_name, stems):
        if (
            name not in new
            and Path(name).is_file()
            and load_design(name).code not in scored.values()
        ):
            log.warning("%s has changed since it was scored. To add it, give it a new name.", name)
    designs = _with_own_labels(list(map(load_design, new)), set(scored))
    return ToScore(designs, imported, len(unscored))


class Start:
    def __init__(self, run: Run, scoring: Scoring, recorder: Recorder, designs: ToScore):
        self.run, self.scoring, self.recorder, self.emit = run, scoring, recorder, recorder.emit
        self.seeds, self.imported, self.unscored = designs.seeds, designs.imported, designs.unscored

    @property
    def is_due(self) -> bool:
        return bool(self.seeds or self.imported)

    def carry_out(self) -> None:
        if left := self.unscored - len(self.imported):
            first = f" The top {len(self.imported)} are scored first." if self.imported else ""
            message = (
                f"{left + len(self.imported)} entries have imported scores or none, which are "
                f"never ranked with ours.{first} --rescore scores them all."
            )
            self.emit(Notice(message, is_warning=True))
        seeds = self._score_seeds() if self.seeds else []
        imported = self._score(self.imported)
        for design in imported:
            self.recorder.annotate(design, "evaluation")
        if seeds:
            self.recorder.archive(*seeds)
        if self.run.designs:
            warn_if_unaffordable(self.run, self.scoring.evaluator, self.scoring.tasks.test)

    def _score_seeds(self) -> list[Design]:
        self.emit(Notice(f"Scoring {count(len(self.seeds), 'starting design')}."))
        if self.run.designs:
            return self._score(self.seeds)
        designs = self._score_on_answerable_tasks()
        if (score := _common_extreme(designs)) is None:
            return designs
        evaluator, wanted = self.scoring.evaluator, "harder" if score else "easier"
        tied = f"Every starting design scores {score:.0%}, so these tasks can't tell designs apart."
        if not (tasks := evaluator.domain.other_tasks(self.scoring.tasks, harder=bool(score))):
            self.emit(Notice(f"{tied} Use {wanted} tasks or another --agent_model.", True))
            return designs
        self.emit(Notice(f"{tied} Moving to {wanted} tasks.", True))
        self.scoring.tasks = self.run.journal.add(tasks)
        evaluator.prepare(tasks)
        return self._score_on_answerable_tasks()

    def _score_on_answerable_tasks(self) -> list[Design]:
        scoring = self.scoring
        valid = scoring.evaluator.answerable(self.seeds, scoring.tasks.valid)
        scoring.tasks = scoring.tasks.model_copy(update={"valid": valid})
        return self._score(self.seeds)

    def _score(self, designs: Sequence[Design]) -> list[Design]:
        def score(design: Design) -> Design | Unanswerable:
            try:
                return self.scoring.validated(design)
            except Unanswerable as error:
                self.emit(Notice(f"{design.name} is left out. {error}", is_warning=True))
                return error

        pool = ThreadPoolExecutor(AT_ONCE)
        try:
            results = map_all(pool, score, designs)
        finally:  # after Ctrl-C, don't wait for running trials
            pool.shutdown(wait=False, cancel_futures=True)
        scored = [result for result in results if isinstance(result, Design)]
        if not scored and not self.run.designs and results and isinstance(results[0], Exception):
            raise results[0]
        return scored


def _common_extreme(designs: Sequence[Design]) -> float | None:
    """0 or 1, if every design has that score."""
    scores = {design.evaluation.score for design in designs if design.evaluation}
    return scores.pop() if scores in ({0}, {1}) else None


def _distinct(designs: Sequence[Design]) -> list[Design]:
    """The first few, one for each program."""
    first: dict[str, Design] = {}
    for design in designs:
        first.setdefault(design.code, design)
    return list(first.values())[:IMPORTED_SCORED]


def _label(stem: str) -> str:
    """A bare number is a generation's label."""
    return f"seed-{stem}" if stem.isdecimal() else stem


def _with_own_labels(designs: Sequence[Design], taken: set[str]) -> list[Design]:
    """Give each design a unique label, as files in two folders may share a name."""
    labelled: dict[str, Design] = {}
    for design in designs:
        name, number = _label(design.name), 1
        while name in labelled or name in taken:
            number += 1
            name = f"{_label(design.name)}.{number}"
        labelled[name] = design.model_copy(update={"label": name, "name": name})
    return list(labelled.values())
