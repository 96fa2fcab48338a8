import argparse
import logging
from pathlib import Path
from typing import Any

from adas.cli import flags
from adas.errors import InputError
from adas.settings.models import DEFAULT_MODEL

log = logging.getLogger("adas")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_design(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.py", help="the file")
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")
    flags.add_archive(parser)
    flags.add_settings(parser, flags.FOR_RUNNING)


def run(design: str, out: Path, force: bool, archive: str | None, **given: Any) -> None:
    from adas.api.archives import find_designs
    from adas.api.resuming import TASK_FILES
    from adas.api.using import lend_tasks, settings_for
    from adas.assembly.configure import is_embedded
    from adas.assembly.harness import open_harness
    from adas.store.files import write_atomically
    from adas.views.export import export
    from adas.views.terminal import say

    if out.exists() and not force:
        raise InputError(f"{out} exists. Choose another name, or pass --force.")
    (found,), opened = find_designs([design], archive)
    settings = settings_for(opened, given)
    if is_embedded(settings, "agent"):
        log.warning(
            "An export needs a server, so it will ask for %s or its --model.", DEFAULT_MODEL
        )
        settings = settings_for(opened, given | {"model": DEFAULT_MODEL, "agent_model": None})
    with open_harness(settings) as harness:
        lend_tasks(harness, opened)
        has_data = bool(opened) or any(getattr(settings, name) for name in TASK_FILES)
        write_atomically(out, export(found, harness, out.parent, has_data).encode(errors="replace"))
    say(out)
