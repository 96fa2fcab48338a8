"""Candidates made by putting one small bug into one Python function."""

import ast
import copy
import random
import warnings
from collections.abc import Iterator
from itertools import zip_longest

from adas.domains.coding.bugs import Bug
from adas.mining.candidates import Candidate, Project, is_source
from adas.records.base import digest
from adas.sandbox.workspaces.repositories import read_commit

MOST_BUGS_IN_A_FUNCTION = 3
SWAPS: dict[type, type] = {
    **{ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt},
    **{ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.In: ast.NotIn, ast.NotIn: ast.In},
    **{ast.Is: ast.IsNot, ast.IsNot: ast.Is, ast.And: ast.Or, ast.Or: ast.And},
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.FloorDiv: ast.Div},
}
OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}


def from_seeded_bugs(project: Project) -> Iterator[Candidate]:
    """Every function gets a bug before any gets a second. The order is the same each time."""
    rng = random.Random(project.head)
    by_function = [
        rng.sample(bugs, min(len(bugs), MOST_BUGS_IN_A_FUNCTION))
        for path, file in sorted(read_commit(project.repo, project.head).items())
        if path.endswith(".py") and is_source(path)
        for bugs in bugs_by_function(path, file.data)
    ]
    rng.shuffle(by_function)
    for bug in (bug.model_dump() for turn in zip_longest(*by_function) for bug in turn if bug):
        name = f"{project.repo.name}-bug-{digest(project.head, bug)[:8]}"
        yield Candidate(name, project.head, bug=bug)


def bugs_by_function(path: str, source: bytes) -> Iterator[list[Bug]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.decode().removeprefix("\ufeff"))
    except (SyntaxError, ValueError):
        return
    lines = source.splitlines(keepends=True)
    starts = [0]  # of each line, in characters
    for line in lines:
        starts.append(starts[-1] + len(line.decode()))

    def bug(node: ast.expr | ast.stmt, new: str | None) -> Bug:
        """With no new text, the node's whole line goes."""
        line = lines[node.lineno - 1]
        begin, end = (0, None) if new is None else (node.col_offset, node.end_col_offset)
        offset = starts[node.lineno - 1] + len(line[:begin].decode())
        return Bug(path=path, offset=offset, old=line[begin:end].decode(), new=new or "")

    for function in _functions(tree):
        yield [
            bug(node, new)
            for node, new in _mistakes(function)
            if node.lineno == node.end_lineno and node.lineno > function.lineno
        ]


def _functions(node: ast.AST) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield child
        else:
            yield from _functions(child)


def _mistakes(function: ast.AST) -> Iterator[tuple[ast.expr | ast.stmt, str | None]]:
    """Each node that can be got wrong, with its wrong text, or None to leave it out."""
    # Before Python 3.12, positions inside an f-string are unreliable.
    strings = (node for node in ast.walk(function) if isinstance(node, ast.JoinedStr))
    in_strings = {part for string in strings for part in ast.walk(string)}
    for node in ast.walk(function):
        if isinstance(node, ast.expr) and node not in in_strings and (wrong := _wrong(node)):
            yield node, ast.unparse(wrong)
        if isinstance(body := getattr(node, "body", None), list) and len(body) > 1:
            yield from ((step, None) for step in body if _is_side_effect(step))


def _wrong(node: ast.expr) -> ast.expr | None:
    wrong = copy.copy(node)
    match wrong:
        case ast.Compare(ops=[op]):
            wrong.ops = [SWAPS[type(op)]()]
        case ast.BinOp(op=op) | ast.BoolOp(op=op) if type(op) in SWAPS:
            wrong.op = SWAPS[type(op)]()
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return operand
        case ast.Constant(value=bool(value)):
            wrong.value = not value
        case ast.Constant(value=int(value)):
            wrong.value = value + 1
        case ast.Name(id=name) if name in OPPOSITES:
            wrong.id = OPPOSITES[name]
        case _:
            return None
    return wrong


def _is_side_effect(step: ast.stmt) -> bool:
    is_call = isinstance(step, ast.Expr) and isinstance(step.value, ast.Call)
    return is_call or isinstance(step, ast.AugAssign)
