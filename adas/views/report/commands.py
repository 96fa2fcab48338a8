"""Commands that a reader can paste."""

import shlex
from pathlib import Path

from adas.records.designs import Design
from adas.records.scores import Trial
from adas.store.run import Run
from adas.views.trials import RESCORE, builds_projects

Words = list[str]  # quoted for a shell


class Commands:
    """They name the archive by its path from the folder that the page was made in.

    An archive outside that folder is named alone, since the page holds no absolute path. If the
    page is beside it, the browser knows the folder, and adds it.
    """

    def __init__(self, run: Run, page: Path):
        self._run, path = run, run.path
        if path.is_absolute() and path.resolve().is_relative_to(Path.cwd()):
            path = path.resolve().relative_to(Path.cwd())
        self.archive = path.name if path.is_absolute() else path.as_posix()
        is_beside = page.resolve().parent == path.resolve().parent
        self.needs_folder = path.is_absolute() and is_beside
        self.lacks_folder = path.is_absolute() and not is_beside

    def adas(self, command: str, *words: object, design: Design | None = None) -> Words:
        first = ["adas", command, *([design.label] if design else [])]
        return [shlex.quote(str(word)) for word in (*first, "--archive", self.archive, *words)]

    def run(self, design: Design) -> Words:
        out = ["--out", "app/"] * builds_projects(self._run)
        return [*self.adas("run", design=design), "--task", '"..."', *out]

    def rescore(self) -> Words:
        return self.adas("search", *RESCORE)

    def trace(self, design: Design, trial: Trial) -> Words:
        task = [f"--task={trial.task}"] if trial.task.startswith("-") else ["--task", trial.task]
        repeat = ["--repeat", trial.repeat + 1] if trial.repeat else []
        return self.adas("trace", *task, *repeat, design=design)
