"""Rewrites a design for a dry run, so that silent mistakes become visible.

An empty value that is built into text leaves a mark there, which is found if the text ever
reaches a prompt. It runs only in the sandbox, in a process of its own.
"""

import ast
import re
from collections import Counter
from typing import Any

MARK = re.compile(r"<empty (\d+) ([\w.]*)>")  # the line, and the value's name
FILLED = re.compile(r"<filled ([\w.]*)>")  # a value that was empty before, and is no longer
MAX_TURNS = 200_000
_turns: Counter[int] = Counter()
_were_empty: set[str] = set()


class EndlessLoop(BaseException):
    """Not an Exception, so that a design's own error handling doesn't swallow it."""


def watch_empties(tree: ast.Module) -> ast.Module:
    """Mark empty values in f-strings, `format`, `%` and `+`, and stop a `while` that spins."""
    watched: ast.Module = _Watcher().visit(tree)
    return ast.fix_missing_locations(watched)


def marked(value: Any, mark: str) -> Any:
    name = mark.rpartition(" ")[2].removesuffix(">")
    if mark and _is_empty(value):
        _were_empty.add(name)
        return f"{mark}{value}"
    refilled = mark and name in _were_empty and isinstance(value, str | list | tuple | dict)
    return f"<filled {name}>{value}" if refilled else value


def added(left: Any, right: Any, left_mark: str, right_mark: str) -> Any:
    # Two empty strings must stay falsy, and text plus None must still fail.
    if isinstance(left, str) and isinstance(right, str) and (left + right).strip():
        return marked(left, left_mark) + marked(right, right_mark)
    return left + right


def appended(value: Any, mark: str) -> Any:
    """The right side of `+=`, which may as well be a list."""
    return marked(value, mark) if isinstance(value, str) else value


def turn(line: int) -> None:
    _turns[line] += 1
    if _turns[line] > MAX_TURNS:
        raise EndlessLoop(f"more than {MAX_TURNS:,} turns")


def _is_empty(value: Any) -> bool:
    # Not `strip`: a separator such as "\n" is blank on purpose.
    return value is None or (isinstance(value, str | list | tuple | dict) and not value)


class _Watcher(ast.NodeTransformer):
    def __init__(self) -> None:
        self.growing: list[str] = []  # `notes = notes + more` rightly starts from nothing

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.growing = [ast.unparse(target) for target in node.targets]
        self.generic_visit(node)
        self.growing = []
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        has_words = any(isinstance(part, ast.Constant) for part in node.values)
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                part.value = self._watched(part.value) if has_words else self.visit(part.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not (isinstance(node.func, ast.Attribute) and node.func.attr == "format"):
            return self.generic_visit(node)
        node.func = self.visit(node.func)
        node.args = [self._watched(argument) for argument in node.args]
        for keyword in node.keywords:
            keyword.value = self._watched(keyword.value) if keyword.arg else keyword.value
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if isinstance(node.op, ast.Add):
            marks = [ast.Constant(self._mark(side)) for side in (node.left, node.right)]
            return _call("added", node, self.visit(node.left), self.visit(node.right), *marks)
        is_template = isinstance(node.left, ast.Constant) and isinstance(node.left.value, str)
        if not (isinstance(node.op, ast.Mod) and is_template):
            return self.generic_visit(node)
        if isinstance(node.right, ast.Tuple):
            node.right.elts = [self._watched(item) for item in node.right.elts]
        else:
            node.right = self._watched(node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        mark = ast.Constant(self._mark(node.value))
        node.value = _call("appended", node.value, self.visit(node.value), mark)
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        return node  # a pattern must stay a literal

    def visit_While(self, node: ast.While) -> ast.AST:
        self.generic_visit(node)
        count = ast.Expr(_call("turn", node, ast.Constant(node.lineno)))
        node.body.insert(0, ast.copy_location(count, node))
        return node

    def _watched(self, node: ast.expr) -> ast.expr:
        mark, visited = self._mark(node), self.visit(node)
        return _call("marked", node, visited, ast.Constant(mark)) if mark else visited

    def _mark(self, node: ast.expr) -> str:
        """Nothing for a literal or a choice such as `hint or ""`, which is empty on purpose."""
        if not isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call):
            return ""
        source = ast.unparse(node)
        name = ".".join(re.findall(r"\w+", source)[:4])
        return "" if source in self.growing else f"<empty {node.lineno} {name}>"


def _call(function: str, place: ast.expr | ast.stmt, *arguments: ast.expr) -> ast.expr:
    """A call of one of this module's functions that needs no name in the design's scope."""
    callee = ast.parse(f"__import__('sys').modules[{__name__!r}].{function}", mode="eval").body
    call = ast.Call(callee, list(arguments), [])
    for node in (call, *ast.walk(callee)):
        ast.copy_location(node, place)
    return call
