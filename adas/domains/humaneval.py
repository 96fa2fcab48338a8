"""Python functions written from a docstring, graded by HumanEval's own tests."""

import json
import re
import secrets
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from adas.domains.base import Domain
from adas.domains.metrics import answer_fields, spell, unwrap
from adas.domains.task_files import Row, data_path, read_records
from adas.records.tasks import Score, Task
from adas.sandbox.program import Program
from adas.templates import render

SOURCE = (
    "HumanEval is published at https://github.com/openai/human-eval; "
    "`pip install human-eval` also supplies it."
)
GRADER = Path(__file__).with_name("humaneval_grader.py").read_text(encoding="utf-8")


class HumanEval(Domain):
    description = render("domains/humaneval")
    fields = answer_fields("domains/humaneval_answer")
    valid_size = 64
    test_size = 100

    def load(self) -> list[Task]:
        package = None if self.settings.data_filename else find_spec("human_eval")
        if package and package.origin:
            path = Path(package.origin).parent / "data" / "HumanEval.jsonl.gz"
        else:
            path = data_path(self.settings, SOURCE)
        return [_task(row) for row in read_records(path, ["prompt"])]

    def score(self, task: Task, answer: Any) -> Score:
        # Only a grader that reaches its end prints this; an exit status could be faked.
        proof = secrets.token_hex()
        job = {**task.targets, "code": _code(answer), "proof": proof}
        program = Program({"grader.py": GRADER}, ["python", "grader.py"], json.dumps(job))
        result = self.services.run(program)
        if proof in result.stdout:
            return Score(value=1)
        if result.stopped:
            return Score(value=0, feedback=f"The code {result.stopped}.")
        reason = result.stderr.strip().rpartition("\n")[2][:300]
        return Score(value=0, feedback=reason or "The code exited before the tests had finished.")

    def right_answer(self, task: Task) -> None:
        """The targets are tests, not an answer."""

    def expected(self, task: Task, failed_cases: Collection[str] = ()) -> str:
        return str(task.targets["test"]).strip()

    def ballot(self, answer: Any) -> str:
        return "\n".join(line.rstrip() for line in _code(answer).splitlines() if line.strip())


def _task(row: Row) -> Task:
    problem = {column: row.text(column) for column in ("prompt", "test", "entry_point")}
    return row.task(inputs=render("domains/humaneval_task", **problem), targets=problem)


def _code(answer: Any) -> str:
    """Of fenced blocks, the last that defines or returns something: others show its use."""
    text = spell(unwrap(answer) or "")
    blocks = re.findall(r"(?ms)^ *```[\w ]*\r?\n(.*?)```", text)
    return next((b for b in reversed(blocks) if re.search(r"\b(def|return)\b", b)), text)
