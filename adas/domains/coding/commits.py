"""What a commit changed, read from git's objects."""

from pathlib import Path

from adas.records.outcomes import Changes
from adas.sandbox.workspaces.folders import File, as_change
from adas.sandbox.workspaces.git import git

FILE_MODES = ("100644", "100755")  # not links or submodules


def changes_between(repo: Path, before: str, after: str) -> Changes:
    """What turns the files of one commit into those of another."""
    options = ["-r", "-z", "--relative", "--no-renames", "--end-of-options"]
    fields = git(repo, "diff-tree", *options, before, after).decode(errors="replace").split("\0")
    changes: Changes = {}
    for header, path in zip(fields[::2], fields[1::2], strict=False):
        _, mode, _, blob, status = header.split()
        if status == "D":
            changes[path] = None
        elif mode in FILE_MODES:
            changes[path] = as_change(File(git(repo, "cat-file", "blob", blob), mode))
    return changes


def read_at(repo: Path, commit: str, path: str) -> bytes:
    return git(repo, "cat-file", "blob", "--end-of-options", f"{commit}:./{path}")
