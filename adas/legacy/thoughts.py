"""The predecessors' ideas come as Markdown or as JSON. This makes plain text of them."""

import json
import re
from contextlib import suppress
from typing import Any

LONGEST = 20_000
HEADING = re.compile(r"(?m)^ {0,3}#{1,6} +")
FENCE = re.compile(r"(?m)^ *```\w* *\n?")
BOLD = re.compile(r"(?<![A-Za-z0-9)*])\*\*([^\s*][^*\n]{0,300})\*\*")  # not a power, as in 2**n
CODE = re.compile(r"`([^`\n]{1,300})`")
BULLET = re.compile(r"(?m)^( {0,12})[-*] +")


def plain(thought: str) -> str:
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(thought, strict=False), dict | list):
            thought = _paragraphs(parsed)
    text = thought[:LONGEST] if "\n" in thought else thought[:LONGEST].replace("\\n\\n", "\n\n")
    text = BULLET.sub(r"\1• ", HEADING.sub("", FENCE.sub("", text)))
    return CODE.sub(r"\1", BOLD.sub(r"\1", text)).strip()


def _paragraphs(value: Any) -> str:
    if isinstance(value, dict):
        parts = (f"{key.strip('*:： ')}:\n{_paragraphs(part)}" for key, part in value.items())
        return "\n\n".join(parts)
    return "\n".join(map(_paragraphs, value)) if isinstance(value, list) else str(value)
