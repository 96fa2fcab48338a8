"""Puts a design's code in one module with the runtime, without changing what it does."""

import ast
import builtins
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from adas.errors import InputError
from adas.runtime.session import IMPLICIT_IMPORTS
from adas.views.export.bundle import bound_by
from adas.views.terminal import safe

WRAPPER = '''\
def forward(self, taskInfo):
    """The design has top-level code or names of its own, so all of it runs anew for each task."""
{code}

    return forward(self, taskInfo)'''


@dataclass(frozen=True)
class Placed:
    code: str
    names: list[str]  # of which each run needs its own copy


def parse(code: str) -> ast.Module:
    try:
        compile(code, "the design", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"The design is not valid Python: {error}.") from error
    tree = ast.parse(code)
    if "forward" not in identifiers(tree):
        raise InputError("The design must define forward(self, taskInfo).")
    return tree


def identifiers(tree: ast.AST) -> set[str]:
    """Its names, attributes and keywords, and each string that could be one."""
    fields = ("id", "attr", "arg", "name", "value")
    words = (getattr(node, field, None) for node in ast.walk(tree) for field in fields)
    return {word for word in words if isinstance(word, str) and word.isidentifier()}


def place(code: str, taken: Collection[str], imports: Mapping[str, str]) -> Placed:
    """`taken` and `imports` are the runtime's own names, which the design must not replace."""
    tree = parse(code)
    if safe(code) != code or "\r" in code:  # as escapes, such characters can't hide any code
        tree = ast.parse(code := ast.unparse(tree))
    brought = {k: v for node in tree.body if _is_import(node) for k, v in bound_by(node).items()}  # type: ignore[arg-type]
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    implicit = [
        f"import {module}" + f" as {name}" * (name != module)
        for name, module in IMPLICIT_IMPORTS.items()
        if name in used - brought.keys()
    ]
    names = [name for node in tree.body for name in _defines(node)]
    clashing = {*names, *(name for name, line in brought.items() if imports.get(name) != line)}
    reserved = {*taken, *imports, *vars(builtins), "*", "annotations"}
    if "forward" not in names or clashing & reserved or not all(map(_is_inert, tree.body)):
        code, names = _wrapped(code, tree), ["forward"]
    text = "\n\n\n".join(filter(None, ["\n".join(implicit), code.strip()]))
    return Placed(text, list(dict.fromkeys(names)))


def _is_import(node: ast.AST) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _defines(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef):
        return [node.name]
    targets = node.targets if isinstance(node, ast.Assign) else []
    return [
        each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)
    ]


def _is_inert(node: ast.stmt) -> bool:
    """Whether a statement can run once at import: it has no side effect and needs no runtime."""
    if isinstance(node, ast.FunctionDef):
        heading = identifiers(node.args) | identifiers(node.returns or ast.Pass())
        is_plain = all(isinstance(each, ast.Constant) for each in node.args.defaults)
        needs_runtime = not heading.isdisjoint(("Info", "LLMAgentBase"))
        return is_plain and not (node.decorator_list or node.args.kwonlyargs or needs_runtime)
    if isinstance(node, ast.Assign | ast.Expr):
        data = (ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.UnaryOp, ast.USub)
        is_data = all(isinstance(each, (*data, ast.Load)) for each in ast.walk(node.value))
        targets = getattr(node, "targets", [])
        return is_data and len(targets) < 2 and all(isinstance(t, ast.Name) for t in targets)
    return _is_import(node)


def _wrapped(code: str, tree: ast.Module) -> str:
    nodes = list(ast.walk(tree))
    # Python allows neither of these in a function.
    moved = [
        node
        for node in tree.body
        if isinstance(node, ast.ImportFrom)
        and (node.module == "__future__" or node.names[0].name == "*")
    ]
    if moved or re.search(r"(?m)^ *[\t\f]", code):
        tree = ast.parse(
            code := ast.unparse(ast.Module([n for n in tree.body if n not in moved], []))
        )
        nodes = list(ast.walk(tree))
    texts = (node for node in nodes if isinstance(node, ast.Constant | ast.JoinedStr))
    in_text = {number for node in texts for number in range(node.lineno, node.end_lineno or 0)}
    lines = [
        f"    {line}" if line and number not in in_text else line
        for number, line in enumerate(code.rstrip().split("\n"))
    ]
    if shared := {name for node in nodes if isinstance(node, ast.Global) for name in node.names}:
        lines.insert(0, f"    global {', '.join(sorted(shared))}")
    stars = [f"    exec({ast.unparse(n)!r}, globals())" for n in moved if n.module != "__future__"]
    wrapped = WRAPPER.format(code="\n".join([*stars, *lines]))
    parse(wrapped)
    return wrapped
