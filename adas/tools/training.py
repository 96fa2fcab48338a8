"""Offers the training tasks to designs."""

from typing import Any, TypedDict

from adas.tools.examples import Examples
from adas.tools.tool import Context


class Example(TypedDict):
    inputs: str
    targets: Any


class Training:
    def __init__(self, examples: list[dict[str, Any]]):
        self.examples, self._examples = examples, Examples(examples)

    def similar_examples(self, text: str, k: int = 3, *, context: Context) -> list[Example]:
        """Gives the k training tasks most like the text, nearest first, as {inputs, targets}.

        The task in hand is never among them.
        """
        found = self._examples.nearest(text, k, but_not=context.task)
        return [Example(inputs=each["inputs"], targets=each["targets"]) for each in found]
