"""Reads a model's reply as a JSON object, and asks again when it is not the one asked for.

Standard library only: it also runs in the sandbox and in exported scripts.
"""

import json
import json.scanner
import re
from collections.abc import Callable, Collection
from itertools import islice
from string import Template
from typing import Any, TypeVar

from adas.errors import BadReply, CutOff

T = TypeVar("T")
MAX_ATTEMPTS = 5
PLAIN_ATTEMPTS = 3  # tries with an unchanged prompt, so that a passing glitch can't alter results
MAX_CUT_OFFS = 3  # each one costs a whole token cap
MAX_OBJECTS_TRIED = 200
MAX_NESTING = 50
STRING_BODY = re.compile(r'(?s)(?:[^"\\]++|\\.)*+"')
ESCAPE = re.compile(r'\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})|(\\)')
# LaTeX commands that begin like a JSON escape. No text has a tab and then "imes".
LATEX_COMMAND = re.compile(
    r"\\(?:[bf][a-z]+|neq(?! =)|nabla|notin|n[gl]eq|right[a-z]*|rho|r(?:angle|floor|ceil|[Vv]ert)"
    r"|text[a-z]{0,6}(?= ?\{)|tfrac|times|theta|tilde|triangle|therefore)(?![A-Za-z])"
)
# These might also be a line break or a tab before a short name, as in "\ne = 2".
SHORT_COMMAND = re.compile(
    r"(?<=[ $({])\\(?:to|ne|nu|not|nmid|tanh?|tau|top|rm)(?![\w.]| ?[:=])"
    r"|(?<=\w)(?<!\\[nt])\\t(?:o|anh?)(?= [\w\\])"
)


def read_object(text: str, fields: Collection[str]) -> dict[str, Any]:
    """The last whole JSON object with these fields. Nothing is ever completed by guessing."""
    text = re.sub(r"\A\s*<(think\w*|reasoning)>.*?(</\1>|\Z)", "", text, flags=re.DOTALL)
    decoder: Any = json.JSONDecoder(strict=False)
    decoder.parse_string = _read_string
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    found, end, problem = None, 0, "it held no whole JSON object"
    for start in islice(re.finditer(r'\{\s*"', text), MAX_OBJECTS_TRIED):
        if start.start() < end:
            continue
        try:
            candidate, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            end = error.pos  # objects inside a broken one are fragments, not replies
            continue
        except (ValueError, RecursionError):
            break
        candidate = _unwrapped(candidate, fields)
        if missing := [field for field in fields if field not in candidate]:
            problem = f"it lacked {', '.join(missing)}"
        else:
            found = candidate
    if found is None:
        raise ValueError(problem)
    return dict(storable(found))


def _unwrapped(value: dict[str, Any], fields: Collection[str]) -> dict[str, Any]:
    """The object inside {"result": {...}}, if that is where the fields are."""
    inner: Any = value
    while isinstance(inner, dict | list):
        if isinstance(inner, dict) and all(field in inner for field in fields):
            return inner
        if len(inner) != 1:
            break
        (inner,) = inner.values() if isinstance(inner, dict) else inner
    return value


def _read_string(text: str, start: int, strict: bool) -> tuple[str, int]:
    """A JSON string, in which a backslash that was left unescaped stands for itself."""
    if not (found := STRING_BODY.match(text, start)):
        raise json.JSONDecodeError("Unterminated string", text, start - 1)
    body = found[0]
    is_raw = any(ESCAPE.findall(body))

    def as_written(escape: re.Match[str]) -> str:
        at = escape.start()
        is_latex = LATEX_COMMAND.match(body, at) or SHORT_COMMAND.match(body, at)
        is_literal = escape[1] or is_latex or (is_raw and escape[0] in (r"\b", r"\f"))
        return "\\" + escape[0] if is_literal else escape[0]

    return json.loads('"' + ESCAPE.sub(as_written, body), strict=strict), found.end()


def storable(value: Any, depth: int = MAX_NESTING) -> Any:
    """A copy that is standard JSON and valid UTF-8, which Python's parser doesn't promise."""
    if depth < 0:
        raise ValueError(f"it was nested more than {MAX_NESTING} deep")
    if isinstance(value, dict):
        return {storable(key): storable(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [storable(item, depth - 1) for item in value]
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    json.dumps(value, allow_nan=False)
    return value


def ask_until_valid(
    send: Callable[[list[dict[str, str]], int], tuple[str, bool]],
    messages: list[dict[str, str]],
    accept: Callable[[str], T],
    correction: str,
) -> T:
    """`send(messages, attempt)` gives (text, was cut off); `accept` raises ValueError to refuse."""
    request, cut_offs, problem = messages, 0, ""
    for attempt in range(MAX_ATTEMPTS):
        text, cut_off = send(request, attempt)
        cut_offs += cut_off
        if cut_offs == MAX_CUT_OFFS:
            raise CutOff("The reply was cut off at the token cap. Raise --max_tokens.")
        try:
            if not cut_off:
                return accept(text)
            problem = "it was too long and was cut off"
        except ValueError as error:
            problem = str(error)[:500]
        if attempt + 1 >= PLAIN_ATTEMPTS:
            note = Template(correction).substitute(problem=problem)
            content = f"{messages[-1]['content']}\n\n{note}"
            request = [*messages[:-1], {"role": "user", "content": content}]
    raise BadReply(f"No usable reply in {MAX_ATTEMPTS} tries: {problem}.")
