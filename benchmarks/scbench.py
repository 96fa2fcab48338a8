"""Grades SlopCodeBench's own reference solutions, and shows why any falls short of full marks."""

import argparse
import re
import shlex
from pathlib import Path

from adas.assembly.harness import open_harness
from adas.domains.coding.checks import score_project
from adas.domains.coding.scbench import TESTS, reference_solution
from adas.errors import AdasError
from adas.records.outcomes import Outcome
from adas.settings import Settings

SAMPLE = 6


def quick_score(grader, task, changes):
    """Full marks need every test to pass and one to fail at the start, which a few may show."""
    checks = grader.check(task, changes, details=True)
    last_file = checks[-1].name.partition("::")[0]
    newest = [check.name for check in checks if check.name.startswith(last_file)]
    sample = newest[:: max(len(newest) // SAMPLE, 1)]
    options = re.sub(rf"^pytest( {TESTS}/\S+)+", "", task.meta["test_command"])
    meta = task.meta | {"test_command": f"pytest {shlex.join(sample)}{options}"}
    at_start = grader.check(task.model_copy(update={"meta": meta}), {})
    if any(check.name in sample and not check.passed for check in at_start):
        return score_project(checks)
    return grader.grade(task, changes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("only", nargs="*", help="problems, or tasks' ids (all)")
    parser.add_argument("--python", default="", help="as for adas search")
    parser.add_argument("--quick", action="store_true", help="try few tests on each start")
    options = parser.parse_intermixed_args()
    checkout = str(options.checkout)
    settings = Settings(domain="scbench", data_filename=checkout, python=options.python)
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
            changes = dict.fromkeys(task.start) | files
            try:
                if options.quick:
                    score = quick_score(domain.grader, task, changes)
                else:
                    score = domain.score_outcome(task, Outcome(answer="", changes=changes))
            except AdasError as error:
                print(f"{task.id} can't run: {error}", flush=True)
                continue
            full += score.value == 1
            print(task.id, f"{score.value:.3f}", score.feedback.partition("\n")[0], flush=True)
            for test, failure in score.problems.items():
                print(" ", test, failure, flush=True)
    print(f"{full} of {len(tasks)} reference solutions get full marks.")


if __name__ == "__main__":
    main()
