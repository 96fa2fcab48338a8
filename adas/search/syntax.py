"""Reduces a design's code to what can affect its behaviour."""

import ast
from functools import lru_cache

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
WORDING_ARGUMENTS = {"role", "system"}
NAME_FIELDS: dict[type[ast.AST], str] = {
    ast.Name: "id",
    ast.arg: "arg",
    ast.keyword: "arg",
    ast.FunctionDef: "name",
    ast.ExceptHandler: "name",
}


@lru_cache(maxsize=4096)
def normalised(code: str) -> str | None:
    """Equal for code that differs only in names, comments and layout. None if it doesn't parse."""
    try:
        return ast.dump(_renamed(ast.parse(code)))
    except UNPARSABLE:
        return None


@lru_cache(maxsize=4096)
def without_wording(code: str) -> str | None:
    """Equal for code that differs only in names, comments, layout and strings."""
    try:
        return ast.dump(_Unworded().visit(_renamed(ast.parse(code))))
    except UNPARSABLE:
        return None


def strings(code: str) -> list[ast.Constant]:
    """The code's string literals, except docstrings."""
    try:
        tree = _without_docstrings(ast.parse(code))
    except UNPARSABLE:
        return []
    return [node for node in ast.walk(tree) if isinstance(node, ast.Constant) and _is_text(node)]


def _renamed(tree: ast.Module) -> ast.Module:
    """Numbers the names that each function binds, the innermost first, and then the module's."""
    nodes = list(ast.walk(_without_docstrings(tree)))
    kept = {"forward"}
    for node in nodes:
        if isinstance(node, ast.Global | ast.Nonlocal):
            kept.update(node.names)
        elif isinstance(node, ast.ClassDef):  # its fields reach agents, in a schema
            kept |= _bound(list(ast.walk(node)))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    for place, function in enumerate(reversed(functions)):
        inside: list[ast.AST] = [n for n in ast.walk(function.args) if isinstance(n, ast.arg)]
        inside += [node for statement in function.body for node in ast.walk(statement)]
        calls = (n for n in nodes if isinstance(n, ast.Call) and isinstance(n.func, ast.Name))
        keywords = [k for c in calls if ast.unparse(c.func) == function.name for k in c.keywords]
        _number([n for n in inside if not isinstance(n, ast.keyword)] + keywords, kept, place)
    _number([node for node in nodes if not isinstance(node, ast.keyword)], kept, len(functions))
    return tree


def _number(nodes: list[ast.AST], kept: set[str], scope: int) -> None:
    names = {name for name in _bound(nodes) - kept if name.isidentifier()}  # not yet numbered
    numbers: dict[str, str] = {}
    for node in nodes:
        if (field := NAME_FIELDS.get(type(node))) and (name := getattr(node, field)) in names:
            setattr(node, field, numbers.setdefault(name, f"{scope}.{len(numbers)}"))


def _bound(nodes: list[ast.AST]) -> set[str]:
    names = set()
    for node in nodes:
        match node:
            case (
                ast.Name(name, ast.Store())
                | ast.arg(name)
                | ast.FunctionDef(name)
                | ast.ExceptHandler(_, str(name))
            ):
                names.add(name)
    return names


def _without_docstrings(tree: ast.Module) -> ast.Module:
    """A class keeps its docstring, which reaches agents as a schema's description."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.For | ast.While | ast.If):
            node.body = [
                s for s in node.body if not (isinstance(s, ast.Expr) and _is_text(s.value))
            ]
    return tree


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


class _Unworded(ast.NodeTransformer):
    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.Constant("") if _is_text(node) else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        values = [self.visit(value) for value in node.values if not _is_text(value)]
        return ast.JoinedStr(values) if values else ast.Constant("")

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Add) and (_is_text(node.left) or _is_text(node.right)):
            return node.right if _is_text(node.left) else node.left
        return node

    def visit_keyword(self, node: ast.keyword) -> ast.AST | None:
        if node.arg == "model":
            return node
        self.generic_visit(node)
        return None if node.arg in WORDING_ARGUMENTS and _is_text(node.value) else node
