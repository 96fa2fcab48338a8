"""Finding the archive, and the designs, that a user means."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from adas.errors import InputError
from adas.records.designs import Design
from adas.store.run import Run
from adas.store.seeds import load_design, seed_names

log = logging.getLogger("adas")
SAVE_DIR = "results"
ArchiveLike = Run | Path | str | None
DesignLike = Design | str | int


def archive_path(save_dir: Path | str, expr_name: str, domain: str, model: str) -> Path:
    words = (re.sub(r"[^A-Za-z0-9.]", "", word)[-80:] for word in (domain, model, "results"))
    return Path(save_dir, f"{expr_name or '_'.join(words)}_run_archive.json")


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
    """Starting designs and files need no archive, and take no settings from one unasked."""

    def stands_alone(name: DesignLike) -> bool:
        return isinstance(name, Design) or str(name).endswith(".py") or name in seed_names()

    run = open_archive(archive) if archive or not all(map(stands_alone, wanted)) else None
    find = run.find if run else load_design
    return [name if isinstance(name, Design) else find(str(name)) for name in wanted], run
