"""Runs pytest or unittest on a project in the sandbox, and reports each test on a marked line.

Its input is a JSON object: the `token` that marks lines, whether to run `unittest`, the `hidden`
files, whether this is a `real_project` with settings and plugins of its own, the `modules` that it
started with, and whether to report `details`.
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
import unittest
import zlib
from collections.abc import Generator
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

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

    def announce(self, names: list[str]) -> None:
        self.numbers = {name: number for number, name in enumerate(names)}
        names = [name.replace(f"{ROOT}/", "") for name in names]
        self.send(base64.b64encode(zlib.compress(json.dumps(names).encode())).decode())

    def report_error(self, name: str, error: BaseException, test_file: Path) -> None:
        error = error.__cause__ or error
        self.report(name, self.describe(error), self.detail(error, test_file))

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


def run_pytest(reporter: Reporter, job: dict[str, Any]) -> None:
    import pytest  # not at the top, as a project that uses unittest may be without it

    class Plugin:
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
            reporter.announce([item.nodeid for item in session.items])

        def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
            if call.excinfo:
                reporter.report_error(node.nodeid, call.excinfo.value, node.path)

        @pytest.hookimpl(wrapper=True)
        def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
            report = yield
            if report.when == "call" and report.passed:
                reporter.report(item.nodeid, "")
            elif report.skipped:  # a program could skip the tests that it would fail
                reporter.report(item.nodeid, "Skipped.")
            return report

    options = ["--rootdir=.", "--tb=no", "--continue-on-collection-errors", "-p", "no:randomly"]
    options += ["--no-header", "--no-summary"]
    if job["real_project"]:
        put_project_first(job["modules"])
    else:
        sys.path.append(str(ROOT))  # last, so that the project can't stand in for pytest
        options += ["-c", os.devnull, "-p", "no:cacheprovider", "--import-mode=append"]
    pytest.main([*options, *sys.argv[1:]], plugins=[Plugin()])


class UnittestRunner(unittest.TestResult):
    """Names tests as pytest does."""

    def __init__(self, reporter: Reporter):
        super().__init__()
        self.reporter = reporter
        self.tests: dict[str, tuple[str, Path]] = {}  # each one's name and file, by unittest's id

    def run(self, suite: Any) -> unittest.TestResult:
        self.collect(suite)
        self.reporter.announce([name for name, _ in self.tests.values()])
        suite.run(self)
        return self

    def collect(self, test: Any) -> None:
        module, method = type(test).__module__, getattr(test, "_testMethodName", "")
        if isinstance(test, unittest.TestSuite):
            for part in test:
                self.collect(part)
        elif module == "unittest.loader":  # it stands for a module that wasn't loaded
            files = (os.path.relpath(f, ROOT) for f in ROOT.rglob(f"{method.replace('.', '/')}.py"))
            error = str(getattr(test, "_exception", "Skipped.")).strip().splitlines()[-1][:300]
            self.reporter.report(next(files, ""), error, error)
        else:
            examples = getattr(test, "_dt_test", None)  # of a doctest
            file = Path((examples.filename if examples else sys.modules[module].__file__) or "")
            title = (
                test.id() if examples else test.id().removeprefix(f"{module}.").replace(".", "::")
            )
            self.tests[test.id()] = f"{os.path.relpath(file, ROOT)}::{title}", file

    def meant(self, test: Any) -> list[tuple[str, Path]]:
        """A subtest stands for its test, and "setUpClass (module.Class)" for all of that class."""
        if (key := getattr(test, "test_case", test).id()) in self.tests:
            return [self.tests[key]]
        owner = key.partition("(")[2].removesuffix(")")
        return [found for key, found in self.tests.items() if key.startswith(f"{owner}.")]

    def addSuccess(self, test: Any) -> None:
        for name, _ in self.meant(test):
            self.reporter.report(name, "")

    def addSkip(self, test: Any, *reason: Any, **_named: Any) -> None:
        for name, _ in self.meant(test):
            self.reporter.report(name, "Skipped.")

    def addError(self, test: Any, err: Any) -> None:
        for name, file in self.meant(test):
            self.reporter.report_error(name, err[1], file)

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            self.addError(test, err)

    addFailure = addError
    addExpectedFailure = addUnexpectedSuccess = addSkip


def put_project_first(modules: list[str]) -> None:
    """Before any installed copy of it, for the tests and for what they start."""
    places = dict.fromkeys([Path.cwd(), ROOT, ROOT / "src"])
    folders = [str(folder) for folder in places if folder.is_dir()]
    sys.path[:0] = folders
    os.environ["PYTHONPATH"] = os.pathsep.join([*folders, os.environ.get("PYTHONPATH", "")])
    for name in set(modules) - sys.modules.keys():  # a deleted one must stay deleted
        if (spec := find_spec(name)) and "-packages/" in (spec.origin or ""):
            sys.modules[name] = None  # type: ignore[assignment]


def main() -> None:
    job = json.load(sys.stdin)
    reporter = Reporter(job["token"], job["hidden"], job["details"])
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # the framework's own account isn't read
    Path(__file__).unlink()  # some projects test every file in their folder
    if job["unittest"]:
        put_project_first(job["modules"])
        unittest.main(None, testRunner=UnittestRunner(reporter), exit=False)
    else:
        run_pytest(reporter, job)


if __name__ == "__main__":
    main()
