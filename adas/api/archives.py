"""Finding the archive, and the designs, that a user means."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from adas.api.results import Run
from adas.assembly.configure import Environment, configure
from adas.errors import InputError
from adas.records.designs import Design
from adas.store.seeds import is_file_name, load_design, seed_names

log = logging.getLogger("adas")
SAVE_DIR = "results"
ArchiveLike = Run | Path | str | None
DesignLike = Design | str | int


def run_path(given: dict[str, Any]) -> Path:
    """The archive that a search's options name, or else one named after its domain and model."""
    if given.get("archive"):
        return Path(given["archive"])
    if not (name := given.get("expr_name")):
        fresh = configure(given, None, Environment.read())
        words = (fresh.domain, fresh.model, "results")
        name = "_".join(re.sub(r"[^A-Za-z0-9.]", "", word)[-80:] for word in words)
    return Path(given.get("save_dir") or SAVE_DIR, f"{name}_run_archive.json")


def open_archive(path: ArchiveLike = None) -> Run:
    """Open an archive and its journal for reading: by default, the newest in results/."""
    if isinstance(path, Run):
        return path
    if not path:
        found = [file for file in Path(SAVE_DIR).glob("*.json") if not file.name.startswith(".")]
        ours = [file for file in found if "_run_archive" in file.name]
        if not (path := max(ours or found, key=lambda f: f.stat().st_mtime, default=None)):
            raise InputError(f"No archive is in {SAVE_DIR}/. Pass --archive, or run adas search.")
        log.info("Using %s.", path)
    if not Path(path).is_file():
        raise InputError(f"There is no archive at {path}.")
    return Run(Path(path))


def find_designs(
    wanted: Sequence[DesignLike], archive: ArchiveLike
) -> tuple[list[Design], Run | None]:
    """The designs, and the run if one is needed. Starting designs and files need none."""

    def stands_alone(name: DesignLike) -> bool:
        return isinstance(name, Design) or is_file_name(str(name)) or name in seed_names()

    run = open_archive(archive) if archive or not all(map(stands_alone, wanted)) else None
    find = run.find if run else load_design
    return [name if isinstance(name, Design) else find(str(name)) for name in wanted], run
