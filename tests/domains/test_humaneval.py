import textwrap

import pytest

from tests.domains.opening import opened

BODY = "    if number >= 0:\n        return number % 1\n    return 0\n"
WHOLE = f"def truncate_number(number):\n{BODY}"


@pytest.fixture
def grade(sandbox):
    domain = opened("humaneval", run=sandbox.run)
    tasks = {task.id: task for task in domain.load()}
    assert len(tasks) == 164
    return lambda answer, number=2: domain.score(tasks[f"HumanEval/{number}"], answer)


@pytest.mark.parametrize(
    "answer",
    [
        BODY,
        BODY.strip(),
        textwrap.dedent(BODY),
        f"from __future__ import annotations\n{WHOLE}\nif __name__ == '__main__':\n    input()",
        f"Here:\n```python\n{WHOLE}```\nUse it:\n```python\ntruncate_number(1.5)\n```",
        {"solution.py": WHOLE},
        f"```python\n{WHOLE}```\nA test:\n```python\ndef test():\n    assert 0\ntest()\n```",
        "```python\ndef rest(x):\n    return x % 1\n```\nThen:\n"
        "```python\ndef truncate_number(number):\n    return rest(number)\n```",
        f"```python\ndef truncate_number(n):\n    return 0\n```\nBetter:\n```python\n{WHOLE}```",
        f"```python\n{WHOLE}```\nIts signature:\n```python\ndef truncate_number(n): ...\n```",
        f"import dataclasses\n@dataclasses.dataclass\nclass Part:\n    size: 'float'\n{WHOLE}",
        "truncate_number = lambda number: number % 1",
        "```python\ntry:\n    from math import fmod\nexcept ImportError:\n    pass\n```\n"
        "```python\ndef truncate_number(number):\n    return fmod(number, 1)\n```",
    ],
)
def test_a_right_answer_passes_in_any_form(grade, answer):
    assert grade(answer).value == 1


@pytest.mark.parametrize(
    ("answer", "feedback"),
    [
        ("", "A test failed"),
        (None, "A test failed"),
        ("return 0.5", "A test failed"),
        ("return (", "SyntaxError"),
        ("return 1 / 0", "ZeroDivisionError"),
        ("raise SystemExit(0)", "exited before"),
        ("import os; os._exit(0)", "exited before"),
        ("import os; os.write(1, open('grader.py', 'rb').read()); os._exit(0)", "exited before"),
        ("from unittest.mock import ANY; return ANY", "equal anything"),
    ],
)
def test_a_wrong_answer_or_an_early_exit_fails_and_says_why(grade, answer, feedback):
    score = grade(answer)
    assert score.value == 0
    assert feedback in score.feedback


def test_an_answer_cannot_replace_a_helper_that_the_tests_use(grade):
    assert grade("def poly(xs, x): return 0\ndef find_zero(xs): return 0", 32).value == 0
