import argparse
from pathlib import Path
from typing import Any

from adas.cli import flags
from adas.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="FILE", help="the page (beside the archive)")
    parser.add_argument(
        "--traces", action="store_true", help="include tasks, prompts and replies: not for sharing"
    )
    flags.add_archive(parser)
    flags.add_settings(parser, ["sandbox"])


def run(out: Path | None, traces: bool, archive: str | None, **given: Any) -> None:
    from adas.api.archives import open_archive
    from adas.cli.viewing import offline_harness
    from adas.views.report import write_report
    from adas.views.terminal import say

    opened = open_archive(archive)
    out = out or opened.report_path
    if out.suffix in (".json", ".jsonl"):
        raise InputError(f"--out {out} could replace a run. Give it a name that ends in .html.")
    if traces and out == opened.report_path and opened.state == "running":
        out = out.with_suffix(".traces.html")  # the search would soon write over the usual page
    with offline_harness(opened, **given) as harness:
        write_report(opened, harness, out, traces)
    say(out)
