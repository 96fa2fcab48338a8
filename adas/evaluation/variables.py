"""What a design's source shows about its variables that a run on made-up replies can't."""

import ast
from collections.abc import Iterable

ADDING = {"add", "append", "extend", "insert", "setdefault", "update"}


def kept_for_a_branch(tree: ast.Module, reached: set[int]) -> set[int]:
    """Lines that set a name used in a branch which the stand-ins may never have taken."""
    wanted = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.If):
            branches = [node.body, node.orelse]
        else:
            branches = [node.body] if isinstance(node, ast.ExceptHandler | ast.match_case) else []
        for branch in branches:
            parts = [part for statement in branch for part in ast.walk(statement)]
            if reached.isdisjoint(getattr(part, "lineno", 0) for part in parts):
                wanted |= {name.id for name in _names(parts, ast.Load)}
    return {name.lineno for name in _names(ast.walk(tree), ast.Store) if name.id in wanted}


def discarding(tree: ast.Module) -> set[int]:
    """Lines that discard the result of a helper function which has no other effect."""
    loaded = {name.id for name in _names(ast.walk(tree), ast.Load)}
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    pure = {function.name for function in functions if _only_returns(function)}
    lines = set()
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if name not in loaded:
                pass
            case ast.Expr(value=value):
                pass
            case _:
                continue
        if isinstance(value, ast.Call) and getattr(value.func, "id", "") in pure:
            lines.add(value.lineno)
    return lines


def stores(tree: ast.Module) -> set[str]:
    """Names that start as an empty list or dict, and that the code adds to."""
    empty, grown = set(), set()
    for node in ast.walk(tree):
        match node:
            case ast.Assign(
                targets=[ast.Name(id=name)], value=ast.Dict(keys=[]) | ast.List(elts=[])
            ):
                empty.add(name)
            case ast.Attribute(value=ast.Name(id=name), attr=method) if method in ADDING:
                grown.add(name)
            case ast.Subscript(value=ast.Name(id=name), ctx=ast.Store()):
                grown.add(name)
            case ast.AugAssign(target=ast.Name(id=name)):
                grown.add(name)
    return empty & grown


def passed_at(tree: ast.Module, line: int) -> set[str]:
    """The names in the calls that start on a line."""
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call) and node.lineno == line)
    return {name.id for call in calls for name in _names(ast.walk(call), ast.Load)}


def _only_returns(function: ast.FunctionDef) -> bool:
    """Whether it only sets its own variables on the way to a `return`."""
    body = function.body[1:] if ast.get_docstring(function) else function.body
    return all(isinstance(each, ast.Assign | ast.Return) for each in body) and not any(
        isinstance(part, ast.Attribute | ast.Subscript) and isinstance(part.ctx, ast.Store)
        for part in ast.walk(function)
    )


def _names(nodes: Iterable[ast.AST], use: type[ast.expr_context]) -> list[ast.Name]:
    return [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, use)]
