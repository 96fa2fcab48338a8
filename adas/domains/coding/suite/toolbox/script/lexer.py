"""Split source text into tokens."""

import re
from typing import NamedTuple

KEYWORDS = re.compile(
    "let|fn|if|else|while|for|in|return|break|continue|throw|try|catch|finally"
    "|true|false|nil|and|or|not"
)
TOKEN = re.compile(
    r"(?P<space>\s+|#.*)|(?P<int>[0-9]+)|(?P<name>[A-Za-z_][A-Za-z0-9_]*)"
    r'|(?P<string>"(?:[^"\\\n]|\\[n"\\])*")|(?P<symbol>[=!<>]=|[-+*/%<>=(){}\[\],;])|(?P<bad>.)'
)


class Token(NamedTuple):
    kind: str
    text: str
    line: int


def tokenize(source):
    """Bad characters become tokens too, so that the parser reports the earliest error."""
    tokens, line = [], 1
    for match in TOKEN.finditer(source):
        kind, text = match.lastgroup, match.group()
        if kind == "symbol" or KEYWORDS.fullmatch(text):
            kind = text
        if kind != "space":
            tokens.append(Token(kind, text, line))
        line += text.count("\n")
    return [*tokens, Token("end", "", tokens[-1].line if tokens else 1)]


def unquote(text):
    return re.sub(r"\\(.)", lambda match: "\n" if match[1] == "n" else match[1], text[1:-1])
