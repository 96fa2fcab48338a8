"""Runs a task's hidden cases or tests on its start, with changes laid over it."""

import base64
import json
import re
import secrets
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from adas.domains.coding.checks import UNFINISHED, Check
from adas.records.outcomes import Changes
from adas.records.tasks import Case, Task
from adas.sandbox.program import Program, Result, Runner
from adas.sandbox.workspaces.starts import start_folder
from adas.templates import clip

CASE_SECONDS = 5
KEPT_OUTPUT = 4000  # characters, of a failed case
DRIVER_SOURCE = Path(__file__).with_name("driver.py")
DRIVER = "_adas_driver.py"
# pytest or unittest as a command of a shell line, after any variables, with its output left alone.
FRAMEWORK = re.compile(
    r"""((?:^|&&|;) \s* (?:\w+=\S*\s+)*)
    (?:(?:uv|poetry|pdm|hatch)\ run\ )?
    (?: (?:\S*python[\d.]*\ -m\ |[\w./-]*/)? py\.?test | \S*python[\d.]*\ -m\ (unittest) )
    (?=$|\s[^|>]*$)""",
    re.VERBOSE,
)


def program(
    task: Task, changes: Changes, command: list[str], stdin: str, seconds: float
) -> Program:
    start = start_folder(task) if task.has_start else None
    return Program(
        task.files,
        command,
        stdin,
        seconds,
        packages=task.requirements,
        start=start,
        changes=changes,
    )


def case_names(task: Task) -> list[str]:
    """Each case's name, with its number where it has none of its own."""
    uses = Counter(case.name for case in task.cases)
    return [
        case.name if case.name and uses[case.name] == 1 else f"{case.name or 'case'} {number}"
        for number, case in enumerate(task.cases, 1)
    ]


def run_cases(task: Task, changes: Changes, run: Runner) -> list[Check]:
    """The expected output stays in this process, so a program can neither see nor fake it."""
    base = program(task, changes, task.command, "", CASE_SECONDS)

    def check(name: str, case: Case) -> Check:
        files, command = task.files | case.files, [*task.command, *case.args]
        result = run(replace(base, files=files, command=command, stdin=case.stdin))
        printed = (
            f"It printed:\n{clip(result.stdout, KEPT_OUTPUT)}" if result.stdout.strip() else ""
        )
        return Check(name, problem, printed) if (problem := _compare(case, result)) else Check(name)

    with ThreadPoolExecutor(16) as pool:
        return list(pool.map(check, case_names(task), task.cases))


def _compare(case: Case, result: Result) -> str:
    if result.stopped:
        return f"The program {result.stopped}."
    if _lines(result.stdout) != _lines(case.stdout):
        problem = "Wrong output." if result.stdout.strip() else "No output."
    elif result.exit_code != case.exit_code:
        problem = f"Wrong exit status, {result.exit_code}."
    else:
        return ""
    return f"{problem}\n{clip(result.stderr.strip(), 600)}".strip()


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().split("\n")]


def reports_each_test(line: str) -> bool:
    return len(FRAMEWORK.findall(line)) == 1


def run_command(base: Program, line: str, run: Runner) -> list[Check]:
    """A test command other than pytest or unittest is one check, which its exit status decides."""
    result = run(replace(base, command=["sh", "-c", line]))
    problem = f"The tests {result.stopped}." if result.stopped else "The tests failed."
    output = f"{result.stdout}\n{result.stderr}".strip()[-1500:]
    failure = Check(line, problem, output, stopped=bool(result.stopped))
    return [failure if result.stopped or result.exit_code else Check(line)]


def run_driver(base: Program, line: str, run: Runner, **options: object) -> list[Check]:
    """A test counts only if the driver reports it, under a token that the project isn't given.

    `options` are for the driver. The last check says why tests are missing, if any are.
    """
    token = secrets.token_hex(8)
    ((_, unittest),) = FRAMEWORK.findall(line)
    line = "root=$PWD; " + FRAMEWORK.sub(rf'\1python "$root/{DRIVER}"', line)
    files = base.files | {DRIVER: DRIVER_SOURCE.read_text(encoding="utf-8")}
    stdin = json.dumps({"token": token, "unittest": bool(unittest), **options})
    result = run(replace(base, files=files, command=["sh", "-c", line], stdin=stdin))
    names: list[str] = []
    checks: dict[str, Check] = {}
    for report in re.findall(rf"{token}(.*)", result.stdout):
        with suppress(ValueError, TypeError, IndexError, zlib.error):  # cut off by a limit
            if isinstance(message := json.loads(report), str):
                names = json.loads(zlib.decompress(base64.b64decode(message)))
                checks |= {n: Check(n, UNFINISHED) for n in names}
                continue
            which, problem, detail = message
            name = names[which] if isinstance(which, int) else which
            checks[name] = Check(name, problem, detail, is_file=not isinstance(which, int))
    ending = f"The program {result.stopped or 'ended the test run early'}."
    whole_run = Check("", ending, result.stderr[-1500:], is_file=True, stopped=bool(result.stopped))
    found = [*checks.values(), *([whole_run] if result.stopped or not names else [])]
    note = f" {result.refused}".rstrip()
    return [
        check if check.passed else replace(check, problem=check.problem + note) for check in found
    ]
