"""Writes each design's page, within bounds that keep a large run quick to write and to open."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import jinja2
from markupsafe import Markup

from adas.errors import AdasError
from adas.evaluation.harness import Harness
from adas.evaluation.standins import dry_run
from adas.records.designs import Design
from adas.records.outcomes import Outcome
from adas.records.scores import Trial
from adas.store.run import Run
from adas.views.measures import measures_of
from adas.views.report import wording
from adas.views.report.story import origin_of
from adas.views.report.trial_list import TrialLister
from adas.views.trials import TrialFinder, builds_projects
from adas.views.wiring import Wiring, design_changes, fullest

MOST_DESIGNS = 320
MOST_TRIALS = 20_000  # read from the journal, for all designs together
MOST_DRY_RUNS = 64
PAGE_BYTES, TRACE_BYTES = 12_000_000, 100_000_000  # without traces, and with them
TRIALS_SHARE = 0.6  # of those bytes
WINNER_SHARES, RANKED_SHARES = 16, 4  # parts of the trials' space; other designs get 1


@dataclass(frozen=True)
class Page:
    inputs: object  # all that it was made from
    html: Markup
    wiring: Wiring | None  # of its fullest trial, or of a dry run


class DesignPages:
    def __init__(self, environment: jinja2.Environment, harness: Harness, traces: bool):
        self.environment, self.harness, self.traces = environment, harness, traces
        self._pages: dict[str, Page] = {}

    def of(self, run: Run, wanted: Sequence[Design], dry_runs: bool) -> dict[str, Page]:
        """By label, for as many of the first designs as the bounds allow."""
        limit = TRACE_BYTES if self.traces else PAGE_BYTES
        counts = _trial_counts(run, wanted)
        designs = {design.label: design for design in run.designs}
        spaces = _spaces([designs[label] for label in counts], TRIALS_SHARE * limit)
        untried = [designs[label] for label, trials in counts.items() if not trials]
        stand_ins = self._dry_runs(untried) if dry_runs else {}
        lister = TrialLister(TrialFinder(run), self.environment, self.traces, builds_projects(run))
        earlier, self._pages = self._pages, {}
        for label, design in designs.items():  # parents come first
            if label in counts:
                related = [*design.parents, *([design.effect.beside] if design.effect else [])]
                others = [(designs.get(other), self._wiring(other)) for other in related]
                stand_in = stand_ins.get(label)
                inputs = design, counts[label], spaces[label], stand_in, others
                page = earlier.get(label)
                if not page or page.inputs != inputs:
                    parts = self._render(design, designs, lister, spaces[label], stand_in)
                    page = Page(inputs, *parts)
                self._pages[label] = page
        return self._within(list(counts), limit)

    def _render(
        self,
        design: Design,
        designs: Mapping[str, Design],
        lister: TrialLister,
        space: int,
        stand_in: Outcome | None,
    ) -> tuple[Markup, Wiring | None]:
        trials, origin = lister.finder.of(design), origin_of(design, designs)
        shown = fullest(trials) or stand_in
        wiring = Wiring.of(shown.steps, design.code) if shown else None
        changes = None
        if wiring and origin.base and (before := self._wiring(origin.base.label)):
            changes = design_changes(origin.base, design, before, wiring)
        html = self.environment.get_template("design.html").render(
            design=design,
            origin=origin,
            changes=changes,
            wiring=wiring,
            stand_in=stand_in,
            listing=lister.listing(design, trials, space, wiring),
            measures=measures_of(design, wiring),
        )
        return Markup(html), wiring

    def _wiring(self, label: str) -> Wiring | None:
        return self._pages[label].wiring if label in self._pages else None

    def _within(self, labels: Sequence[str], limit: int) -> dict[str, Page]:
        pages, size = {}, 0
        for label in labels:
            if size <= limit:
                pages[label] = self._pages[label]
                size += len(pages[label].html)
        return pages

    def _dry_runs(self, designs: Sequence[Design]) -> dict[str, Outcome]:
        chosen = [design for design in designs if not wording.is_refused(design)][:MOST_DRY_RUNS]
        # Where no isolation works, the report goes without these diagrams.
        with ThreadPoolExecutor(4) as pool, suppress(AdasError):
            outcomes = pool.map(lambda design: dry_run(self.harness, design.code), chosen)
            return {design.label: outcome for design, outcome in zip(chosen, outcomes, strict=True)}
        return {}


def _trial_counts(run: Run, wanted: Sequence[Design]) -> dict[str, int]:
    counts: dict[str, int] = {}
    total = 0
    for design in wanted:
        if design.label not in counts and len(counts) < MOST_DESIGNS and total < MOST_TRIALS:
            counts[design.label] = run.journal.count(Trial, design.scope)
            total += counts[design.label]
    return counts


def _spaces(designs: Sequence[Design], total: float) -> dict[str, int]:
    """Each design's bytes for trials, rounded to a power of two so that they seldom change."""
    shares = {design.label: RANKED_SHARES if wording.is_ranked(design) else 1 for design in designs}
    shares |= {design.label: WINNER_SHARES for design in designs[:1]}
    share = 1 << int(total / max(sum(shares.values()), 1)).bit_length() >> 1
    return {label: share * number for label, number in shares.items()}
