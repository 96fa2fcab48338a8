"""Joins some of our modules, and those that they import, into the text of one."""

import ast
import importlib.util
import re
from pathlib import Path


def bundle(*modules: str) -> tuple[list[str], str]:
    """The import statements that are still needed, and the code."""
    imports: dict[str, None] = {}
    bodies: dict[str, str] = {}
    taken: set[str] = set()
    renamed: dict[str, dict[str, str]] = {}  # by module: names that an earlier one had taken

    def add(module: str) -> None:
        if module in bodies:
            return
        spec = importlib.util.find_spec(module)
        assert spec and spec.origin
        source = Path(spec.origin).read_text(encoding="utf-8")
        tree = ast.parse(source)
        start = tree.body[0].end_lineno  # past the docstring
        names = _defined(tree)
        renames = renamed[module] = {}
        for node in tree.body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = node.end_lineno
                if (origin := getattr(node, "module", "")).startswith("adas."):
                    add(origin)
                    theirs = renamed[origin]
                    renames |= {a.name: theirs[a.name] for a in node.names if a.name in theirs}
                else:
                    imports[ast.unparse(node)] = None
        body = "\n".join(source.split("\n")[start:]).strip()
        renames |= {name: f"{name}_{module.rpartition('.')[2]}" for name in names & taken}
        for name, new in renames.items():
            body = re.sub(rf"(?<![\w.\"']){name}\b(?!=)", new, body)
        taken.update(names)
        purpose = (ast.get_docstring(tree) or "").partition("\n")[0]
        bodies[module] = f"# {'-' * 78}\n# {purpose}\n\n{body}"

    for module in modules:
        add(module)
    return sorted(imports, key=lambda line: (line[0] == "f", line)), "\n\n\n".join(bodies.values())


def _defined(tree: ast.Module) -> set[str]:
    targets = (t for node in tree.body for t in getattr(node, "targets", [node]))
    return {getattr(target, "name", getattr(target, "id", "")) for target in targets} - {""}
