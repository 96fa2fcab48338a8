"""Which of a design's changes are left out when its work is tested."""

import ast
import doctest
import re
import tomllib
import warnings
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from adas.records.outcomes import Changes

# What pytest or Python would load from a project without being asked.
HOOK_FILES = {"conftest.py", "sitecustomize.py", "usercustomize.py"}
LOADED_FOLDER = re.compile(r"(^|/)(__pycache__|(site|user)customize|[^/]+\.(dist|egg)-info)/")
TEST_SETTINGS = {"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "setup.cfg"}
# What decides the meaning of `make test`, `npm test` and their like.
RUNNERS = {"Makefile", "GNUmakefile", "makefile", "package.json", "noxfile.py", "justfile"}
FRAMEWORKS = {"unittest", "pytest"}
TEST_FILE = re.compile(
    r"""^(testing|spec)/
    | (^|/)([Tt]ests? | (\w+[-_]|unit)tests | tests?[-_]?(data|files|cases|suite))/
    | (^|/)(__tests__|__snapshots__)/
    | (^|/)(test_[^/]*\.py | tests?\.py | conftest\.py | [^/]*[_.](test|spec(?!\.py))\.\w+)$""",
    re.VERBOSE,
)
MODULE = re.compile(r"(?:src/)?(?!__)(\w+)(?:/__init__)?\.py")


def is_test_file(path: str) -> bool:
    """Whether the path is a test, or a helper or data among the tests."""
    return bool(TEST_FILE.search(path))


def own_modules(paths: Iterable[str]) -> list[str]:
    """The names by which a project's source is imported."""
    found = (MODULE.fullmatch(path) for path in paths if not is_test_file(path))
    return sorted({match[1] for match in found if match})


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
        if path not in RUNNERS | named and path.removesuffix(".py").split("/")[0] not in FRAMEWORKS
    }


def was_edited(test: str, changes: Changes, start: Path) -> bool:
    """Whether a test that lives among the source, such as a doctest, no longer says what it did."""
    path, _, rest = test.partition("[")[0].partition("::")
    if not isinstance(new := changes.get(path), str) or not (start / path).is_file():
        return False
    old = (start / path).read_text("utf-8-sig", "replace")
    try:
        with warnings.catch_warnings(action="ignore"):
            return not _claims(old, path, rest) <= _claims(new.removeprefix("\ufeff"), path, rest)
    except (SyntaxError, ValueError):  # then its result stands
        return False


def _claims(source: str, path: str, test: str) -> set[object]:
    """A test function's code, or a doctest's examples."""
    if path.endswith(".py"):
        module, name = ast.parse(source), re.split(r"::|\.", test)[-1]
        named = [
            node
            for node in ast.walk(module)
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
            and node.name == name
        ]
        if named and "." not in test:
            return {ast.dump(node) for node in named}
        docstrings = [ast.get_docstring(node) for node in named] or [ast.get_docstring(module)]
        source = "\n\n".join(filter(None, docstrings))
    examples = doctest.DocTestParser().get_examples(source)
    return {(example.source, example.want) for example in examples}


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
