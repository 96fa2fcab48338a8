"""Python functions written from a docstring, graded by HumanEval's own tests."""

import json
import re
import secrets
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from adas.domains.base import Domain, answer_fields
from adas.domains.metrics.text import spell, unwrap
from adas.domains.task_files import Row, data_path
from adas.markdown import code_blocks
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
    fields = answer_fields(render("domains/humaneval_answer"))
    valid_size = 64
    test_size = 100

    def load(self) -> list[Task]:
        package = None if self.settings.data_filename else find_spec("human_eval")
        if package and package.origin:
            path = Path(package.origin).parent / "data" / "HumanEval.jsonl.gz"
        else:
            path = data_path(self.settings, SOURCE)
        return self.task_reader.from_file(path, _task, ["prompt"])

    def score(self, task: Task, answer: Any) -> Score:
        # Only a grader that reaches its end prints this; an exit status could be faked.
        proof = secrets.token_hex()
        job = {**task.targets, "blocks": _blocks(answer), "proof": proof}
        program = Program({"grader.py": GRADER}, ["python", "grader.py"], json.dumps(job))
        result = self.services.run(program)
        if proof in result.stdout:
            return Score(value=1)
        if result.stopped:
            return Score(value=0, feedback=f"The code {result.stopped}.", kind="stopped")
        reason = result.stderr.strip().rpartition("\n")[2][:300]
        reason = reason or "The code exited before the tests had finished."
        return Score(value=0, feedback=reason, kind=reason.partition(":")[0])

    def right_answer(self, task: Task) -> None:
        """The targets are tests, not an answer."""

    def right_answer_text(self, task: Task, failed_cases: Collection[str] = ()) -> str:
        return str(task.targets["test"]).strip()

    def ballot(self, answer: Any) -> str:
        lines = "\n".join(_blocks(answer)).splitlines()
        return "\n".join(line.rstrip() for line in lines if line.strip())


def _task(row: Row) -> Task:
    problem = {column: row.text(column) for column in ("prompt", "test", "entry_point")}
    return row.task(inputs=render("domains/humaneval_task", **problem), targets=problem)


def _blocks(answer: Any) -> list[str]:
    """The fenced blocks that define, import or return something, or else all of the text."""
    text = spell(unwrap(answer) or "")
    blocks = [block.code for block in code_blocks(text)]
    useful = [
        code for code in blocks if re.search(r"(?m)\b(def|class|return|import)\b|^\w+ =", code)
    ]
    return useful or [text]
