"""Looks at the user's repository, and says what keeps its tests from running."""

import logging
from collections.abc import Sequence
from pathlib import Path

from adas.domains.coding.checks import SKIPPED, UNFINISHED, Check
from adas.domains.coding.protection import own_modules
from adas.errors import InputError
from adas.mining.candidates import Project
from adas.mining.generated import generated_files
from adas.sandbox.packages import missing_package_advice
from adas.sandbox.program import Program, Runner
from adas.sandbox.workspaces.git import git
from adas.sandbox.workspaces.repositories import read_commit
from adas.templates import clip

log = logging.getLogger("adas")
LIST_INSTALLED = """import importlib.util as util, sys
print(*(name for name in sys.argv[1:] if "-packages/" in str(util.find_spec(name))))"""


def open_project(repo: Path, test_command: str, requirements: list[str]) -> Project:
    if not (repo := repo.expanduser().resolve()).is_dir():
        raise InputError(f"{repo} is not a folder. Give a checkout of the repository.")
    if not test_command.strip():
        raise InputError("--test_command is empty.")
    if not (head := git(repo, "rev-list", "-1", "--ignore-missing", "HEAD").decode().strip()):
        raise InputError(f"{repo} has no commits.")
    return Project(repo, head, test_command.strip(), requirements, generated_files(repo))


def warn_of_installed_copy(project: Project, run: Runner) -> None:
    """An editable install is harmless, as the sandbox can't see the checkout."""
    modules = own_modules(read_commit(project.repo, project.head))
    command = ["python", "-c", LIST_INSTALLED, *modules]
    if found := run(Program({}, command, packages=project.requirements)).stdout.split():
        log.warning(
            "The environment has its own copy of %s, in which a design could read the fixes. "
            "Uninstall it, or install it with `pip install -e`.",
            ", ".join(found),
        )


def require_running_tests(checks: Sequence[Check], command: str) -> None:
    """`checks` are from the newest commit."""
    failed = [check for check in checks if check.problem not in ("", SKIPPED)]
    output = "\n".join(check.detail for check in failed)
    first = next((f"{c.name}\n{c.detail or c.problem}".strip() for c in failed), "")
    cause = f"{clip(first, 1000)}\n{missing_package_advice(output)}".strip()
    if stopped := next((check for check in checks if check.stopped), None):
        at = next((f" It was at {c.name}." for c in failed if c.problem == UNFINISHED), "")
        raise InputError(f"{stopped.problem}{at} Choose fewer tests with --test_command.")
    if not any(check.passed for check in checks):
        raise InputError(
            f"`{command}` passes no test on the newest commit, in the sandbox. Check "
            f"--test_command, and give the packages that it needs with --with or --python.\n{cause}"
        )
    if failed:
        log.warning(
            "%d of the tests fail already, and won't count. The first: %s", len(failed), cause
        )
