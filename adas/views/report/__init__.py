"""One HTML file for a run. It works offline, and loads nothing."""

import base64
import copy
import hashlib
import io
from functools import partial
from pathlib import Path

import jinja2
from markupsafe import Markup

from adas.evaluation import phrases
from adas.evaluation.harness import Harness
from adas.records.scores import RUBRIC_TOTAL
from adas.store.files import write_atomically
from adas.store.ranking import cheapest, ranked
from adas.store.run import Run
from adas.templates import clip
from adas.views import summary
from adas.views.report import wording
from adas.views.report.charts import charts_of
from adas.views.report.commands import Commands
from adas.views.report.details import DesignPages
from adas.views.report.dropped import dropped_in
from adas.views.report.graphs import draw_family, draw_wiring
from adas.views.report.highlight import highlight
from adas.views.report.privacy import scrubber
from adas.views.report.standing import standing_of
from adas.views.report.story import story_of

PAGE = Path(__file__).parent / "page"
STYLES = ("report.css", "drawings.css", "phone.css")
SCRIPTS = ("parts.js", "compare.js", "table.js", "place.js", "live.js", "route.js")


def write_report(run: Run, harness: Harness, out: Path, traces: bool = False) -> None:
    """With `traces` the page has tasks, prompts and replies."""
    Report(run, harness, out, traces).write()


class Report:
    """Writing it again redraws only the designs that have changed."""

    def __init__(self, run: Run, harness: Harness, out: Path, traces: bool = False):
        self.run, self.out = run, out
        environment = _environment(run, Commands(run, out), traces)
        self._template = environment.get_template("report.html")
        self._pages = DesignPages(environment, harness, traces)
        style, script = _joined(STYLES), _joined(SCRIPTS)
        self._assets = {"style": style, "script": script, "policy": _policy(style, script)}

    def write(self, dry_runs: bool = True) -> None:
        """Without `dry_runs`, a design with no recorded trial has no diagram."""
        run = _as_it_is_now(self.run)
        best_first = ranked(run.designs)
        winner = best_first[0] if best_first else None
        ranks = {d.label: n for n, d in enumerate(filter(wording.is_ranked, best_first), 1)}
        order = sorted(run.designs, key=lambda design: ranks.get(design.label, len(ranks) + 1))
        by_label = {design.label: design for design in run.designs}
        story = story_of(winner, by_label) if winner and not run.only_imported else []
        first = [step.design for step in reversed(story)] or best_first[:1]
        pages = self._pages.of(run, [*first, *order], dry_runs)
        link = partial(wording.link, shown=pages)
        pieces = self._template.stream(
            self._assets,
            run=run,
            standing=standing_of(run),
            order=order,
            ranks=ranks,
            by_label=by_label,
            winner=winner,
            cheapest=cheapest(run.designs),
            story=story,
            dropped=dropped_in(run),
            pages=pages,
            link=link,
            charts=charts_of(run.designs, link, run.journal),
            family=draw_family(first, order, link),
        )
        page = io.BytesIO()  # as text, a large page and its pieces take several times the memory
        pieces.dump(page, "utf-8", "replace")
        write_atomically(self.out, page.getvalue())


def _as_it_is_now(run: Run) -> Run:
    """A search may archive a design while the page is being written."""
    now = copy.copy(run)
    now.archive = copy.copy(run.archive)
    now.archive.designs = list(run.designs)
    return now


def _environment(run: Run, commands: Commands, traces: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"say": wording, "phrases": phrases, "summary": summary}
    environment.globals |= {"commands": commands, "traces": traces, "draw_wiring": draw_wiring}
    environment.globals["FULL_MARKS"] = RUBRIC_TOTAL
    environment.filters |= {"clip": clip, "highlight": highlight, "scrub": scrubber(run)}
    for name in environment.list_templates(["html"]):
        environment.get_template(name)
    return environment


def _joined(names: tuple[str, ...]) -> Markup:
    return Markup("\n".join((PAGE / name).read_text("utf-8") for name in names))


def _policy(style: str, script: str) -> str:
    """Allows this very style sheet and script, and nothing else."""

    def source(text: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

    return (
        f"default-src 'none'; style-src {source(style)}; script-src {source(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
