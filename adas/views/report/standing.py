"""Where a run stands, and how to go on."""

import math
from dataclasses import dataclass, field
from datetime import datetime

from adas.domains.from_python import FromPython
from adas.evaluation.phrases import money
from adas.settings import Settings
from adas.settings.models import DEFAULT_BUDGET_USD
from adas.store.run import Run

HEADINGS = {
    "running": "Running",
    "finished": "Finished",
    "interrupted": "Interrupted",
    "out of budget": "Stopped by its budget",
    "failed": "Stopped by an error",
}
SPARE = 1.25  # on top of the budget that the generations so far suggest
FOR_ONE_CALL = 1  # dollars; a call is made only if its longest reply could be paid for


@dataclass(frozen=True)
class Standing:
    state: str
    heading: str
    detail: str
    advice: str = ""
    flags: list[str] | None = None  # of the `adas search` that the advice introduces
    done: int = 0
    total: int = 0
    written: datetime = field(default_factory=lambda: datetime.now().astimezone())


def standing_of(run: Run) -> Standing:
    state, settings = run.state, run.settings
    if not settings and run.only_imported and run.designs:
        detail = "This archive came from another tool, without a journal."
        return Standing("imported", "Imported", detail)
    if not settings:
        return Standing("imported", "No journal", "So how far the run got is not recorded.")
    done = run.archive.last_generation
    total, spent = max(settings.n_generation, done), run.journal.total.cost_usd
    detail = f"Generation {done} of {total}"
    if state != "finished" and not run.designs:
        detail += ", scoring the starting designs"
    elif state != "finished" and done == total:
        detail += ", before the closing tests end"
    if spent:
        detail += f", with {money(spent)} of {money(_cap(settings))} spent"
    advice, flags = _next_step(state, settings, done, spent or 0)
    if flags is not None and settings.domain == FromPython.name:  # no file holds its scorer
        given = f" with {flags[0].lstrip('-')}={flags[1]}" if flags else ""
        advice, flags = f"{advice.removesuffix(':')}, call run_search again{given}.", None
    return Standing(state, HEADINGS[state], f"{detail}.", advice, flags, done, total)


def _next_step(
    state: str, settings: Settings, done: int, spent: float
) -> tuple[str, list[str] | None]:
    if state == "finished":
        return "To search further:", ["--n_generation", str(done + max(done, 10))]
    if state == "out of budget":
        enough = SPARE * spent * settings.n_generation / done if done else 0
        budget = _rounded_up(max(enough, SPARE * _cap(settings)) + FOR_ONE_CALL)
        return "To go on with a higher budget:", ["--budget_usd", f"{budget:.10g}"]
    if state == "failed":
        return "Paid work is kept. To go on once the cause is mended:", []
    return "Paid work is kept. To go on:" if state == "interrupted" else "To go on:", []


def _cap(settings: Settings) -> float:
    return DEFAULT_BUDGET_USD if settings.budget_usd is None else settings.budget_usd


def _rounded_up(number: float) -> float:
    """To two significant digits."""
    step = 10.0 ** (math.floor(math.log10(number)) - 1)
    return math.ceil(number / step) * step
