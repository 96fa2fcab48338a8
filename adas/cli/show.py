import argparse
from typing import Any

from adas.cli import flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_design(parser, nargs="?")
    parser.add_argument("--diagram", action="store_true", help="print the data flow as Mermaid")
    flags.add_json(parser)
    flags.add_archive(parser)
    flags.add_settings(parser, ["sandbox"])


def run(
    design: str | None, diagram: bool, as_json: bool, archive: str | None, **given: Any
) -> None:
    from adas.api.archives import find_designs, open_archive
    from adas.cli.viewing import wired
    from adas.views import show
    from adas.views.terminal import say

    if diagram:
        say(wired([design or "best"], archive, **given)[0][1].mermaid())
    elif as_json:
        opened = None if design else open_archive(archive)
        designs, opened = find_designs(
            opened.designs if opened else [str(design)], opened or archive
        )
        flags.print_json([show.as_json(opened, entry) for entry in designs])
    elif design:
        show.show_design(*wired([design], archive, **given)[0])
    else:
        show.show_archive(open_archive(archive))
