"""Printing that keeps a model's words as text: no markup, no escape sequences."""

import re
import sys
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Control characters, and those that reorder what a terminal shows.
UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
PIPED_WIDTH = 160


def safe(value: object) -> str:
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(value).replace("\r\n", "\n"))


def text(value: object, style: str = "") -> Text:
    return Text(safe(value), style=style)


def console() -> Console:
    width = None if sys.stdout.isatty() else PIPED_WIDTH
    return Console(markup=False, highlight=False, emoji=False, width=width)


def say(*lines: object, style: str = "") -> None:
    """Whole lines, left for the terminal to wrap, so that they can be copied."""
    words = "\n".join(map(str, lines))
    if style:
        console().print(text(words, style), soft_wrap=True)
    else:
        print(safe(words))  # rich would turn tabs into spaces


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> Table:
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    for row in rows:
        grid.add_row(*map(text, row))
    return grid
