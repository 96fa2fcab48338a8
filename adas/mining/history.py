"""Candidates from the commits that change both source and tests, newest first."""

from collections.abc import Iterator
from pathlib import Path

from adas.domains.coding.protection import is_test_file
from adas.mining.candidates import Candidate, Project, is_source
from adas.sandbox.workspaces.git import git

MOST_COMMITS = 5000


def from_history(project: Project) -> Iterator[Candidate]:
    options = ["--no-merges", "--min-parents=1", "--parents", f"--max-count={MOST_COMMITS}"]
    for line in git(project.repo, "rev-list", *options, project.head).decode().splitlines():
        commit, parent = line.split()
        paths = _diff(project.repo, "--name-only", parent, commit)
        if any(map(is_source, paths)) and any(map(is_test_file, paths)):
            yield Candidate(f"{project.repo.name}-{commit[:10]}", parent, fix_commit=commit)


def source_lines_changed(repo: Path, parent: str, commit: str) -> int:
    rows = (row.split("\t", 2) for row in _diff(repo, "--numstat", parent, commit))
    return sum(int(n) for *counts, path in rows if is_source(path) for n in counts if n.isdigit())


def _diff(repo: Path, form: str, parent: str, commit: str) -> list[str]:
    options = ["-r", "-z", "--relative", "--no-renames", form]
    return (
        git(repo, "diff-tree", *options, parent, commit).decode(errors="replace").split("\0")[:-1]
    )
