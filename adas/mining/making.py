"""Tries candidates until the task file is full. What was tried is journalled, so a run resumes."""

import json
import logging
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from adas.errors import InputError
from adas.mining.candidates import Candidate, Dropped, Project
from adas.mining.history import from_history
from adas.mining.seeding import from_seeded_bugs
from adas.mining.verifying import Verified, Verifier
from adas.records.base import Line
from adas.store.files import read_text, write_atomically
from adas.store.journal import Journal
from adas.templates import render

log = logging.getLogger("adas")
# Old commits often need old packages, and some code has no tests at all.
MOST_DROPPED_IN_A_ROW = 40


class Attempt(Line):
    verified: Verified | None = None
    dropped: str = ""


@dataclass
class Tally:
    kept: Counter[str] = field(default_factory=Counter)  # by where they came from
    dropped: Counter[str] = field(default_factory=Counter)  # by reason


class TaskFile:
    """Only ever added to, so that the user's edits stay."""

    def __init__(self, path: Path, repo: Path):
        self.path = path
        self._text = read_text(path).strip() if path.exists() else ""
        try:
            rows = [json.loads(line) for line in self._text.split("\n") if line.strip()]
            self.ids = {row["id"] for row in rows if row["repo"] == str(repo)}
        except (ValueError, KeyError, TypeError) as error:
            problem = f"{path} holds something other than a repository's tasks."
            raise InputError(f"{problem} Choose another --out.") from error

    def add(self, verified: Verified, statement: str) -> None:
        row = {"id": verified.fields["id"], "inputs": statement} | verified.fields
        self._text = f"{self._text}\n{json.dumps(row, ensure_ascii=False)}".lstrip()
        write_atomically(self.path, f"{self._text}\n".encode(errors="replace"))
        self.ids.add(row["id"])


@dataclass(frozen=True)
class Maker:
    project: Project
    verifier: Verifier
    journal: Journal
    scope: str  # attempts under other settings don't count
    workers: int
    reword: Callable[[str], str]

    def fill(self, file: TaskFile, limit: int, show: Callable[[Tally], None]) -> Tally:
        tally = Tally()
        for origin, source in {"history": from_history, "seeded bugs": from_seeded_bugs}.items():
            in_a_row = 0
            for attempt in self._attempts(source(self.project), file, limit):
                if attempt.verified:
                    file.add(attempt.verified, self._statement(attempt.verified))
                if attempt.dropped:
                    tally.dropped[attempt.dropped] += 1
                else:
                    tally.kept[origin] += 1
                show(tally)
                in_a_row = in_a_row + 1 if attempt.dropped else 0
                if in_a_row == MOST_DROPPED_IN_A_ROW:
                    log.info("Gave up on %s after %d in a row were dropped.", origin, in_a_row)
                    break
        return tally

    def _attempts(
        self, candidates: Iterator[Candidate], file: TaskFile, limit: int
    ) -> Iterator[Attempt]:
        """In order, though several are tried at once, and never more than are still wanted."""
        pool = ThreadPoolExecutor(self.workers)
        pending: deque[Future[Attempt]] = deque()
        try:
            while (wanted := limit - len(file.ids)) > 0:
                room = len(pending) < min(2 * self.workers, wanted)
                if room and (candidate := next(candidates, None)):
                    pending.append(pool.submit(self._attempt, candidate, candidate.id in file.ids))
                elif pending:
                    yield pending.popleft().result()
                else:
                    break
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _attempt(self, candidate: Candidate, is_in_file: bool) -> Attempt:
        if is_in_file:  # it isn't verified again, even under other settings
            return Attempt(scope=self.scope, key=candidate.id)

        def attempt() -> Attempt:
            try:
                verified = self.verifier.verify(candidate)
            except Dropped as reason:
                return Attempt(scope=self.scope, key=candidate.id, dropped=str(reason))
            return Attempt(scope=self.scope, key=candidate.id, verified=verified)

        return self.journal.once(Attempt, self.scope, candidate.id, attempt)

    def _statement(self, verified: Verified) -> str:
        report = self.reword(render("mining/report", **verified.model_dump()))
        command = self.project.test_command
        return render("mining/statement", report=report, names=verified.names, command=command)
