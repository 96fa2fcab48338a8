"""Scores a JSON object field by field."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from adas.domains.metrics.base import Metric, Schema
from adas.domains.metrics.shapes import shape_of, without_references
from adas.domains.metrics.text import accepted, by_key, layers, parsed, same
from adas.domains.task_files import Row
from adas.records.tasks import Score

NOT_AN_OBJECT = "The answer must be one JSON object."
FIELDS_NAMED = 12
MAX_EXTRA_ITEMS = 200  # past this, the rest of a list that is too long is not searched


class Objects(Metric):
    def __init__(self, given: Schema):
        super().__init__()
        self.schema = self._given = without_references(given)

    def checked(self, row: Row, targets: Any) -> Any:
        targets = parsed(targets)
        if not all(isinstance(target, dict) for target in accepted(targets) or [None]):
            cure = 'Write it like {"total": 12}, and put a list inside an object.'
            raise row.error(f"the answer is not a JSON object. {cure}")
        fields = by_key(self._given.get("properties", {}))
        unknown = {key for target in accepted(targets) for key in by_key(target)} - fields.keys()
        if fields and unknown:
            raise row.error(f"the answer has the field `{min(unknown)}`, and the schema does not.")
        return targets

    def infer_schema(self, targets: Sequence[Any]) -> Schema:
        return self._given or shape_of(targets)

    def score(self, answer: Any, targets: Sequence[Any]) -> Score:
        return max((_score(answer, target) for target in targets), key=lambda s: s.value or 0)

    def unreadable(self, answer: Any) -> str:
        return NOT_AN_OBJECT if _read(answer, {}) is None else ""

    def figures(self, answers: Sequence[Any], targets: Sequence[Sequence[Any]]) -> dict[str, Any]:
        """The mean credit for each field."""
        credits = defaultdict(list)
        for answer, goals in zip(answers, targets, strict=True):
            for name, credit in self.score(answer, goals).cases.items():
                credits[name].append(credit)
        return {"fields": {name: fmean(each) for name, each in credits.items()}} if credits else {}


def _read(answer: Any, target: dict[str, Any]) -> dict[str, Any] | None:
    """The outermost object with one of the target's fields, or else the outermost of all."""
    if isinstance(answer, str) and isinstance(parsed(answer), str):  # it may have prose round it
        answer = answer[answer.find("{") : answer.rfind("}") + 1]
    objects = [each for each in map(parsed, layers(parsed(answer))) if isinstance(each, dict)]
    fitting = [each for each in objects if by_key(each).keys() & by_key(target).keys()]
    return next(iter(fitting or objects), None)


def _score(answer: Any, target: dict[str, Any]) -> Score:
    given = _read(answer, target)
    fields = list(_fields(given or {}, target))
    if given is None:
        cases = {name: 0.0 for name, _, _ in fields}
        return Score(value=0, feedback=NOT_AN_OBJECT, kind="unreadable", cases=cases)
    faults = defaultdict(list)
    for name, credit, fault in fields:
        if credit < 1:
            faults[fault].append(name[:60])
    return Score(
        value=fmean([credit for _, credit, _ in fields] or [1]),
        feedback=" ".join(f"{key}: {', '.join(n[:FIELDS_NAMED])}." for key, n in faults.items()),
        kind=", ".join(sorted(name for names in faults.values() for name in names)[:3]),
        cases={name: credit for name, credit, _ in fields},
    )


def _fields(
    given: dict[str, Any], target: dict[str, Any], prefix: str = ""
) -> Iterator[tuple[str, float, str]]:
    """Each field's dotted name, its credit and what would be wrong. Absent is the same as null."""
    others = by_key(given)
    for name, goal in target.items():
        value, path = others.pop(name.strip().casefold(), None), prefix + name
        if isinstance(goal, dict) and goal:
            yield from _fields(value if isinstance(value, dict) else {}, goal, f"{path}.")
        elif _is_empty(goal):
            yield path, float(_is_empty(value)), "Should be empty"
        elif _is_empty(value):
            yield path, 0, "Missing"
        elif isinstance(goal, list) and isinstance(value, list):
            yield path, _shared_items(value, goal) / max(len(value), len(goal)), "Wrong items in"
        else:
            yield path, float(same(value, goal)), "Wrong"
    for name, value in others.items():
        if not _is_empty(value):
            yield prefix + name, 0, "Should be empty"


def _shared_items(given: list[Any], goal: list[Any]) -> int:
    left = given[: len(goal) + MAX_EXTRA_ITEMS]
    count = len(left)
    for item in map(_without_empty, goal):
        match = next((n for n, each in enumerate(left) if same(_without_empty(each), item)), None)
        if match is not None:
            del left[match]
    return count - len(left)


def _without_empty(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: _without_empty(item) for key, item in value.items() if not _is_empty(item)}


def _is_empty(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(_is_empty, value.values()))
    return value is None or value == [] or (isinstance(value, str) and not value.strip())
