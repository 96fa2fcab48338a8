"""One HTML file for a run. It works offline, and loads nothing."""

import base64
import hashlib
import shlex
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import jinja2
from markupsafe import Markup

from adas.evaluation import phrases
from adas.evaluation.harness import Harness
from adas.records.designs import Design
from adas.records.scores import RUBRIC_TOTAL
from adas.store.files import write_atomically
from adas.store.ranking import ranked
from adas.store.run import Run
from adas.templates import clip
from adas.views.report import wording
from adas.views.report.charts import charts_of
from adas.views.report.details import Detail, builds_projects, details_of
from adas.views.report.graphs import draw_family, draw_wiring
from adas.views.report.highlight import highlight
from adas.views.report.privacy import scrubber

PAGE = Path(__file__).parent / "page"
DETAIL_BYTES = 12_000_000


def write_report(run: Run, harness: Harness, out: Path) -> None:
    order = ranked(run.designs)
    ranks = {design.label: rank for rank, design in enumerate(order, 1)}
    order += [design for design in run.designs if design.label not in ranks]
    environment = _environment(run)
    wanted = details_of(run, order, harness)
    pages = _design_pages(wanted, environment)
    details = {detail.design.label: detail for detail in wanted[: len(pages)]}
    link = partial(wording.link, shown=details)
    style, script = ((PAGE / name).read_text("utf-8") for name in ("report.css", "report.js"))
    page = environment.get_template("report.html").render(
        run=run,
        order=order,
        ranks=ranks,
        winner=details[order[0].label] if ranks else None,
        command=_command(run, order[0], harness) if ranks else "",
        details=details,
        pages=pages,
        link=link,
        charts=charts_of(run.designs, link),
        family=draw_family(order, link),
        style=Markup(style),
        script=Markup(script),
        policy=_policy(style, script),
    )
    write_atomically(out, page.encode(errors="replace"))


def _design_pages(details: Sequence[Detail], environment: jinja2.Environment) -> list[Markup]:
    """As many as fit, so that no run makes a file too large to open."""
    template, pages, size = environment.get_template("design.html"), [], 0
    for detail in details:
        pages.append(Markup(template.render(vars(detail))))
        size += len(pages[-1].encode(errors="replace"))
        if size > DETAIL_BYTES:
            break
    return pages


def _environment(run: Run) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {
        "say": wording,
        "phrases": phrases,
        "draw_wiring": draw_wiring,
        "FULL_MARKS": RUBRIC_TOTAL,
    }
    environment.filters |= {"clip": clip, "highlight": highlight, "scrub": scrubber(run)}
    return environment


def _command(run: Run, winner: Design, harness: Harness) -> str:
    command = shlex.join(["adas", "run", winner.label, "--archive", run.path.name])
    return f'{command} --task "..."' + (" --out app/" if builds_projects(winner, harness) else "")


def _policy(style: str, script: str) -> str:
    """Allows this very style sheet and script, and nothing else."""

    def source(text: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

    return (
        f"default-src 'none'; style-src {source(style)}; script-src {source(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
