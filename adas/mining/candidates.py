"""A task that has not been verified yet."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from adas.domains.coding.protection import is_test_file

CODE = {
    ".py",
    ".js",
    ".jsx",
    ".ts",
    ".tsx",
    ".go",
    ".rs",
    ".c",
    ".h",
    ".cpp",
    ".java",
    ".rb",
    ".sh",
}
NOT_THE_PRODUCT = {"docs", "doc", "examples", "benchmarks", "setup.py", "noxfile.py"}


class Dropped(Exception):
    """A candidate is no good as a task. The message is one of a few reasons, which are counted."""


@dataclass(frozen=True)
class Project:
    repo: Path
    head: str
    test_command: str
    requirements: list[str]
    generated: dict[str, str]  # files that the package needs, and that git doesn't hold


@dataclass(frozen=True)
class Candidate:
    id: str
    commit: str  # the start
    fix_commit: str = ""
    bug: dict[str, Any] = field(default_factory=dict)


def is_source(path: str) -> bool:
    name = PurePosixPath(path)
    return name.suffix in CODE and name.parts[0] not in NOT_THE_PRODUCT and not is_test_file(path)
