import argparse
from pathlib import Path
from typing import Any

from adas.cli import flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("repo", type=Path, metavar="REPO", help="a git checkout, which is only read")
    add("--out", type=Path, required=True, metavar="FILE.jsonl", help="the task file to fill")
    add("--limit", type=int, default=40, metavar="N", help="how many tasks to make (40)")
    add("--test_command", default="pytest", metavar="CMD", help="runs the tests (pytest)")
    flags.add_settings(parser, ["packages", "python", "sandbox"])
    add("--model", help="a model that rewrites each statement as an issue (none)")
    flags.add_settings(parser, ["base_url", "prices", "budget_usd"])


def run(**options: Any) -> None:
    from adas.api.mining import make_tasks

    make_tasks(**options)
