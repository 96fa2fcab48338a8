"""What ARC designs get on `self`.

Standard library only: this source runs in the sandbox and in exported scripts.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from adas.runtime.flow import Info

# Reads code and grids, and prints for each grid its transform or, as text, what went wrong.
TRANSFORM_RUNNER = """\
import contextlib, io, json, sys

code, grids = json.load(sys.stdin)

def attempt(grid):
    try:
        namespace = {"__name__": "solution"}
        exec(code, namespace)
        if "transform" not in namespace:
            return "the code does not define transform(grid)"
        rows = [list(row) for row in namespace["transform"](grid)]
        if len(rows) > 30 or any(len(row) > 30 for row in rows):
            return "the grid is larger than 30 by 30"
        if any(cell not in range(10) for row in rows for cell in row):
            return "a cell is not an integer from 0 to 9"
        return [[int(cell) for cell in row] for row in rows]
    except BaseException as error:
        return f"{type(error).__name__}: {error}"[:300]

with contextlib.redirect_stdout(io.StringIO()):
    results = [attempt(grid) for grid in grids]
print(json.dumps(results, separators=(",", ":")))
"""


class Helpers:
    _task: str
    run_python: Callable[..., Any]

    @property
    def examples(self) -> list[dict[str, Any]]:
        """The puzzle's examples: a list of {"input": grid, "output": grid}."""
        pairs = zip(self._grids("Input"), self._grids("Output"), strict=False)
        return [{"input": before, "output": after} for before, after in pairs]

    @property
    def test_input(self) -> Any:
        """The grid to transform: a list of rows of integers."""
        return next(iter(self._grids("Test input")), [])

    def run_examples_and_get_feedback(self, code: Any) -> tuple[Info, list[Any], list[Any]]:
        """Try code (text or an Info) that defines `transform(grid)` on the examples.

        Gives (a feedback Info, the examples that it got right, those that it got wrong).
        """
        examples = self.examples
        results = self._transform(code, [example["input"] for example in examples])
        right, wrong, notes = [], [], []
        for number, (example, result) in enumerate(zip(examples, results, strict=True), 1):
            if result == example["output"]:
                right.append(example)
                notes.append(f"Example {number}: correct.")
            else:
                wrong.append(example)
                got = f"failed: {result}" if isinstance(result, str) else f"gave {result}"
                notes.append(f"Example {number}: wrong. Expected {example['output']}, but {got}")
        return Info("feedback", "Example runner", "\n".join(notes)), right, wrong

    def get_test_output_from_code(self, code: Any) -> Info:
        """Run the code's `transform` on the test input. Gives the answer Info to return."""
        return Info("answer", "Test runner", *self._transform(code, [self.test_input]))

    def _grids(self, label: str) -> list[Any]:
        return [json.loads(grid) for grid in re.findall(rf"(?m)^{label}: (\[.*\])", self._task)]

    def _transform(self, code: Any, grids: list[Any]) -> list[Any]:
        source = str(code.content if isinstance(code, Info) else code)
        fenced = re.findall(r"(?s)```[^\n`]*\n(.*?)```", source)
        source = next((block for block in reversed(fenced) if "def transform" in block), source)
        run = self.run_python(TRANSFORM_RUNNER, stdin=json.dumps([source, grids]))
        try:
            results = json.loads(run["stdout"].splitlines()[-1])
        except (ValueError, IndexError):
            results = None
        if isinstance(results, list) and len(results) == len(grids):
            return results
        return [f"the code did not finish. {run['stderr'][-300:]}".strip()] * len(grids)
