"""Finding validation answers in a design's code. A flagged design can't win, so doubt acquits."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from adas.records.tasks import Task
from adas.search.wording import words

ENOUGH = 3  # answers that could each be there by chance
LONG = 32  # bytes, so that a Japanese character counts for three letters


def leaks_answers(code: str, tasks: Sequence[Task]) -> bool:
    """Whether the code holds one unmistakable answer, or several suspicious ones."""
    try:
        tree = ast.parse(code)
        literals = list(_literals(tree))
        entries = [set(_literals(*parts)) for parts in _entries(tree)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    written = " " + "".join(literal[1:] for literal in literals)
    questions = [_plain(task.inputs) for task in tasks]
    answers = [_answers(task, question) for task, question in zip(tasks, questions, strict=True)]
    uses = Counter(answer for some in answers for answer in some)

    def singles_out(key: str, question: str) -> bool:
        return len(key) > 4 and key in question and sum(key in q for q in questions) == 1

    suspicious = set()
    for question, some in zip(questions, answers, strict=True):
        for answer in (answer for answer in some if answer in written):
            beside = {key for entry in entries if answer in entry for key in entry} - {answer}
            keys = [key for key in beside if singles_out(key, question)]
            if any(map(_is_long, keys)):  # a look-up table
                return True
            if keys:
                suspicious.add((question, answer))
            if answer in question:
                continue
            if any(answer in f" {text.partition(question)[2]}" for text in literals):
                return True  # a worked example
            if uses[answer] == 1 and _is_unmistakable(answer):  # a shared answer is a class's name
                return True
            if uses[answer] == 1 and (_is_odd_number(answer, 3) or len(answer.split()) > 3):
                suspicious.add((question, answer))
    return len(suspicious) >= ENOUGH


def _plain(value: object) -> str:
    """Words with a space on either side, so that `in` matches whole words."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)|(?<=\d)\.0+\b", "", str(value))
    return " " + "".join(f"{word} " for word in words(text))


def _answers(task: Task, question: str) -> set[str]:
    match task.targets:
        case None:
            targets = []
        case dict(parts):
            targets = list(parts.values())
        case [list(), *_] as grid:
            targets = [grid]
        case list(accepted):
            targets = accepted
        case target:
            targets = [target]
    outputs = {_plain(case.stdout) for case in task.cases}
    hidden = {output for output in outputs if output not in question}
    return (hidden | set(map(_plain, targets))) - {" "}


def _literals(*nodes: ast.AST) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Constant):
            yield _plain(str(node.value).replace(r"\n", " "))  # a literal may hold a program
        else:
            yield from _literals(*ast.iter_child_nodes(node))


def _entries(tree: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """The places where code can tie a question to an answer."""
    for node in ast.walk(tree):
        match node:
            case ast.Dict(keys, values):
                yield from ((key, value) for key, value in zip(keys, values, strict=True) if key)
            case ast.If(test, [result, *_]) | ast.IfExp(test, result):
                yield test, result
            case ast.Tuple([key, value]) | ast.List([key, value]):
                yield key, value


def _is_long(text: str) -> bool:
    return len(text.encode()) > LONG


def _is_unmistakable(answer: str) -> bool:
    parts = answer.split()
    if len(parts) == 1:
        return _is_odd_number(answer, 5)
    if all(map(str.isdecimal, parts)):  # a grid or a table, unless it merely counts
        return len(parts) >= 9 and len(set(parts)) > 2 and parts != sorted(parts, key=float)
    sentence = _is_long(answer) and len(set(parts)) > 5
    return sentence or any(_is_odd_number(part, 4) for part in parts)


def _is_odd_number(text: str, digits: int) -> bool:
    """Whether this is a number that nobody would pick for a limit, a count or a seed."""
    figures = text.strip(" 0")[:30]
    if not figures.isdecimal() or len(figures) < digits or len(set(figures)) == 1:
        return False
    near_power_of_two = 1 in (int(figures).bit_count(), (int(figures) + 1).bit_count())
    return figures not in "123456789" and not near_power_of_two
