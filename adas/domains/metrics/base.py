"""What every metric does, and the plainest one: an exact match."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from adas.domains.metrics.text import layers, parsed, same, text_ballot
from adas.domains.task_files import Row
from adas.records.tasks import Score

Schema = dict[str, Any]
WRAPPERS = {"answer", "final_answer", "result", "output", "response"}


class Metric:
    """Each task has a list of accepted targets. `schema` is what `infer_schema` found in them."""

    def __init__(self) -> None:
        self.schema: Schema = {}

    def checked(self, row: Row, targets: Any) -> Any:
        """A record's targets as they are to be stored. Raises the row's error if they won't do."""
        return targets

    def infer_schema(self, targets: Sequence[Any]) -> Schema:
        return {}

    def answer_form(self, small_agents: bool) -> Schema:
        """The JSON schema that agents' answers are held to."""
        return self.schema

    def stratum(self, targets: Sequence[Any]) -> str:
        """The split keeps each stratum's share of the tasks."""
        return ""

    def score(self, answer: Any, targets: Sequence[Any]) -> Score:
        raise NotImplementedError

    def rules(self) -> list[Any]:
        """What scores depend on, besides the answer and the targets."""
        return []

    def unreadable(self, answer: Any) -> str:
        return ""

    def ballot(self, answer: Any) -> str:
        return text_ballot(answer)

    def figures(self, answers: Sequence[Any], targets: Sequence[Sequence[Any]]) -> dict[str, Any]:
        return {}


class Exact(Metric):
    def score(self, answer: Any, targets: Sequence[Any]) -> Score:
        readings = [parsed(layer) for layer in layers(parsed(answer))]
        for goal in map(parsed, targets):
            # Round an object, any other key is a part of the answer: {"billing": {"city": ...}}.
            depth = 1 + len(list(takewhile(_is_wrapper, readings)))
            if any(same(each, goal) for each in readings[: depth if type(goal) is dict else None]):
                return Score(value=1)
        return Score(value=0, feedback="The answer is not exactly an accepted one.", kind="wrong")


def _is_wrapper(value: Any) -> bool:
    return not isinstance(value, dict) or bool(value.keys() & WRAPPERS)
