"""Reads a user's checkout with commands that start no hook, filter or file monitor."""

import os
import subprocess
from pathlib import Path

from adas.errors import InputError

# A hook that calls us sets these, and they would point git at the wrong repository.
REDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")


def git(folder: Path, *words: str, stdin: bytes = b"", worst_status: int = 0) -> bytes:
    environment = {name: value for name, value in os.environ.items() if name not in REDIRECTING}
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", "-C", str(folder), *words],
            input=stdin,
            capture_output=True,
            env=environment,
        )
    except FileNotFoundError as error:
        raise InputError(f"Reading {folder} needs git. Install it.") from error
    if not 0 <= done.returncode <= worst_status:
        reason = " ".join(done.stderr.decode(errors="replace").split())
        raise InputError(f"git can't read {folder}: {reason[:400]}")
    return done.stdout


def checkout_of(folder: Path) -> Path | None:
    """The top folder of the checkout that holds this one."""
    folder = folder.resolve()
    return next((top for top in [folder, *folder.parents] if (top / ".git").exists()), None)


def place_in_checkout(folder: Path) -> str:
    """Such as "services/api/". Git reads a patch's paths from the top, wherever it is run."""
    place = folder.resolve().relative_to(checkout_of(folder) or folder.resolve())
    return "".join(f"{part}/" for part in place.parts)
