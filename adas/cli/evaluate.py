import argparse
from typing import TYPE_CHECKING, Any

from adas.cli import flags

if TYPE_CHECKING:
    from adas.records.scores import Evaluation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_design(parser, "designs", nargs="+")
    parser.add_argument(
        "--split",
        choices=["valid", "test", "all"],
        help="which tasks (a run's held-out tasks, or all of any others)",
    )
    flags.add_json(parser)
    flags.add_archive(parser)
    flags.add_settings(parser, flags.FOR_EVALUATING)


def run(designs: list[str], archive: str | None, as_json: bool, **options: Any) -> None:
    from adas.api.archives import find_designs
    from adas.api.evaluating import evaluate
    from adas.evaluation import phrases
    from adas.views.terminal import say

    found, opened = find_designs(designs, archive)
    results = list(zip(found, evaluate(found, archive=opened, **options), strict=True))
    if as_json:
        flags.print_json([{"name": design.name, **_figures(result)} for design, result in results])
    else:
        say(*(f"{phrases.title(design)}: {phrases.result(result)}" for design, result in results))


def _figures(result: "Evaluation") -> dict[str, Any]:
    """`cost_usd` is for all of the design's trials."""
    from adas.records.scores import RUBRIC_TOTAL

    figures = result.model_dump(include={"score", "low", "high", "n", "split", "faults", "cut_off"})
    if result.score is None and (rubric := result.rubric):  # the judge's total and its range
        marks = {"score": rubric.total, "low": min(rubric.totals), "high": max(rubric.totals)}
        figures |= {name: total / RUBRIC_TOTAL for name, total in marks.items()}
    return figures | {"cost_usd": result.cost_usd and result.cost_usd * result.trials}
