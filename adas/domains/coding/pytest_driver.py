"""Runs pytest on a project in the sandbox, and reports each test on a marked line.

Its input is a JSON object: the `token` that marks lines, the `hidden` files, whether this is a
`real_project` with settings and plugins of its own, and whether to report `details`.
It runs in the user's Python, which may be as old as 3.9.
"""

import sys

if __name__ == "__main__":
    del sys.path[0]  # the project's folder, whose files must not stand in for the modules below

import base64
import json
import linecache
import os
import re
import traceback
import zlib
from collections.abc import Generator
from itertools import islice
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parent
MOST_DETAILS = 200
# Lines of a failed assertion that give pytest's working or its advice, and blank ones.
ASIDES = re.compile(r"\n +(\+ +(where|and) .*|Use -v.*|Omitting \d+ identical.*|(?=\n))")


class Reporter:
    """Names are sent once, compressed, so that a suite of many tests fits the output limit."""

    def __init__(self, token: str, hidden: list[str], details: bool):
        self.token, self.hidden = token, {ROOT / name for name in hidden}
        self.details_left = MOST_DETAILS * details
        self.out = os.fdopen(os.dup(1), "w")  # pytest captures the original
        self.numbers: dict[str, int] = {}
        self.problems: dict[str, str] = {}

    def send(self, message: object) -> None:
        print(f"\n{self.token}{json.dumps(message)}", file=self.out, flush=True)

    def report(self, name: str, problem: str, detail: str = "") -> None:
        """A test's first problem stands, even if a later part of it passes."""
        if name not in self.problems or (problem and not self.problems[name]):
            self.problems[name] = problem
            self.send([self.numbers.get(name, name), problem, detail])

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, Any]:
        """Every test runs, and in this process, whatever the project's settings say."""
        vars(config.option).update(maxfail=0, numprocesses=0, stepwise=False)
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(
        self, early_config: pytest.Config
    ) -> Generator[None, Any, Any]:
        """Nobody reads the coverage, and pytest-cov would slow every test to measure it."""
        early_config.known_args_namespace.cov_source = []
        return (yield)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        print(excinfo.exconly(), file=sys.stderr)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.numbers = {item.nodeid: number for number, item in enumerate(session.items)}
        names = [item.nodeid.replace(f"{ROOT}/", "") for item in session.items]
        self.send(base64.b64encode(zlib.compress(json.dumps(names).encode())).decode())

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
        if call.excinfo:
            error = call.excinfo.value.__cause__ or call.excinfo.value
            self.report(node.nodeid, self.describe(error), self.detail(error, node.path))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report = yield
        if report.when == "call" and report.passed:
            self.report(item.nodeid, "")
        elif report.skipped:  # a program could skip the tests that it would fail
            self.report(item.nodeid, "Skipped.")
        return report

    def describe(self, error: BaseException) -> str:
        """The program's own error in full. A test's message may quote what it expected."""
        frames = traceback.extract_tb(error.__traceback__)
        path = Path(frames[-1].filename).resolve() if frames else Path("/")
        own = ROOT in path.parents and path not in self.hidden
        if own or isinstance(error, (ImportError, SyntaxError)):
            return f"{type(error).__name__}: {str(error)[:300]}"
        return f"{type(error).__name__}."

    def detail(self, error: BaseException, test_file: Path) -> str:
        """The test's plain variables, its line that failed, and the error's message."""
        self.details_left -= 1
        if self.details_left < 0:
            return ""
        lines: list[str] = []
        for frame, number in traceback.walk_tb(error.__traceback__):
            if Path(frame.f_code.co_filename) == test_file:
                plain = (
                    f"{name} = {value!r:.200}"
                    for name, value in frame.f_locals.items()
                    if isinstance(value, (str, bytes, int, float)) and name[0].isalpha()
                )
                lines = [*islice(plain, 4), linecache.getline(str(test_file), number).strip()]
        message = ASIDES.sub("", str(error))
        return "\n".join([*lines, f"{type(error).__name__}: {message[:500]}"])


def main() -> None:
    job = json.load(sys.stdin)
    reporter = Reporter(job["token"], job["hidden"], job["details"])
    options = ["--rootdir=.", "--tb=no", "--continue-on-collection-errors", "-p", "no:randomly"]
    options += ["--no-header", "--no-summary"]
    if job["real_project"]:
        # Before any installed copy of the project, for the tests and for what they start.
        folders = [str(folder) for folder in (ROOT, ROOT / "src") if folder.is_dir()]
        sys.path[:0] = folders
        os.environ["PYTHONPATH"] = os.pathsep.join([*folders, os.environ.get("PYTHONPATH", "")])
    else:
        sys.path.append(str(ROOT))  # last, so that the project can't stand in for pytest
        options += ["-c", os.devnull, "-p", "no:cacheprovider", "--import-mode=append"]
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # pytest's own account isn't read
    Path(__file__).unlink()  # some projects test every file in their folder
    pytest.main([*options, *sys.argv[1:]], plugins=[reporter])


if __name__ == "__main__":
    main()
