"""How often our scores agree with official ones, on published model answers.

python -m benchmarks.agreement GSM8K_SOLUTIONS.jsonl MATH_ANSWERS.jsonl

The files are grade_school_math/data/example_model_solutions.jsonl in openai/grade-school-math, and
evaluation/data/eval_rm_maj_example/math_cot_100.jsonl in QwenLM/Qwen2.5-Math.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from adas.domains import Services
from adas.domains.metrics import expressions
from adas.domains.mgsm import Mgsm
from adas.sandbox.pool import Sandbox
from adas.settings import Settings


def gsm8k(record):
    """The target, and each whole answer with its official score."""
    answers = [each for each in record.values() if isinstance(each, dict)]
    target = record["ground_truth"].rpartition("A: ")[2]
    return target, [(each["solution"], each["is_correct"]) for each in answers]


def math(record):
    return record["answer"], list(zip(record["response"], record["score"], strict=True))


def compare(name, problems, sandbox):
    domain = Mgsm(Settings(domain="mgsm"), Services(sandbox.run, None))
    records = [{"question": "?", "answer": target} for target, _ in problems]
    tasks = domain.task_reader.from_python(records, domain.read_task)  # raises if one is refused
    differences = Counter()
    for task, (target, answers) in zip(tasks, problems, strict=True):
        for answer, is_right in answers:
            if domain.score(task, answer).value != is_right:
                differences[f"officially {is_right}: {target!r} and {answer[-70:]!r}"] += 1
    total = sum(len(answers) for _, answers in problems)
    print(f"{name}: {total - differences.total()} of {total} agree, on {len(tasks)} targets.")
    for difference, count in differences.items():
        print(f"  {count} x {difference}")


def main(gsm8k_path, math_path):
    def read(path, problem):
        with Path(path).open(encoding="utf-8") as file:
            return [problem(json.loads(line)) for line in file]

    with Sandbox() as sandbox:
        compare("GSM8K", read(gsm8k_path, gsm8k), sandbox)
        compare("MATH", read(math_path, math), sandbox)
        with patch.object(expressions, "is_installed", return_value=False):
            compare("MATH without math-verify", read(math_path, math), sandbox)


if __name__ == "__main__":
    main(*sys.argv[1:])
