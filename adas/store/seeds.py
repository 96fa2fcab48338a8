"""Designs kept as .py files. A file's docstring is the design's idea."""

import ast
from contextlib import suppress
from pathlib import Path

from adas.errors import InputError
from adas.records.designs import MAX_CODE_CHARS, Design
from adas.store.files import read_text
from adas.templates import PROMPTS


def seed_names() -> list[str]:
    return sorted(path.stem for path in (PROMPTS / "seeds").glob("*.py"))


def load_design(name: str) -> Design:
    """A starting design by name, or any design by the path of its file."""
    if name.endswith(".py"):
        path = Path(name)
    elif name in seed_names():
        path = PROMPTS / "seeds" / f"{name}.py"
    else:
        raise InputError(f"No starting design is called {name!r}. Try {', '.join(seed_names())}.")
    code = read_text(path)
    if len(code) > MAX_CODE_CHARS:
        raise InputError(f"{path} is over the limit of {MAX_CODE_CHARS:,} characters for a design.")
    thought = ""
    # Running or checking the design reports what is wrong with it.
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        tree = ast.parse(code)
        thought = ast.get_docstring(tree) or ""
        if thought and not name.endswith(".py"):  # the user's own file keeps its line numbers
            code = "\n".join(code.split("\n")[tree.body[0].end_lineno :]).lstrip()
    return Design(label=path.stem, name=path.stem, thought=thought, code=code, generation="initial")
