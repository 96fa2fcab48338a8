"""Scores one label out of the set that the data holds."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any

from adas.domains.metrics.base import Metric, Schema
from adas.domains.metrics.conclusions import final_statement
from adas.domains.metrics.text import accepted, normal, spell, text_ballot, unwrap
from adas.domains.task_files import Row
from adas.errors import InputError
from adas.records.tasks import Score

MAX_LABELS = 1000
CONFUSIONS_SHOWN = 5
NO_LABEL = "(no label)"
NOT_A_LABEL = "The answer must be exactly one of the labels, and nothing else."


class Labels(Metric):
    def checked(self, row: Row, targets: Any) -> Any:
        if any(isinstance(label, dict | list | None) for label in accepted(targets)):
            raise row.error("a label must be text or a number. For objects, use --metric json.")
        return targets

    def infer_schema(self, targets: Sequence[Any]) -> Schema:
        """Each label in its commonest spelling. Those of a run that is being evaluated are kept."""
        labels = self._labels()
        for label, _ in Counter(spell(target).strip() for target in targets).most_common():
            labels.setdefault(label_key(label), label)
        if len(labels) > MAX_LABELS:
            raise InputError(
                f"The targets hold {len(labels):,} different labels, and the limit is "
                f"{MAX_LABELS:,}. Check --target_column, or use --metric exact."
            )
        return {"type": "string", "enum": sorted(labels.values())}

    def stratum(self, targets: Sequence[Any]) -> str:
        return label_key(targets[0])

    def score(self, answer: Any, targets: Sequence[Any]) -> Score:
        if (label := self._read(answer)) is None:
            return Score(
                value=0, feedback="The answer is not one of the labels.", kind="unreadable"
            )
        if label_key(label) in map(label_key, targets):
            return Score(value=1)
        return Score(value=0, feedback=f"{label} is the wrong label.", kind=f"wrongly {label}")

    def unreadable(self, answer: Any) -> str:
        is_read = not self.schema or self._read(answer) is not None
        return "" if is_read else NOT_A_LABEL

    def ballot(self, answer: Any) -> str:
        return self._read(answer) or text_ballot(answer)

    def figures(self, answers: Sequence[Any], targets: Sequence[Sequence[Any]]) -> dict[str, Any]:
        """Macro-F1 is over the labels that were expected or answered, as in scikit-learn."""
        labels, pairs = self._labels(), Counter[tuple[str, str]]()
        for answer, goals in zip(answers, targets, strict=True):
            given = self._read(answer) or NO_LABEL
            right = [labels.get(label_key(goal), spell(goal)) for goal in goals]
            pairs[given if given in right else right[0], given] += 1
        uses = Counter(label for pair in pairs.elements() for label in pair if label != NO_LABEL)
        if not uses:
            return {}
        wrong = sorted((-n, right, given) for (right, given), n in pairs.items() if right != given)
        return {
            "macro_f1": fmean(2 * pairs[label, label] / count for label, count in uses.items()),
            "confusions": [
                {"expected": right, "answered": given, "count": -count}
                for count, right, given in wrong[:CONFUSIONS_SHOWN]
            ],
        }

    def _labels(self) -> dict[str, str]:
        return dict(_by_key(tuple(self.schema.get("enum", []))))

    def _read(self, answer: Any) -> str | None:
        """The label alone, or as a text's conclusion. One that is merely mentioned is not read."""
        if isinstance(value := unwrap(answer), dict | list | None):
            return None
        labels = self._labels()

        def mentions(text: str) -> set[str]:
            whole = label_key(text)
            words = f" {re.sub(r'[,.;:!?()]', ' ', whole)} "
            return {key for key in labels if f" {key} " in words or key == whole}

        if label := labels.get(label_key(value)):
            return label
        said = final_statement(spell(value), mentions)
        return labels.get(label_key(said)) or labels.get(label_key(said.strip("*[]! \n")))


@lru_cache(4)
def _by_key(labels: tuple[str, ...]) -> dict[str, str]:
    return {label_key(label): label for label in labels}


def label_key(label: Any) -> str:
    """`Card arrival`, `card_arrival` and `**card-arrival**` are one label."""
    text = normal(re.sub(r"\*\*|\\text\{|\}\s*\Z", "", spell(label)) or label)
    return re.sub(r"(?<=[^\W\d])-(?=\w)|\\?_", " ", text)
