"""An archive and its journal, read together."""

from pathlib import Path

from adas.errors import InputError
from adas.legacy.archives import domain_of
from adas.records.base import Setup
from adas.records.designs import Design
from adas.records.scores import Trial, Verdict
from adas.records.tasks import Tasks
from adas.settings import Settings
from adas.store.archive import Archive
from adas.store.journal import Journal
from adas.store.ranking import ranked
from adas.store.seeds import load_design, seed_names


class Run:
    """A search's results. Opening one changes nothing, and is safe while the search goes on."""

    def __init__(self, path: Path):
        self.path = path
        self.archive = Archive(path)
        self.journal = Journal(path.with_suffix(".journal.jsonl"))
        self.report_path = path.with_suffix(".html")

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
    def only_imported(self) -> bool:
        return not any(design.evaluation for design in self.designs)

    @property
    def best(self) -> Design:
        if order := ranked(self.designs):
            return order[0]
        raise InputError(f"{self.path} has no scored design. Score it with adas search --rescore.")

    @property
    def verdict(self) -> Verdict | None:
        """The held-out comparison, if there is one for today's winner."""
        verdict, order = self.journal.get(Verdict), ranked(self.designs)
        return verdict if verdict and order and verdict.winner == order[0].label else None

    def trials(self, design: Design) -> list[Trial]:
        """On validation and held-out tasks alike."""
        return self.journal.all(Trial, design.scope)

    def find(self, name: str | int) -> Design:
        """By generation number, `best`, an entry's name, a starting design's name or .py file."""
        name = str(name)
        if name == "best":
            return self.best
        matches = [design for design in self.designs if design.label == name] or [
            design for design in self.designs if design.name.casefold() == name.casefold()
        ]
        if len(matches) > 1:
            labels = ", ".join(design.label for design in matches)
            raise InputError(f"Several designs are called {name!r}. Pick one of {labels}.")
        if matches:
            return matches[0]
        if name.endswith(".py") or name in seed_names():
            return load_design(name)
        raise InputError(f"{self.path} has no design {name!r}. `adas show` lists them.")
