import argparse
import json
import logging
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from adas.cli import flags
from adas.errors import AdasError

if TYPE_CHECKING:
    from adas.api import Output

log = logging.getLogger("adas")
JSON_KEYS = ("answer", "files", "calls", "cost_usd", "patch", "tests")
MAX_CAUSE_LINES = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    flags.add_design(parser)
    add("--task", required=True, metavar="TEXT", help="what to do; @file reads a file")
    add("--repo", metavar="DIR", help="work on a copy of this folder, and print a patch")
    add("--apply", action="store_true", help="also make the changes in the --repo folder")
    add("--test_command", metavar="CMD", help="run this on the result; status 1 if it fails")
    add("--out", type=Path, metavar="DIR", help="write the project's files here")
    add("--force", action="store_true", help="write into a folder that has files, replacing any")
    add("--interactive", action="store_true", help="let the design put questions to you")
    flags.add_json(parser)
    flags.add_archive(parser)
    flags.add_settings(parser, flags.FOR_RUNNING)


def run(task: str, interactive: bool, as_json: bool, **options: Any) -> int:
    from adas.api import run_design
    from adas.evaluation.phrases import count, money
    from adas.store.files import read_text

    log.setLevel(logging.DEBUG)  # a line for each call
    text = read_text(Path(task[1:])) if task.startswith("@") else task
    failure = None
    try:
        with redirect_stdout(sys.stderr):  # the user's tools may print
            output = run_design(task=text, ask_user=_ask if interactive else None, **options)
    except AdasError as error:
        if error.output is None:
            raise
        output, failure = error.output, error  # what is paid for is still shown

    log.info("Made %s. Cost: %s.", count(output.calls, "call"), money(output.cost_usd))
    if as_json:
        flags.print_json({key: vars(output)[key] for key in JSON_KEYS})
    elif options["repo"]:
        _print_patch(output, finished=not failure)
    else:
        _print_answer(output, None if failure else options["out"])
    sys.stdout.flush()
    if output.tests or (output.patch and not failure):
        log.info("%s", _test_summary(output.tests))
    if output.advice:
        log.warning("%s", output.advice)
    if failure:
        raise failure
    return int(bool(options["test_command"] and output.tests and not output.tests["ok"]))


def _print_patch(output: "Output", finished: bool) -> None:
    from adas.evaluation.phrases import count
    from adas.projects import NO_FILES
    from adas.views.terminal import safe

    # A terminal would obey escape sequences in a file. Anything else gets the exact bytes.
    sys.stdout.buffer.write((safe(output.patch) if sys.stdout.isatty() else output.patch).encode())
    if not output.patch and finished and output.answer:
        log.info("The answer: %s", _as_text(output.answer))
        if output.why_no_files not in ("", NO_FILES):
            log.warning("%s", output.why_no_files)
    files = count(len(set(re.findall(r"(?m)^diff --git .*", output.patch))), "file")
    log.info("%s", f"The patch changes {files}." if output.patch else "No file was changed.")


def _print_answer(output: "Output", out: Path | None) -> None:
    from adas.sandbox.workspaces.delivery import keep_patch
    from adas.views.terminal import say

    if out:
        say(*(out / path for path in output.files))
        return
    if shown := output.files if output.answer is None else _as_text(output.answer):
        say(_as_text(shown))
    if output.patch and output.files != output.answer:
        log.info("The project's files are kept as a patch in %s", keep_patch(output.patch))


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)


def _test_summary(tests: dict[str, Any] | None) -> str:
    if tests is None:
        return "No test was run on this. --test_command runs yours."
    printed = f"{tests['stdout']}\n{tests['stderr']}"
    # With that heading, the project's error would look like a crash of ours.
    printed = printed.replace("Traceback (most recent call last):", "")
    lines = [line[:300] for line in printed.splitlines() if line.strip()]
    command = " ".join(tests["command"].split())[-100:]
    later = " Files were edited after that run." if tests["changed_since"] else ""
    if tests["ok"]:
        totals = [line for line in lines if re.match(r"\d+ passed|Ran \d+ test", line)]
        return f"Tests passed ({command}){': ' + totals[-1] if totals else ''}.{later}"
    # Pytest marks the causes with E. Other programs end with theirs.
    causes = list(dict.fromkeys(line for line in lines if line.startswith("E  ")))
    shown = causes[: MAX_CAUSE_LINES // 2]
    shown += [line for line in lines[len(shown) - MAX_CAUSE_LINES :] if line not in shown]
    return "\n".join([f"Tests failed ({command}).{later}", *(f"  {line}" for line in shown)])


def _ask(question: str) -> str:
    log.warning("\n%s", question)
    print("> ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()
