import argparse

from adas.cli import flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archives", nargs="+", metavar="ARCHIVE", help="each run's archive")
    flags.add_json(parser)


def run(archives: list[str], as_json: bool) -> None:
    from adas.api.archives import open_archive
    from adas.views.compare import comparison, show_comparison

    runs = [open_archive(path) for path in archives]
    if as_json:
        flags.print_json(comparison(runs))
    else:
        show_comparison(runs)
