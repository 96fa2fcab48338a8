"""What a task's failed cases and tests expect, as text for the study of training tasks."""

import ast
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice

from adas.domains.coding.hidden_tests import case_names
from adas.records.outcomes import Changes
from adas.records.tasks import Task
from adas.templates import render

MOST_SHOWN = 4


def expected(task: Task, hidden: Changes, failed: Collection[str]) -> str:
    """With no names in `failed`, the first cases."""
    cases = (
        render("domains/coding_case", name=name, case=case, command=[*task.command, *case.args])
        for name, case in zip(case_names(task), task.cases, strict=True)
        if name in failed or not failed
    )
    return "\n\n".join(islice(chain(cases, _tests(hidden, failed)), MOST_SHOWN))


def _tests(hidden: Changes, failed: Collection[str]) -> Iterator[str]:
    ids = [name.partition("[")[0].split("::") for name in failed]
    wanted = {(parts[0], parts[-1]) for parts in ids}
    for path, source in hidden.items():
        if path.endswith(".py") and isinstance(source, str):
            for name, code in _functions(source):
                if (path, name) in wanted or (not failed and name.startswith("test")):
                    yield render("domains/coding_test", path=path, code=code)


def _functions(source: str) -> Iterator[tuple[str, str]]:
    with suppress(SyntaxError):  # written for a newer Python
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                yield node.name, ast.unparse(node)
