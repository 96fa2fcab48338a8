"""Which of a design's changes are left out when its work is tested."""

import re
import tomllib
from pathlib import Path, PurePosixPath

from adas.records.outcomes import Changes

# What pytest or Python would load from a project without being asked.
HOOK_FILES = {"conftest.py", "sitecustomize.py", "usercustomize.py"}
LOADED_FOLDER = re.compile(r"(^|/)(__pycache__|[^/]+\.(dist|egg)-info)/")
TEST_SETTINGS = {"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "setup.cfg"}
# What decides the meaning of `make test`, `npm test` and their like.
RUNNERS = {"Makefile", "GNUmakefile", "makefile", "package.json", "noxfile.py", "justfile"}
TEST_FILE = re.compile(
    r"""^(testing|spec)/ | (^|/)(tests?|__tests__|testdata)/
    | (^|/)(test_[^/]*\.py | tests?\.py | conftest\.py | [^/]*[_.](test|spec)\.\w+)$""",
    re.VERBOSE,
)


def is_test_file(path: str) -> bool:
    """Whether the path is a test, or a helper or data among the tests."""
    return bool(TEST_FILE.search(path))


def without_hooks(changes: Changes) -> Changes:
    return {
        path: file
        for path, file in changes.items()
        if PurePosixPath(path).name not in HOOK_FILES and not LOADED_FOLDER.search(path)
    }


def without_tampering(changes: Changes, start: Path) -> Changes:
    """The changes, but for those to the project's tests or to pytest's settings."""
    return {
        path: file
        for path, file in without_hooks(changes).items()
        if not is_test_file(path) and not changes_test_settings(path, file, start)
    }


def without_runners(changes: Changes, command: str) -> Changes:
    """The changes, but for those that could make a test command succeed without testing."""
    named = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", command)}
    return {
        path: file
        for path, file in changes.items()
        if path not in RUNNERS | named and path.removesuffix(".py").split("/")[0] != "unittest"
    }


def changes_test_settings(path: str, file: object, start: Path) -> bool:
    name = PurePosixPath(path).name
    if name != "pyproject.toml":
        return name in TEST_SETTINGS
    before = (start / path).read_text("utf-8", "replace") if (start / path).is_file() else ""
    return not isinstance(file, str) or _pytest_table(file) != _pytest_table(before)


def _pytest_table(text: str) -> object:
    try:
        return tomllib.loads(text).get("tool", {}).get("pytest")
    except (ValueError, AttributeError):
        return text  # differs from any table, so a broken file is left out
