import argparse
from typing import Any

from adas.cli.flags import add_settings
from adas.errors import BudgetReached
from adas.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--expr_name", metavar="NAME", help="the run's name (from domain and model)")
    add("--save_dir", metavar="DIR", help="where runs are kept (results)")
    add("--archive", metavar="PATH", help="the archive itself, in place of those two")
    add(
        "--rescore", action="store_true", help="score imported entries, and grade kept answers anew"
    )
    add(
        "--estimate", action="store_true", help="print the likely calls, dollars and time, and stop"
    )
    add_settings(parser, Settings.model_fields)
    for old_flag in ("--multiprocessing", "--debug"):
        add(old_flag, nargs="?", metavar="X", help="ignored, so that old command lines work")


def run(
    rescore: bool, estimate: bool, multiprocessing: object, debug: object, **given: Any
) -> None:
    from adas.api import estimating
    from adas.api.archives import run_path
    from adas.api.results import Run
    from adas.api.searching import run_search
    from adas.api.using import choices
    from adas.views.summary import summary
    from adas.views.terminal import say

    if estimate:
        return say(*estimating.estimate(given, rescore))
    given = choices(given)
    given["archive"] = path = run_path(given)
    try:
        say("", *summary(run_search(rescore=rescore, **given)))
    except BudgetReached:
        say("", *summary(Run(path)))
        raise
