"""Designs kept as files: code, whose docstring is the design's idea, or a prompt."""

import ast
import re
from contextlib import suppress
from pathlib import Path

from adas.errors import InputError
from adas.records.designs import MAX_CODE_CHARS, Design
from adas.store.files import read_text
from adas.templates import PROMPTS, render


def seed_names() -> list[str]:
    return sorted(path.stem for path in (PROMPTS / "seeds").glob("*.py"))


def is_file_name(name: str) -> bool:
    return name.lower().endswith((".py", ".txt", ".md"))


def load_design(name: str) -> Design:
    """A starting design by name, or any design by the path of its file."""
    if is_file_name(name):
        path = Path(name)
    elif name in seed_names():
        path = PROMPTS / "seeds" / f"{name}.py"
    else:
        raise InputError(f"No starting design is called {name!r}. Try {', '.join(seed_names())}.")
    code = read_text(path)
    if len(code) > MAX_CODE_CHARS:
        raise InputError(f"{path} is over the limit of {MAX_CODE_CHARS:,} characters for a design.")
    if path.suffix.lower() != ".py":
        return _from_prompt(path, code)
    thought = ""
    # Running or checking the design reports what is wrong with it.
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        tree = ast.parse(code)
        thought = ast.get_docstring(tree) or ""
        if thought and not is_file_name(name):  # the user's own file keeps its line numbers
            code = "\n".join(code.split("\n")[tree.body[0].end_lineno :]).lstrip()
    return Design(label=path.stem, name=path.stem, thought=thought, code=code, generation="initial")


def _from_prompt(path: Path, text: str) -> Design:
    """One call, with the file's text as its whole system message."""
    if not text.strip():
        raise InputError(f"{path} is empty. Write the prompt in it.")
    # Line breaks stay as they are, so that the meta agent can read and edit the prompt.
    escaped = (
        ch if ch.isprintable() or ch == "\n" else repr(ch)[1:-1]
        for ch in text.replace("\\", "\\\\")
    )
    literal = re.sub(r'"(?=""|\Z|"\Z)', r'\\"', "".join(escaped))
    code = render("meta/prompt_design", literal=literal) + "\n"
    thought = "One call, with the user's own prompt."
    return Design(label=path.stem, name=path.stem, thought=thought, code=code, generation="initial")
