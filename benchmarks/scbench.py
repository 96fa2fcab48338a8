"""Grades SlopCodeBench's own reference solutions, and shows why any falls short of full marks."""

import argparse
import textwrap
from pathlib import Path

from adas.assembly.harness import open_harness
from adas.domains.coding.scbench import reference_solution
from adas.errors import AdasError
from adas.records.outcomes import Outcome
from adas.settings import Settings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("only", nargs="*", help="problems, or tasks' ids (all)")
    options = parser.parse_args()
    settings = Settings(domain="scbench", data_filename=str(options.checkout))
    with open_harness(settings) as harness:
        domain, full = harness.domain, 0
        tasks = domain.load()
        if options.only:
            tasks = [
                t for name in options.only for t in tasks if name in (t.id, domain.split_group(t))
            ]
        for task in tasks:
            problem, checkpoint = task.id.split("/")
            files = reference_solution(options.checkout / problem / "solutions" / checkpoint)
            outcome = Outcome(answer="", changes=dict.fromkeys(task.start) | files)
            try:
                score = domain.score_outcome(task, outcome)
            except AdasError as error:
                print(f"{task.id} can't run: {error}", flush=True)
                continue
            full += score.value == 1
            print(task.id, f"{score.value:.3f}", textwrap.indent(score.feedback, " "), flush=True)
    print(f"{full} of {len(tasks)} reference solutions get full marks.")


if __name__ == "__main__":
    main()
