"""The tests that a design's agents wrote and ran, read from their tool calls."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from adas.projects import read_project
from adas.records.outcomes import ToolCall
from adas.sandbox.workspaces.tree import Tree

TEST_COMMAND = re.compile(
    r"(?:^|[;&|(\n])\s*(?:(?:\w+=\S*|env|time|timeout \S+|npx|(?:uv|poetry) run)\s+)*(?:[\w./]*/)?"
    r"(?:py\.?test|tox|jest|vitest|mocha|ctest|rspec|node --test|make (?:test|check)"
    r"|python[\d.]*(?: -\S+)* (?:-m (?:pytest|unittest)|\S*test\S*\.py|manage\.py test)"
    r"|(?:npm|yarn|pnpm|cargo|go|mvn|gradlew?|dotnet) (?:run )?test)(?![\w.])"
    r"(?![^;&|\n]*(?:--version|--help|--co\b|--collect-only))"
)
# `pytest | tail` has the status of `tail`, so the output is read too.
FAILURE = re.compile(
    r"(?m)^(?:=+ )?(?:\d+ \w+, )*[1-9]\d* (?:failed|errors?)\b|^FAILED \(|^no tests ran"
)


def last_test_run(calls: Sequence[ToolCall], handed_in: Collection[int]) -> dict[str, Any] | None:
    """The last test run in a workspace that was handed in. Runs in other forks don't count."""
    changed_since = False
    for call in reversed(calls):
        if call.workspace not in handed_in:
            continue
        if (command := _test_command(call)) and isinstance(call.result, dict):
            stdout, stderr = call.result["stdout"], call.result["stderr"]
            ok = call.result["ok"] and not FAILURE.search(f"{stdout}\n{stderr}")
            details = {"command": command, "changed_since": changed_since}
            return {"ok": ok, "stdout": stdout, "stderr": stderr, **details}
        changed_since |= bool(call.changes) and call.tool.endswith(("write", "edit"))
    return None


def unsaved_tests(calls: Sequence[ToolCall], project: Tree) -> dict[str, str]:
    """Test files that agents only passed to `run_tests`, under names that overwrite nothing."""
    given: dict[str, str] = {}
    for call in calls:
        if call.tool == "run_tests" and (tests := _argument(call, 1, "tests")):
            with suppress(ValueError):
                given |= read_project(
                    {"test_project.py": tests} if isinstance(tests, str) else tests
                )
    tests = {}
    for name, text in given.items():
        path = PurePosixPath(name)
        names = [name, str(path.with_stem(f"{path.stem}_team"))] if "test_" in path.name else [name]
        for candidate in names:
            if (file := project.get(candidate)) is None:
                tests[candidate] = text
            if file is None or file.text == text:
                break
    return {path: text for path, text in tests.items() if len(project.writing({path: text})) == 1}


def _test_command(call: ToolCall) -> str:
    if call.tool == "run_tests":
        return call.tool
    position = {"run": 0, "run_project": 1}.get(call.tool.removeprefix("workspace."))
    command = "" if position is None else _argument(call, position, "command")
    line = " ".join(map(str, command)) if isinstance(command, list) else str(command)
    return line if TEST_COMMAND.search(line) else ""


def _argument(call: ToolCall, position: int, name: str) -> Any:
    return call.arguments.get(name, call.arguments.get(str(position), ""))
