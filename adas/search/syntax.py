"""Reduces a design's code to what can affect its behaviour."""

import ast
from functools import lru_cache

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
WORDING_ARGUMENTS = {"role", "system"}


@lru_cache(maxsize=4096)
def normalised(code: str) -> str | None:
    """Equal for code that differs only in names, comments and layout. None if it doesn't parse."""
    try:
        return ast.dump(_renamed(ast.parse(code)))
    except UNPARSABLE:
        return None


@lru_cache(maxsize=4096)
def without_wording(code: str) -> str | None:
    """Equal for code that differs only as above, and in its strings."""
    try:
        return ast.dump(_Unworded().visit(_renamed(ast.parse(code))))
    except UNPARSABLE:
        return None


def strings(code: str) -> list[ast.Constant]:
    """The code's string literals, but for docstrings."""
    try:
        tree = _without_docstrings(ast.parse(code))
    except UNPARSABLE:
        return []
    return [node for node in ast.walk(tree) if isinstance(node, ast.Constant) and _is_text(node)]


def _renamed(tree: ast.Module) -> ast.Module:
    """Numbers the names that the code binds, in order of appearance."""
    nodes = list(ast.walk(_without_docstrings(tree)))
    functions = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    bound = functions | {node.arg for node in nodes if isinstance(node, ast.arg)}
    bound |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    bound |= {n.name for n in nodes if isinstance(n, ast.ExceptHandler) and n.name}
    places: list[tuple[ast.AST, str]] = []
    for node in nodes:
        match node:
            case ast.Name():
                places.append((node, "id"))
            case ast.arg():
                places.append((node, "arg"))
            case ast.FunctionDef() | ast.ExceptHandler():
                places.append((node, "name"))
            case ast.Call(ast.Name(name), _, keywords) if name in functions:
                places += [(keyword, "arg") for keyword in keywords]
    numbers = {"forward": "forward"}
    for node, field in places:
        if (name := getattr(node, field)) in bound:
            setattr(node, field, numbers.setdefault(name, str(len(numbers))))
    return tree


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
