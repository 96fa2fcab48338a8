import argparse
from typing import Any

from adas.cli import flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_design(parser)
    flags.add_json(parser)
    flags.add_archive(parser)
    flags.add_settings(parser, ["domain", "documents", "tools", "timeout", "max_calls", "sandbox"])


def run(design: str, as_json: bool, archive: str | None, **given: Any) -> int:
    from adas.api.archives import find_designs
    from adas.cli.viewing import offline_harness
    from adas.evaluation.check import check
    from adas.views.terminal import say

    (found,), opened = find_designs([design], archive)
    with offline_harness(opened, [found], **given) as harness:
        findings = check(harness, found.code)
    if as_json:
        flags.print_json([finding.model_dump() for finding in findings])
    else:
        say(*[f"line {f.line}: {f.message}" for f in findings] or ["No findings."])
    return 1 if findings else 0
