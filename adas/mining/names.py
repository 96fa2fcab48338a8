"""The names that a change adds and its tests use. Nobody could guess them, so a task lists them."""

import ast
import re
import warnings
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from adas.mining.candidates import is_source
from adas.records.outcomes import Changes

MOST_NAMES = 20


def new_names(start: Path, fix: Changes, tests: Changes) -> list[str]:
    used = set(re.findall(r"\w+", "\n".join(_added_lines(start, tests))))
    found = []
    for path, text in fix.items():
        if not (path.endswith(".py") and is_source(path) and isinstance(text, str)):
            continue
        if not (start / path).exists() and PurePosixPath(path).stem in used:
            found.append(f"the module {path}")
        old = dict(_definitions(_before(start, path), path))
        for name, parameters in _definitions(text, path):
            words = {name.removesuffix(".__init__").rpartition(".")[2]}
            if name in old:  # then only a new parameter matters
                words = {word.lstrip("*") for word in {*(parameters or ())} - {*(old[name] or ())}}
            if words & used:
                signature = "" if parameters is None else f"({', '.join(parameters)})"
                found.append(f"`{name}{signature}` in {path}")
    return list(dict.fromkeys(found))[:MOST_NAMES]


def _before(start: Path, path: str) -> str:
    return (start / path).read_text("utf-8", "replace") if (start / path).is_file() else ""


def _added_lines(start: Path, tests: Changes) -> Iterator[str]:
    for path, text in tests.items():
        if isinstance(text, str):
            yield from set(text.splitlines()) - set(_before(start, path).splitlines())


def _definitions(source: str, path: str) -> list[tuple[str, list[str] | None]]:
    """Each dotted name that a module defines, with a function's parameters."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source.removeprefix("\ufeff"))
    except (SyntaxError, ValueError):
        return []
    offered = [  # by a package, under a shorter path
        (alias.asname or alias.name, None)
        for node in ast.walk(module)
        if isinstance(node, ast.ImportFrom)
        and path.endswith("/__init__.py")
        and (node.level or str(node.module).partition(".")[0] in path.split("/"))
        for alias in node.names
    ]
    return [*_defined_in(module, ""), *offered]


def _defined_in(parent: ast.AST, prefix: str) -> Iterator[tuple[str, list[str] | None]]:
    for node in ast.iter_child_nodes(parent):
        match node:
            case ast.ClassDef(name=name):
                yield prefix + name, None
                yield from _defined_in(node, f"{prefix}{name}.")
            case ast.FunctionDef(name=name, args=args) | ast.AsyncFunctionDef(name=name, args=args):
                yield prefix + name, _parameters(args)
                yield from ((prefix + attribute, None) for attribute in _set_on_self(node))
            case ast.Name(id=name, ctx=ast.Store()):
                yield prefix + name, None
            case _:
                yield from _defined_in(node, prefix)


def _parameters(args: ast.arguments) -> list[str]:
    """Without defaults, which may be the fix."""
    names = [arg.arg for arg in [*args.posonlyargs, *args.args]]
    names += [f"*{args.vararg.arg}"] if args.vararg else []
    names += [arg.arg for arg in args.kwonlyargs]
    return names + ([f"**{args.kwarg.arg}"] if args.kwarg else [])


def _set_on_self(function: ast.AST) -> Iterator[str]:
    for node in ast.walk(function):
        match node:
            case ast.Attribute(value=ast.Name(id="self"), attr=name, ctx=ast.Store()):
                yield name
