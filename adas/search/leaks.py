"""Finds validation answers in a design's code. That bars it from winning, so proof is needed."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from adas.records.tasks import Task
from adas.search.syntax import UNPARSABLE, strings
from adas.search.wording import words

ENOUGH = 3  # this many suspicious answers count as a leak, though each could be chance
LONG = 32  # bytes, so that a Japanese character counts for three letters
IDENTIFIER = re.compile(r"[^\W\d_]+(?:[_-][^\W\d_]+)+")


def leaks_answers(
    code: str,
    tasks: Sequence[Task],
    train: Sequence[Task] = (),
    labels: Iterable[str] = (),
    starting_code: Iterable[str] = (),
) -> bool:
    """Whether the code holds one unmistakable answer, or several suspicious ones.

    A label, or an answer that the meta agent may have learned from a training task, counts only
    where the code ties it to a long quote of a validation question. What a starting design says
    came from the user, so its children may say it too.
    """
    try:
        tree = ast.parse(code)
        literals = list(_literals(tree))
        entries = [set(_literals(*parts)) for parts in _entries(tree)]
    except UNPARSABLE:
        return False
    written = " " + "".join(literal[1:] for literal in literals)
    questions = [_plain(task.inputs) for task in tasks]
    answers = [_answers(task, question) for task, question in zip(tasks, questions, strict=True)]
    public = _labels(tasks, answers) | set(map(_plain, labels))
    given = " ".join(map(_text, starting_code))
    public.update(answer for task in train for answer in _answers(task, ""))

    def singles_out(key: str, question: str) -> bool:
        return len(key) > 4 and key in question and sum(key in q for q in questions) == 1

    suspicious = set()
    for question, some in zip(questions, answers, strict=True):
        if question in given:
            continue
        for answer in (answer for answer in some if answer in written):
            beside = {key for entry in entries if answer in entry for key in entry} - {answer}
            keys = [key for key in beside if singles_out(key, question)]
            is_quoted = any(answer in f" {text.partition(question)[2]}" for text in literals)
            is_example = is_quoted and answer not in question
            if answer in public or answer in given:
                quotes = [key for key in [*keys, question * is_example] if _is_long(key)]
                if any(all(quote not in _plain(t.inputs) for t in train) for quote in quotes):
                    return True
            elif (
                any(map(_is_long, keys))
                or is_example
                or (answer not in question and _is_unmistakable(answer))
            ):  # a look-up table, or a worked example
                return True
            elif keys or (answer not in question and _is_odd_number(answer, 3)):
                suspicious.add((question, answer))
    return len(suspicious) >= ENOUGH


def quotes(code: str, before: str, shown: Sequence[Task], tasks: Iterable[Task]) -> bool:
    """Whether an edit adds a question that it was shown, or an answer that only that task has."""
    uses = Counter(answer for task in tasks for answer in _answers(task, ""))
    marks = [answer for task in shown for answer in _answers(task, "") if uses[answer] == 1]
    marks += [_plain(task.inputs) for task in shown]
    new, old = _text(code), _text(before)
    return any(mark in new and mark not in old for mark in marks)


def _labels(tasks: Sequence[Task], answers: Sequence[set[str]]) -> set[str]:
    """Answers that look like class labels: shared by several tasks, or written as identifiers.

    If most tasks have only shared answers, every answer without a digit counts.
    """
    uses = Counter(answer for some in answers for answer in some)
    shared = {answer for answer, count in uses.items() if count > 1}
    if 2 * sum(bool(some) and some <= shared for some in answers) > len(tasks):
        shared |= {answer for answer in uses if not re.search(r"\d", answer)}
    names = (name for task in tasks for name in IDENTIFIER.findall(str(task.targets)))
    return shared | set(map(_plain, names))


def _text(code: str) -> str:
    return _plain(" ".join(str(text.value) for text in strings(code)))


def _plain(value: object) -> str:
    """Words with a space on either side, so that `in` matches whole words."""
    return _plain_text(str(value))


@lru_cache(maxsize=16384)
def _plain_text(text: str) -> str:
    text = re.sub(r"(?<=\d),(?=\d{3}\b)|(?<=\d)\.0+\b", "", text)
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
