"""Which designs can neither change nor inspect their process, so that trials may share one.

A fork costs several times as much as a short trial. Any doubt means a fork, which is always right.
"""

import ast
import importlib
import re
from functools import lru_cache
from string import Formatter

# Only their published functions, classes and constants count as harmless.
MODULES = {"collections", "itertools", "json", "math", "re", "statistics"}
OPEN_ENDED_NAMES = {
    *("eval", "exec", "compile", "open", "input", "breakpoint", "help", "exit", "quit", "np"),
    *("getattr", "setattr", "delattr", "globals", "locals", "vars", "type", "super", "license"),
    "random",  # all trials would draw from one generator
    "copy",  # the memo of a deep copy shows an object's private parts
    "LLMAgentBase",  # but for a call with a list of fields: a type given as text would be evaluated
}
# Private attributes, attributes that lead to a frame or an error's object, and ABC.register.
INTERNAL = re.compile(r"_|(gi|cr|ag|tb|f)_|(obj|register)$")


@lru_cache(maxsize=256)
def is_self_contained(code: str) -> bool:
    """True if all that it can reach are the objects that its own trial makes."""
    try:
        return _is_harmless(ast.parse(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def _is_harmless(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Name(id="LLMAgentBase"), args=[ast.List() | ast.Tuple(), *_]):
            return all(map(_is_harmless, [*node.args, *node.keywords]))
        case ast.Name(id=name):
            return name not in OPEN_ENDED_NAMES | MODULES and not name.startswith("__")
        case ast.Attribute(attr=name, ctx=use) if INTERNAL.match(name) or type(use) is not ast.Load:
            return False
        case ast.Attribute(value=owner, attr="format" | "format_map"):
            return isinstance(owner, ast.Constant) and not _reads_an_attribute(str(owner.value))
        case ast.Attribute(value=ast.Name(id=module), attr=name) if module in MODULES:
            return _is_published(module, name)
        case ast.Import(names=names):
            return all(alias.name in MODULES and not alias.asname for alias in names)
        case ast.ImportFrom(module=str(module), names=names, level=0) if module in MODULES:
            return all(_is_published(module, alias.name) for alias in names)
        case ast.ImportFrom() | ast.ClassDef() | ast.MatchClass():
            return False
    return all(map(_is_harmless, ast.iter_child_nodes(node)))


def _reads_an_attribute(template: str) -> bool:
    fields = Formatter().parse(template)
    return any(
        "." in (name or "") or _reads_an_attribute(spec or "") for _, name, spec, _ in fields
    )


def _is_published(module_name: str, name: str) -> bool:
    """NormalDist is left out as it draws from `random`."""
    module = importlib.import_module(module_name)
    return name in getattr(module, "__all__", dir(module)) and not re.match("_|NormalDist", name)
