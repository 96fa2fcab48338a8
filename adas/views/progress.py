"""The progress bar: generations, the best score, the spend and where it is heading."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from adas.evaluation.phrases import money
from adas.models.budget import Budget
from adas.records.scores import RUBRIC_TOTAL
from adas.store.run import Run

LAYOUT = "{n}/{total} generations |{bar:16}| {elapsed}, {desc}"


def status(run: Run, total: int, verdict_usd: float) -> str:
    parts, spent = [], run.journal.total
    if best := not run.only_imported and run.best.evaluation:
        marks = f"{best.rubric.total:.0f}/{RUBRIC_TOTAL}" if best.rubric else ""
        parts.append(f"best {marks if best.score is None else format(best.score, '.0%')}")
    parts.append(f"{spent.calls} calls, spent {money(spent.cost_usd)}")
    scored = [design for design in run.designs if design.evaluation]
    if spent.cost_usd and any(design.number for design in scored):
        to_come = max(total - run.archive.last_generation, 0) * spent.cost_usd / len(scored)
        parts.append(f"forecast {money(spent.cost_usd + to_come + verdict_usd)}")
    return ", ".join(parts)


@contextmanager
def progress_bar(run: Run, total: int, budget: Budget) -> Iterator[None]:
    """Drawn only on a terminal or in a notebook."""
    hidden = False if "ipykernel" in sys.modules else None  # None leaves it to tqdm
    done = threading.Event()
    with tqdm(total=total, bar_format=LAYOUT, disable=hidden, leave=False) as bar:

        def redraw() -> None:
            while not bar.disable and not done.wait(0.5):
                bar.n = min(run.archive.last_generation, total)
                bar.set_description_str(status(run, total, budget.set_aside))

        painter = threading.Thread(target=redraw, daemon=True)
        painter.start()
        try:
            yield
        finally:
            done.set()
            painter.join()
