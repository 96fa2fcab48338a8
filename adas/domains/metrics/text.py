"""An answer as text, and what makes two values the same."""

import ast
import json
import re
import unicodedata
import warnings
from contextlib import suppress
from decimal import Decimal
from typing import Any

from adas.replies import storable

# Typographic forms, and superscripts, which Unicode's own folding would turn into plain digits.
PLAIN_FORMS = str.maketrans("‘’ʼ´′“”„‐‑‒–—−", "'''''\"\"\"------") | str.maketrans(
    {"²": "^2", "³": "^3", "\u200b": "", "\ufeff": ""}
)
JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]{1,99})?(?:[eE][-+]?[0-9]{1,3})?")
FENCED = re.compile(r"(?s)```\w*\n(.*)```")
MAX_LITERAL_CHARS = 100_000


def unwrap(answer: Any) -> Any:
    """The value inside {"answer": value}, or inside a list or an object that holds only it."""
    return layers(answer)[-1]


def layers(answer: Any) -> list[Any]:
    """The answer, and what is inside each wrapper round it."""
    if isinstance(answer, dict) and "answer" in answer:
        return [answer, *layers(answer["answer"])]
    if isinstance(answer, dict | list) and len(answer) == 1:
        return [answer, *layers(*(answer.values() if isinstance(answer, dict) else answer))]
    return [answer]


def spell(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return (
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
    )


def accepted(targets: Any) -> list[Any]:
    return targets if isinstance(targets, list) else [targets]


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text.translate(PLAIN_FORMS)).casefold()


def normal(value: Any) -> str:
    """The value without letter case, spacing, outer quotes or a closing full stop."""
    text = folded(spell(value))
    return " ".join(text.split()).lstrip("\"'`").rstrip("\"'`.。") or text.strip()


def parsed(value: Any) -> Any:
    """Text that spells an object or a list, in JSON or as pandas writes it, becomes that value."""
    if not isinstance(value, str):
        return value
    fenced = FENCED.fullmatch(value.strip())
    text = (fenced[1] if fenced else value).strip()
    if text[:1] + text[-1:] in ("{}", "[]"):
        with suppress(ValueError, RecursionError):
            return storable(json.loads(text, strict=False))
        faults = (ValueError, TypeError, SyntaxError, RecursionError, MemoryError)
        with suppress(*faults), warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(storable(ast.literal_eval(text[:MAX_LITERAL_CHARS]))))
    return value


def same(given: Any, target: Any) -> bool:
    """Objects match key by key in any order, lists item by item, and numbers by value."""
    if isinstance(given, dict) and isinstance(target, dict):
        ours, theirs = by_key(given), by_key(target)
        is_alike = len(given) == len(target) and ours.keys() == theirs.keys()
        return is_alike and all(same(ours[key], theirs[key]) for key in theirs)
    if isinstance(given, list) and isinstance(target, list):
        return len(given) == len(target) and all(map(same, given, target))
    if isinstance(given, dict | list) or isinstance(target, dict | list):
        return False
    texts = normal(given), normal(target)
    # Two texts are compared as text: version "1.10" is not version "1.1".
    has_number = not (isinstance(given, str) and isinstance(target, str))
    if has_number and all(map(JSON_NUMBER.fullmatch, texts)):
        return Decimal(texts[0]) == Decimal(texts[1])
    return texts[0] == texts[1]


def by_key(value: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().casefold(): item for key, item in value.items()}


def text_ballot(answer: Any) -> str:
    """Objects keep their keys, so {"refund": true} and {"escalate": true} are different votes."""
    value = parsed(answer)
    if isinstance(value, dict) and value.keys() == {"answer"}:
        return text_ballot(value["answer"])
    return normal(_normal_leaves(value) if isinstance(value, dict) else unwrap(value))


def _normal_leaves(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _normal_leaves(item) for key, item in by_key(value).items()}
    return list(map(_normal_leaves, value)) if isinstance(value, list) else normal(value)
