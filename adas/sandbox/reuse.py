"""Which designs can't change the process that runs them, so that the next trial needs no fork.

A fork costs several times as much as a short trial. Any doubt means a fork, which is always right.
"""

import ast
import sys
from functools import lru_cache

HARMLESS_MODULES = {
    "collections",
    "copy",
    "itertools",
    "json",
    "math",
    "random",
    "re",
    "statistics",
}
OPEN_ENDED_NAMES = {
    *("eval", "exec", "compile", "open", "input", "breakpoint", "help", "exit", "quit", "np"),
    *("getattr", "setattr", "delattr", "globals", "locals", "vars", "type", "super"),
}
INTERNALS = ("_", "gi_", "cr_", "ag_", "tb_", "f_")  # private, or a way to a frame's globals


@lru_cache(maxsize=64)
def leaves_no_trace(code: str) -> bool:
    """True if all that it can alter are the objects that its own trial makes."""
    try:
        return all(map(_is_harmless, ast.walk(ast.parse(code))))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def _is_harmless(node: ast.AST) -> bool:
    match node:
        case ast.Name(id=name):
            return name not in OPEN_ENDED_NAMES and not name.startswith("__")
        case ast.Attribute(attr=name, ctx=context):
            return isinstance(context, ast.Load) and _is_ordinary(name)
        case ast.Import(names=names):
            return all(alias.name in HARMLESS_MODULES for alias in names)
        case ast.ImportFrom(module=module, names=names):
            return module in HARMLESS_MODULES and all(_is_ordinary(alias.name) for alias in names)
    return not isinstance(node, ast.ClassDef | ast.MatchClass)


def _is_ordinary(attribute: str) -> bool:
    """Not an internal, nor another module by way of a harmless one, as in `statistics.sys`."""
    other_module = attribute in sys.stdlib_module_names and attribute not in HARMLESS_MODULES
    return attribute != "*" and not attribute.startswith(INTERNALS) and not other_module
