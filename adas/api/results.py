"""A run as the Python API gives it."""

import html
from typing import Any

from adas.store import run as stored
from adas.views.show import as_record
from adas.views.summary import summary


class Run(stored.Run):
    """A search's results: `.designs`, `.best`, `.find(name)`, `.verdict`, `.settings`, `.path`."""

    def records(self) -> list[dict[str, Any]]:
        """One flat dict for each design, as `pandas.DataFrame` takes them."""
        return [as_record(self, design) for design in self.designs]

    def __repr__(self) -> str:
        return f"<Run {self.path}: {len(self.designs)} designs>"

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        text = html.escape("\n".join(summary(self)))
        return f'<pre style="white-space: pre-wrap">{text}</pre>'
