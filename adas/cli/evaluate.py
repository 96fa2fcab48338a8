import argparse
import logging
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from adas.cli import flags
from adas.errors import InputError

log = logging.getLogger("adas")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    flags.add_design(parser, "designs", nargs="+")
    splits = ["train", "valid", "test", "all"]
    which = "which tasks (the held-out ones, or all of a new file); all includes training tasks"
    add("--split", choices=splits, help=which)
    add("--against", metavar="DESIGN", help="also score this, and compare task by task")
    share: dict[str, Any] = {"type": _share, "metavar": "X"}
    add("--max_drop", **share, help="fail if the score is more than X (0 to 1) below --against")
    add("--fail_under", **share, help="fail if the score is below X (0 to 1)")
    add("--out", type=Path, metavar="FILE.csv", help="write each answer and its score here")
    flags.add_json(parser)
    flags.add_archive(parser)
    flags.add_settings(parser, flags.FOR_EVALUATING)


def run(
    designs: list[str],
    against: str | None,
    max_drop: float | None,
    fail_under: float | None,
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> int:
    from adas.api.evaluating import score_designs
    from adas.store.files import write_atomically
    from adas.views import results
    from adas.views.terminal import say

    if max_drop is not None and not against:
        raise InputError("--max_drop needs a design to compare with. Add --against DESIGN.")
    if out and (out.suffix.lower() != ".csv" or out.is_dir()):
        raise InputError(f"--out {out} must be a file whose name ends in .csv.")
    with redirect_stdout(sys.stderr):  # the user's tools and scorers may print
        scored = score_designs([*designs, *filter(None, [against])], **options)
    baseline = scored[-1] if against else None
    if as_json:
        flags.print_json([results.as_json(each, baseline) for each in scored])
    else:
        say(*(line for each in scored for line in results.in_words(each, baseline)))
    if out:
        write_atomically(out, results.answers_csv(scored))
    failures = [
        failure
        for each in scored[: len(designs)]
        for failure in results.gate_failures(each, baseline, max_drop, fail_under)
    ]
    for failure in failures:
        log.error("%s", failure)
    return 1 if failures else 0


def _share(text: str) -> float:
    if not 0 <= (share := float(text)) <= 1:
        raise argparse.ArgumentTypeError(f"give a share from 0 to 1, such as 0.05, not {text}")
    return share
