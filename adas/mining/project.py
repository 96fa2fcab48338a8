"""Looks at the user's repository, and says what keeps its tests from running."""

import logging
from collections.abc import Sequence
from pathlib import Path

from adas.domains.coding.checks import SKIPPED, Check
from adas.errors import InputError
from adas.mining.candidates import Project
from adas.mining.generated import generated_files
from adas.sandbox.packages import missing_package_advice
from adas.sandbox.workspaces.git import git
from adas.templates import clip

log = logging.getLogger("adas")


def open_project(repo: Path, test_command: str, requirements: list[str]) -> Project:
    if not (repo := repo.expanduser().resolve()).is_dir():
        raise InputError(f"{repo} is not a folder. Give a checkout of the repository.")
    if not test_command.strip():
        raise InputError("--test_command is empty.")
    if not (head := git(repo, "rev-list", "-1", "--ignore-missing", "HEAD").decode().strip()):
        raise InputError(f"{repo} has no commits.")
    return Project(repo, head, test_command.strip(), requirements, generated_files(repo))


def require_running_tests(checks: Sequence[Check], command: str) -> None:
    """`checks` are from the newest commit."""
    failed = [check for check in checks if check.problem not in ("", SKIPPED)]
    output = "\n".join(check.detail for check in failed)
    first = next((f"{c.name}\n{c.detail or c.problem}".strip() for c in failed), "")
    cause = f"{clip(first, 1000)}\n{missing_package_advice(output)}".strip()
    if stopped := next((check for check in checks if check.stopped), None):
        raise InputError(f"{stopped.problem} Choose fewer tests with --test_command.")
    if not any(check.passed for check in checks):
        raise InputError(
            f"`{command}` passes no test on the newest commit, in the sandbox. Check "
            f"--test_command, and give the packages that it needs with --with or --python.\n{cause}"
        )
    if failed:
        log.warning(
            "%d of the tests fail already, and won't count. The first: %s", len(failed), cause
        )
