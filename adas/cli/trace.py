import argparse

from adas.cli import flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_design(parser)
    parser.add_argument("--task", help="a task's id or number (the first that it was tried on)")
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="which try at it (1)")
    parser.add_argument("--meta", action="store_true", help="show the meta agent's conversation")
    parser.add_argument("--judge", action="store_true", help="show the judge's")
    flags.add_archive(parser)


def run(
    design: str, task: str | None, repeat: int, meta: bool, judge: bool, archive: str | None
) -> None:
    from adas.api.archives import open_archive
    from adas.views import trace

    opened = open_archive(archive)
    found = opened.find(design)
    if meta:
        trace.show_meta(opened, found)
    if task or not (meta or judge):
        trace.show_trial(opened, found, task, repeat)
    if judge:
        trace.show_judge(opened, found)
