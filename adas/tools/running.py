"""Runs code that a design wrote, over a copy of the workspace. What it changes is not kept."""

import re
import shlex
from typing import Any, TypedDict

from adas.projects import read_project
from adas.sandbox.program import Program, Result
from adas.sandbox.workspaces.output import without_varying
from adas.tools.tool import Context

MAX_STDOUT = 30_000
MAX_STDERR = 4_000
TEST_SECONDS = 30
PROJECT_TEST_SECONDS = 120
# Not -q, which would add to one in the project's settings and hide the count of passes.
PYTEST = "python -m pytest --verbosity=-1 --tb=short -p no:cacheprovider --basetemp=.tmp"


class Report(TypedDict):
    ok: bool
    stdout: str
    stderr: str


def read_files(answer: Any) -> dict[str, str]:
    """Gives the files in an answer as a dict from path to text, or {} if it has none."""
    try:
        return read_project(answer)
    except ValueError:
        return {}


def run_python(code: str, stdin: str = "", *, context: Context) -> Report:
    """Runs Python code, which should print its result. Gives {ok, stdout, stderr}."""
    name = "_snippet.py" if context.has_files else "main.py"  # it may import the project's main
    return run_project({name: str(code)}, ["python", name], stdin, context=context)


def run_project(
    files: dict[str, str], command: str | list[str], stdin: str = "", *, context: Context
) -> Report:
    """Runs a command such as "python main.py 3", with no shell, among an answer's files.

    Gives {ok, stdout, stderr}.
    """
    words = shlex.split(command) if isinstance(command, str) else [str(w) for w in command]
    if not words:
        raise ValueError("the command is empty")
    return _report(context.run(Program(_new_files(files, context), words, str(stdin))))


def run_tests(
    files: dict[str, str] | None = None,
    tests: str | dict[str, str] | None = None,
    *,
    context: Context,
) -> Report:
    """Runs pytest on an answer's files. `tests` is Python source or a dict from path to source;
    without it, the project's own tests run.

    Gives {ok, stdout, stderr}; ok means that tests ran and none failed.
    """
    given = {"test_project.py": tests} if isinstance(tests, str) else tests
    suite = read_project(given) if tests else {}
    paths = [f"./{path}" for path in suite if path.endswith(".py")]
    # Plugins are slow to load, and only a project that was there before can depend on one.
    plugins = [] if context.has_files else ["--disable-plugin-autoload"]
    seconds = TEST_SECONDS if suite else PROJECT_TEST_SECONDS
    command = [*PYTEST.split(), *plugins, *paths]
    report = _report(context.run(Program(_new_files(files, context) | suite, command, "", seconds)))
    # Status 0 is not enough: every test may be skipped, or the program may exit on import.
    if report["ok"] and not re.search(r"(?m)^\d+ passed", report["stdout"]):
        return {**report, "ok": False, "stderr": "No test ran to its end."}
    return report


def _new_files(files: Any, context: Context) -> dict[str, str]:
    return {} if context.has_files and not files else read_project(files)


def _report(result: Result) -> Report:
    stopped = f"\nStopped: it {result.stopped}." if result.stopped else ""
    return {
        "ok": result.exit_code == 0 and not stopped,
        "stdout": _tidy(result.stdout, MAX_STDOUT),
        "stderr": _tidy(result.stderr + stopped, MAX_STDERR),
    }


def _tidy(text: str, limit: int) -> str:
    text, gap = without_varying(text), "\n[... left out ...]\n"
    half = (limit - len(gap)) // 2
    return text if len(text) <= limit else text[:half] + gap + text[-half:]
