"""Gathers what each design's page shows, within bounds that keep a large run quick."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from adas.errors import AdasError
from adas.evaluation.harness import Harness
from adas.evaluation.standins import dry_run
from adas.projects import read_project
from adas.records.designs import Design
from adas.records.outcomes import Outcome
from adas.records.scores import Split, Trial
from adas.store.run import Run
from adas.templates import clip
from adas.views.report.timeline import Timeline, timeline_of
from adas.views.wiring import Wiring, fullest, wiring_changes

MOST_DESIGNS = 320
MOST_TRIALS = 15_000  # read from the journal, for all designs together
MOST_DRY_RUNS = 64
MOST_RESULTS = 24  # listed for one design and split
FILE_CHARACTERS = 2_500_000  # shared among the designs
WINNER_FILE_CHARACTERS = 300_000


@dataclass(frozen=True)
class Results:
    """A design's trials on one split, the worst first."""

    split: Split
    trials: list[Trial]
    total: int


@dataclass
class Detail:
    design: Design
    results: list[Results]
    projects: dict[str, dict[str, str]]  # by task
    wiring: Wiring | None = None
    timeline: Timeline | None = None
    task: str = ""  # of the trial that the wiring is from; none for a dry run
    fault: str = ""  # that ended this trial or dry run
    changes: list[str] | None = None  # in wiring, since the first parent


def details_of(run: Run, order: Sequence[Design], harness: Harness) -> list[Detail]:
    """For as many of the first designs as the bounds allow."""
    tasks, settings = run.tasks, run.settings
    trials_each = len(tasks.valid) * settings.n_repeat if tasks and settings else 1
    designs = order[: min(MOST_DESIGNS, 1 + MOST_TRIALS // max(trials_each, 1))]
    held_out = {task.id for task in tasks.test} if tasks else set()
    details: list[Detail] = []
    for design in designs:
        room = FILE_CHARACTERS // len(designs) if details else WINNER_FILE_CHARACTERS
        details.append(_recorded(run, design, held_out, room * builds_projects(design, harness)))
    _dry_run([detail for detail in details if not detail.wiring][:MOST_DRY_RUNS], harness)
    wirings = {detail.design.label: detail.wiring for detail in details}
    for detail in details:
        before = wirings.get(detail.design.parents[0]) if detail.design.parents else None
        if before and detail.wiring:
            detail.changes = wiring_changes(before, detail.wiring)
    return details


def builds_projects(design: Design, harness: Harness) -> bool:
    """An imported archive names no domain, but only projects were ever marked by a judge."""
    if not design.evaluation:
        return bool(design.imported and design.imported.is_marks)
    return harness.domain.builds_projects or design.evaluation.rubric is not None


def _recorded(run: Run, design: Design, held_out: set[str], room: int) -> Detail:
    # A run that changed its agent model has trials that no score of this design is from.
    models = tuple(f"/{e.agent_model}" for e in (design.evaluation, design.test_evaluation) if e)
    trials = [trial for trial in run.trials(design) if trial.key.endswith(models or "")]
    results = [
        _results("valid", [trial for trial in trials if trial.task not in held_out]),
        _results("test", [trial for trial in trials if trial.task in held_out]),
    ]
    detail = Detail(design, [split for split in results if split.total], _projects(trials, room))
    if trial := fullest(trials):
        detail.wiring = Wiring.of(trial.steps, design.code)
        detail.timeline = timeline_of(run.journal, trial, detail.wiring)
        detail.task, detail.fault = trial.task, str(trial.fault or "")
    return detail


def _results(split: Split, trials: list[Trial]) -> Results:
    worst = sorted(trials, key=lambda trial: (trial.score or 0, trial.task, trial.repeat))
    light = [
        trial.model_copy(update={"answer": None, "steps": []}) for trial in worst[:MOST_RESULTS]
    ]
    return Results(split, light, len(trials))


def _projects(trials: Sequence[Trial], room: int) -> dict[str, dict[str, str]]:
    """Whole projects while they fit in `room` characters. The first is clipped to fit."""
    projects: dict[str, dict[str, str]] = {}
    for trial in sorted(trials, key=lambda trial: (trial.task, trial.repeat)):
        if room <= 0 or trial.task in projects:
            continue
        with suppress(ValueError):  # the trial's feedback says why it has no files
            files = read_project(trial.answer)
            size = sum(len(path) + len(text) for path, text in files.items())
            if size <= room:
                projects[trial.task] = files
            elif not projects:
                projects[trial.task] = {p: clip(t, room // len(files)) for p, t in files.items()}
            room -= size
    return projects


def _dry_run(details: Sequence[Detail], harness: Harness) -> None:
    def outcome_of(detail: Detail) -> Outcome:
        return dry_run(harness, detail.design.code)

    # Where no isolation works, the report goes without these diagrams.
    with ThreadPoolExecutor(4) as pool, suppress(AdasError):
        for detail, outcome in zip(details, pool.map(outcome_of, details), strict=True):
            detail.wiring = Wiring.of(outcome.steps, detail.design.code)
            detail.fault = str(outcome.fault or "")
