"""Which files are no part of a project: caches, secrets and what `.gitignore` names.

A model may write the patterns, so they are matched without git and without backtracking.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache

from adas.sandbox.workspaces.folders import File, parents

CACHES = frozenset({"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"})
SAVED_OUTPUT = ".adas"
LEFT_OUT = CACHES | {SAVED_OUTPUT, ".git", ".hg", ".svn"}
SHARED_ENV_ENDINGS = (".example", ".sample", ".template", ".dist")
# What tools leave behind, in projects that have no rule of their own about it.
LITTER = "*.pyc\n.coverage\n*.egg-info/\nnode_modules/\n.venv/\n.tox/\n.DS_Store"


def is_private(path: str) -> bool:
    """Whether a path stays out of copies and patches even where git tracks it."""
    # Some systems ignore case and trailing dots, and would take ".GIT." for git's own folder.
    names = [name.rstrip(". ") for name in path.lower().split("/")]
    is_env = names[-1] in (".env", ".envrc") or names[-1].startswith(".env.")
    return not LEFT_OUT.isdisjoint(names) or (is_env and not names[-1].endswith(SHARED_ENV_ENDINGS))


@dataclass(frozen=True)
class Rule:
    parts: tuple[str, ...]
    negated: bool
    folders_only: bool

    def matches(self, names: list[str]) -> bool:
        if self.parts[-1] != "**" and not fnmatchcase(names[-1], self.parts[-1]):
            return False
        reached = {0}  # how many names the parts so far can have matched
        for part in self.parts:
            if part == "**":
                reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
            else:
                reached = {n + 1 for n in reached if n < len(names) and fnmatchcase(names[n], part)}
        return len(names) in reached


def ignored_by(read: Callable[[str], File | None]) -> Callable[[str], bool]:
    """A test of paths, given a way to read the project's `.gitignore` files."""

    @cache
    def rules(prefix: str) -> list[Rule]:
        file = read(f"{prefix}.gitignore")
        text = file.data.decode("utf-8-sig", errors="replace") if file else ""
        lines = [line.rstrip() for line in f"{'' if prefix else LITTER}\n{text}".split("\n")]
        return [_rule(line) for line in lines if line.strip("/!") and not line.startswith("#")]

    @cache
    def is_named(path: str, is_folder: bool) -> bool:
        for prefix in reversed(["", *(f"{parent}/" for parent in parents(path))]):
            names = path.removeprefix(prefix).split("/")
            for rule in reversed(rules(prefix)):
                if (is_folder or not rule.folders_only) and rule.matches(names):
                    return not rule.negated
        return False

    def is_ignored(path: str) -> bool:
        if is_private(path) or any(is_named(parent, True) for parent in parents(path)):
            return True
        return not path.endswith("/") and is_named(path, False)

    return is_ignored


def _rule(line: str) -> Rule:
    pattern = line.removeprefix("!").rstrip("/").replace("[^", "[!")
    for letter in "*?[":
        pattern = pattern.replace(f"\\{letter}", f"[{letter}]")
    pattern = pattern.replace("\\", "")
    parts = pattern.lstrip("/").split("/") if "/" in pattern else ["**", pattern]
    inside_only = ["*"] if parts[-1] == "**" else []
    return Rule((*parts, *inside_only), line.startswith("!"), line.endswith("/"))
