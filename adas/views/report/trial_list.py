"""The trials on a design's page: a row each, the worst first, and panels for those that fit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import jinja2
from markupsafe import Markup

from adas.records.designs import Design
from adas.records.scores import Split, Trial
from adas.templates import clip
from adas.views.grading import answer_beside_target, failed_cases, work_of
from adas.views.report.timeline import timeline_of
from adas.views.transcript import Part, events_of, trial_turns
from adas.views.trials import TrialFinder
from adas.views.wiring import Wiring

MOST_ROWS = 300  # for one design and split
SPLITS: tuple[Split, ...] = ("valid", "train", "test", "all")
BYTES_OF_A_DIAGRAM = 5000


@dataclass
class Row:
    trial: Trial
    panel: Markup | None = None


@dataclass
class Results:
    split: Split
    rows: list[Row]
    total: int
    imperfect: int


@dataclass
class Listing:
    results: list[Results] = field(default_factory=list)
    first: Row | None = None  # that is shown until the reader picks another
    diagrams: dict[Wiring, int] = field(default_factory=dict)  # trials that ran alike share one


@dataclass(frozen=True)
class TrialLister:
    finder: TrialFinder
    environment: jinja2.Environment
    traces: bool
    builds_projects: bool

    def listing(
        self, design: Design, trials: Sequence[Trial], space: int, fullest: Wiring | None
    ) -> Listing:
        """Failures get their panels first, until `space` bytes are used. None is cut short."""
        listing = Listing(diagrams={fullest: 0} if fullest else {})
        worst = sorted(trials, key=lambda t: (_merit(t), not t.fault, _naturally(t.task), t.repeat))
        for split in SPLITS:
            if some := [trial for trial in worst if self.finder.split(trial) == split]:
                rows, imperfect = list(map(Row, some[:MOST_ROWS])), sum(_merit(t) < 1 for t in some)
                listing.results.append(Results(split, rows, len(some), imperfect))
        # A held-out task is opened only on request.
        studied = [row for each in listing.results if each.split != "test" for row in each.rows]
        held_out = [row for each in listing.results if each.split == "test" for row in each.rows]
        listing.first = min(studied or held_out, key=_passed, default=None)
        steps = None
        for row in [listing.first, *sorted(studied + held_out, key=_passed)]:
            if row and not row.panel and (space > 0 or row is listing.first):
                if row.trial.steps != steps:  # most of a design's trials run alike
                    steps, wiring = row.trial.steps, Wiring.of(row.trial.steps, design.code)
                known = len(listing.diagrams)
                diagram = listing.diagrams.setdefault(wiring, known)
                row.panel = self._panel(design, row.trial, wiring, diagram, space)
                space -= len(row.panel) + BYTES_OF_A_DIAGRAM * (len(listing.diagrams) - known)
        return listing

    def _panel(
        self, design: Design, trial: Trial, wiring: Wiring, diagram: int, space: int
    ) -> Markup:
        task, events = self.finder.task(trial), events_of(self.finder.run.journal, trial)
        private = {}
        if self.traces:
            work = work_of(trial, task, self.builds_projects)
            private = {
                "task": task,
                "answers": answer_beside_target(trial, task, self.builds_projects),
                "cases": list(failed_cases(trial, task)),
                "turns": list(trial_turns(trial, events)),
            }
        elif self.builds_projects and not (task and task.has_start):  # else it is the user's code
            work = _clipped(work_of(trial, task, self.builds_projects), max(space, 0))
        else:
            work = []
        html = self.environment.get_template("trial.html").render(
            private,
            design=design,
            trial=trial,
            work=work,
            diagram=diagram,
            timeline=timeline_of(events, wiring),
        )
        return Markup(html)


def _passed(row: Row) -> bool:
    return _merit(row.trial) == 1


def _merit(trial: Trial) -> float:
    return float(not trial.fault) if trial.score is None else trial.score


def _naturally(name: str) -> str:
    """So that task-9 sorts before task-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)


def _clipped(files: list[Part], space: int) -> list[Part]:
    if sum(len(file.text) for file in files) <= space:
        return files
    return [replace(file, text=clip(file.text, space // len(files))) for file in files]
