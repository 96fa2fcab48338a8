"""The result of each test or case, and the score that they add up to."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from adas.records.tasks import Score

SKIPPED = "Skipped."
UNFINISHED = "The run ended before this test finished."
FAILURES_SHOWN = 6
NAMES_SHOWN = 20  # for each kind of failure


@dataclass(frozen=True)
class Check:
    name: str
    problem: str = ""  # never holds an expected value
    detail: str = ""  # may hold one
    is_file: bool = False  # a test file that couldn't be loaded, or the whole run if unnamed
    stopped: bool = False  # by a limit

    @property
    def passed(self) -> bool:
        return not self.problem


def score_project(checks: Sequence[Check]) -> Score:
    """The share of checks that a project built from nothing passes."""
    headline = f"Passed {sum(check.passed for check in checks)} of {len(checks)}."
    return _score(checks, [headline, *_failures("Failed", checks)])


def score_change(
    before: Sequence[Check],
    after: Sequence[Check],
    to_fix: Collection[str] = (),
    ignored: Collection[str] = (),
) -> Score:
    """The score fixed / (to fix + broken). `to_fix` defaults to all that fails at the start."""
    passed = dict.fromkeys(check.name for check in before if check.passed)
    wanted = [name for name in to_fix or _unsolved(before, after) if name not in passed]
    if not wanted:
        return Score(value=0, feedback="No test fails at the start, so no change can earn credit.")
    goals, free = results_for(wanted, after), set(ignored)
    guarded = [name for name in passed if free.isdisjoint([name, name.partition("[")[0]])]
    kept = results_for(guarded, after)
    broken = [check for check in kept if not check.passed]
    headline = f"Passed {sum(check.passed for check in goals)} of {len(goals)}"
    if passed:
        headline += f" that failed at the start, and broke {len(broken)} that passed"
    lines = [f"{headline}.", *_failures("Broke", broken), *_failures("Failed", goals)]
    return _score([*goals, *broken], lines)


def _unsolved(before: Sequence[Check], after: Sequence[Check]) -> list[str]:
    """Every test seen before or after the change, except those skipped both times."""
    skipped = [{c.name for c in checks if c.problem == SKIPPED} for checks in (before, after)]
    names = dict.fromkeys(check.name for check in [*after, *before] if not check.is_file)
    lost = [check.name for check in after if check.is_file and check.name]
    uncounted = [path for path in lost if not any(n.startswith(f"{path}::") for n in names)]
    return [name for name in names if name not in skipped[0] & skipped[1]] + uncounted


def results_for(names: Sequence[str], checks: Sequence[Check]) -> list[Check]:
    """The named checks. One that never ran gets the problem of its file, or of the whole run."""
    found = {check.name: check for check in checks}
    missing = found.get("") or Check("", "The test did not run.")
    return [
        replace(found.get(name) or found.get(name.partition("::")[0]) or missing, name=name)
        for name in names
    ]


def _score(checks: Sequence[Check], lines: list[str]) -> Score:
    problems = Counter(check.problem for check in checks if check.problem)
    commonest = problems.most_common(1)[0][0] if problems else ""
    return Score(
        value=fmean(check.passed for check in checks),
        feedback="\n".join(lines[: 1 + FAILURES_SHOWN]),
        kind=commonest.partition("\n")[0].partition(":")[0].rstrip("."),
        cases={check.name: float(check.passed) for check in checks},
        problems={c.name: f"{c.problem}\n{c.detail}".strip() for c in checks if c.problem},
    )


def _failures(verb: str, checks: Sequence[Check]) -> list[str]:
    by_problem: dict[str, dict[str, None]] = {}
    for check in checks:
        # A test's parameters often include the value that it expects.
        name = check.name.partition("[")[0] if "::" in check.name else check.name
        if check.problem:
            by_problem.setdefault(check.problem, {})[name] = None
    return [f"{verb}: {_some(list(names))}. {problem}" for problem, names in by_problem.items()]


def _some(names: list[str]) -> str:
    more = f"; and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
    return "; ".join(names[:NAMES_SHOWN]) + more
