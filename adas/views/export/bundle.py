"""Joins some of our definitions, and all that they use, into the text of one module."""

import ast
import importlib.util
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path

Definition = tuple[str, str]  # a module, and a name that it defines
# Models are told of tools by their docstrings and types. Elsewhere those are left out.
TOOL_MODULES = ("adas.tools.", "adas.sandbox.workspaces.workspace")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class Bundle:
    imports: dict[str, str]  # the statement for each name
    names: set[str]  # that the code defines
    code: str


def bundle(wanted: Iterable[Definition], caller: str) -> Bundle:
    """The wanted definitions keep their names. A method is left out unless something mentions it,
    in the bundle or in the `caller`, which is the code that goes with it.
    """
    sources = _Sources()
    roots = list(dict.fromkeys(sources.origin(*each) for each in wanted))
    mentioned, before = _mentions(ast.parse(caller)), set[str]()
    while mentioned != before:
        before, found = set(mentioned), list(roots)
        for module, name in found:  # which grows
            for part in _used_parts(sources[module].definitions[name], before):
                mentioned |= _mentions(part)
                uses = dict.fromkeys(sources.origin(module, use.id) for use in _globals(part))
                found += [
                    (m, n) for m, n in uses if n in sources[m].definitions and (m, n) not in found
                ]

    imports, order = dict[str, str](), TopologicalSorter[str]()
    used: dict[ast.Name, Definition] = {}
    for module, name in found:
        if isinstance(node := sources[module].definitions[name], ast.ClassDef):
            node.body = [each for each in node.body if _is_used(each, mentioned)] or [ast.Pass()]
        uses_here = {use: sources.origin(module, use.id) for use in _globals(node)}
        order.add(module, *sorted({home for home, _ in uses_here.values()} - {module}))
        foreign = sources[module].foreign
        imports |= {use.id: foreign[use.id] for use in uses_here if use.id in foreign}
        used = uses_here | used

    names: dict[Definition, str] = {}
    for module, name in found:
        is_taken = name in imports or name in names.values()
        names[module, name] = f"{name}_{module.rpartition('.')[2]}" if is_taken else name
    for use, origin in used.items():
        use.id = names.get(origin, use.id)
    texts = (sources[module].text(names) for module in order.static_order())
    code = re.sub(r"\n+(\n +(?:def |async def |@))", r"\1", "\n\n".join(texts))
    return Bundle(imports, set(names.values()), code)


def import_lines(statements: Iterable[str]) -> str:
    """Names from one module share a line."""
    names = defaultdict(list)
    for statement in sorted(set(statements), key=lambda line: (line[0] == "f", line)):
        start, _, name = statement.rpartition(" import ")
        names[start or statement].append(name if start else "")
    return "\n".join(f"{k} import {', '.join(v)}" if v[0] else k for k, v in names.items())


def bound_by(node: ast.Import | ast.ImportFrom) -> dict[str, str]:
    """Each name that an import binds, with a statement that binds it alone."""
    start = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
    aliases = {each.asname or each.name.partition(".")[0]: each for each in node.names}
    return {name: f"{start}import {ast.unparse(each)}" for name, each in aliases.items()}


class _Source:
    def __init__(self, module: str):
        spec = importlib.util.find_spec(module)
        assert spec and spec.origin
        tree = ast.parse(Path(spec.origin).read_bytes())
        self.module = module
        if not module.startswith(TOOL_MODULES):
            _strip(tree)
        self.definitions: dict[str, ast.stmt] = {}
        self.homes: dict[str, str] = {}  # of the names that it imports from us
        self.foreign: dict[str, str] = {}
        for node in tree.body:
            if isinstance(node, ast.ImportFrom) and (home := node.module or "").startswith("adas."):
                self.homes |= {each.name: home for each in node.names}
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self.foreign |= bound_by(node)
            elif isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                self.definitions[node.name] = node
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                self.definitions |= {name.id: node for name in _globals(target)}

    def text(self, names: dict[Definition, str]) -> str:
        keys = {(self.module, name): node for name, node in self.definitions.items()}
        body = {node: names[key] for key, node in keys.items() if key in names}
        for node, name in body.items():
            if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                node.name = name
        return ast.unparse(ast.Module(list(body), []))


class _Sources(dict[str, _Source]):
    def __missing__(self, module: str) -> _Source:
        return self.setdefault(module, _Source(module))

    def origin(self, module: str, name: str) -> Definition:
        home = self[module].homes.get(name)
        return self.origin(home, name) if home else (module, name)


def _strip(tree: ast.Module) -> None:
    for node in ast.walk(tree):
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
        if isinstance(node, FUNCTIONS):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None


def _is_used(member: ast.AST, mentioned: set[str]) -> bool:
    return not isinstance(member, FUNCTIONS) or member.name in mentioned or "__" in member.name


def _used_parts(node: ast.stmt, mentioned: set[str]) -> list[ast.AST]:
    if not isinstance(node, ast.ClassDef):
        return [node]
    return [each for each in ast.iter_child_nodes(node) if _is_used(each, mentioned)]


def _mentions(tree: ast.AST) -> set[str]:
    words = (getattr(n, field, None) for n in ast.walk(tree) for field in ("attr", "id", "value"))
    return {word for word in words if isinstance(word, str)}


def _globals(node: ast.AST, local: frozenset[str] = frozenset()) -> Iterator[ast.Name]:
    """The names in a tree, but for those that a function around them binds."""
    if isinstance(node, ast.Name) and node.id not in local:
        yield node
    if isinstance(node, (*FUNCTIONS, ast.Lambda)):
        inside = list(ast.walk(node))
        local |= {each.arg for each in inside if isinstance(each, ast.arg)}
        local |= {n.id for n in inside if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    for child in ast.iter_child_nodes(node):
        yield from _globals(child, local)
