"""An archive and its journal, read together."""

import re
from pathlib import Path

from adas.errors import InputError
from adas.legacy.archives import domain_of
from adas.records.base import Setup, Status, digest
from adas.records.designs import Design
from adas.records.scores import LeftOut, Trial, Verdict, mean_latency
from adas.records.tasks import Tasks
from adas.settings import Settings
from adas.store.archive import Archive
from adas.store.files import is_locked
from adas.store.journal import Journal
from adas.store.ranking import cheapest, ranked
from adas.store.seeds import is_file_name, load_design, seed_names

JOURNAL = ".journal.jsonl"
TRIALS_FOR_LATENCY = 16


class Run:
    """A search's results. Opening one changes nothing, and is safe while the search goes on."""

    def __init__(self, path: Path):
        self.path = path
        self.archive = Archive(path)
        self.journal = Journal(_journal_path(path))
        self.report_path = _beside(path, ".html")

    @property
    def designs(self) -> list[Design]:
        return self.archive.designs

    @property
    def settings(self) -> Settings | None:
        """None for an archive that came without a journal."""
        setup = self.journal.get(Setup)
        return setup.settings if setup else None

    @property
    def tasks(self) -> Tasks | None:
        return self.journal.get(Tasks)

    @property
    def domain(self) -> str:
        if recorded := self.settings:
            return recorded.domain
        ours = (design.evaluation.domain for design in self.designs if design.evaluation)
        return next(ours, "") or domain_of(self.designs)

    @property
    def has_paid_work(self) -> bool:
        """Until it has, a run's recorded settings and tasks may have been a mistake."""
        return self.journal.total.calls > 0

    @property
    def only_imported(self) -> bool:
        return not any(design.evaluation for design in self.designs)

    @property
    def best(self) -> Design:
        if order := ranked(self.designs):
            return order[0]
        raise InputError(f"{self.path} has no scored design. Score it with adas search --rescore.")

    @property
    def verdict(self) -> Verdict | None:
        """The held-out comparison, if there is one for the archive as it now is."""
        verdict = self.journal.get(Verdict)
        return verdict if verdict and self._still_holds(verdict) else None

    @property
    def has_outdated_verdict(self) -> bool:
        return bool(self.journal.get(Verdict)) and not self.verdict

    @property
    def basis(self) -> str:
        """A digest of all that a verdict depends on: the designs, their scores and its tasks."""
        tasks = self.tasks
        results = [
            (design.label, result.score, result.scorer, result.cost_usd)
            for design in self.designs
            if (result := design.evaluation)
        ]
        return digest(results, [task.id for task in tasks.test] if tasks else [])

    @property
    def left_out(self) -> dict[str, str]:
        """The tasks that the model service refused, each with its reason."""
        return {line.key: line.reason for line in self.journal.all(LeftOut)}

    @property
    def state(self) -> str:
        """See Status. It is empty for an archive that came without a journal."""
        if status := self.journal.get(Status):
            was_killed = status.state == "running" and not is_locked(self.path)
            return "interrupted" if was_killed else status.state
        if not (settings := self.settings):
            return ""
        return "interrupted" if self.archive.last_generation < settings.n_generation else "finished"

    def latency(self, design: Design) -> float | None:
        """Seconds along the longest chain of calls, as a mean over the design's first trials."""
        return mean_latency(self.journal.all(Trial, design.scope, TRIALS_FOR_LATENCY))

    def trials(self, design: Design) -> list[Trial]:
        """On tasks of all three sets."""
        return self.journal.all(Trial, design.scope)

    def studied(self) -> set[str]:
        """The ids of the tasks that were tried for training, whose answers may have been shown."""
        if not (tasks := self.tasks) or not tasks.train:
            return set()
        tried = {trial.task for design in self.designs for trial in self.trials(design)}
        return tried - {task.id for task in tasks.valid + tasks.test}

    def find(self, name: str | int) -> Design:
        """By generation number, `best`, `cheapest`, a name or a file."""
        name = str(name)
        if name == "best":
            return self.best
        if name == "cheapest" and not any(design.label == name for design in self.designs):
            return cheapest(self.designs) or self.best
        matches = [design for design in self.designs if design.label == name] or [
            design for design in self.designs if design.name.casefold() == name.casefold()
        ]
        if len(matches) > 1:
            labels = ", ".join(design.label for design in matches)
            raise InputError(f"Several designs are called {name!r}. Pick one of {labels}.")
        if matches:
            return matches[0]
        if is_file_name(name) or name in seed_names():
            return load_design(name)
        raise InputError(f"{self.path} has no design {name!r}. `adas show` lists them.")

    def _still_holds(self, verdict: Verdict) -> bool:
        if verdict.basis:
            return verdict.basis == self.basis
        # Format 1 recorded only the winner, and its scores name no scorer.
        tasks, order = self.tasks, ranked(self.designs)
        judged = verdict.evaluations["winner"].task_scores
        return (
            bool(order and tasks and len(tasks.test) == len(judged))
            and verdict.winner == order[0].label
            and not any(d.evaluation and d.evaluation.scorer for d in self.designs)
        )


def _beside(archive: Path, ending: str) -> Path:
    """A path beside the archive. Only `.json` is dropped, so gpt-4.1 and gpt-4.5 stay apart."""
    return archive.with_name(re.sub(r"(?i)\.json$", "", archive.name) + ending)


def _journal_path(archive: Path) -> Path:
    """The journal's path. Format 1 dropped any suffix, so an older journal may be named so."""
    usual, earlier = _beside(archive, JOURNAL), archive.with_suffix(JOURNAL)
    if usual.exists() or not (archive.exists() and earlier.exists()):
        return usual
    with earlier.open("rb") as file:
        return earlier if file.read(13) == b'{"format": 1,' else usual
