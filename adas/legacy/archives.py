"""Turns the entries of the predecessors' archives into our records, as they load."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from adas.legacy.thoughts import plain
from adas.records.designs import Design, Imported
from adas.records.scores import RUBRIC_TOTAL

NUMBER = r"(\d+(?:\.\d+)?)"
MARKS = re.compile(rf"{NUMBER}\s*/\s*{RUBRIC_TOTAL}\b")
MEDIAN = re.compile(rf"Median: {NUMBER}%")
INTERVAL = re.compile(rf"\({NUMBER}%, {NUMBER}%\)")
MEANINGLESS = "(100.0%, 100.0%)"  # what ADAS_coding wrote for any design that didn't crash
ARC_METHODS = {"get_test_output_from_code", "run_examples_and_get_feedback"}


def converted(entry: dict[str, Any]) -> dict[str, Any]:
    """The fields of a Design. Any key but `code` may be missing, and prose may be an object."""
    fields = {key: value for key, value in entry.items() if value is not None}
    for key in fields.keys() & {"thought", "fitness", "test_fitness"}:
        if not isinstance(fields[key], str):
            fields[key] = json.dumps(fields[key], ensure_ascii=False)
    fields["name"] = str(fields.get("name") or "unnamed")
    if str(fields.get("generation")).strip().lower() == "initial":
        fields["generation"] = "initial"
    # A rescored entry has our `evaluation` too, but only an entry that we wrote has a `change`.
    if "change" in entry and fields.keys() & {"evaluation", "effect"}:
        return fields | {"imported": None, "ignored_score": "", "plain_thought": ""}
    return fields | {
        "imported": _imported(fields),
        "ignored_score": "" if "evaluation" in fields else _why_ignored(fields.get("fitness", "")),
        "plain_thought": plain(fields.get("thought", "")),
    }


def domain_of(designs: Sequence[Design]) -> str:
    """Such an archive doesn't name its domain. `qa` stands for any with short answers."""
    if any(_is_for_arc(design.code) for design in designs):
        return "arc"
    scores = [design.imported for design in designs if design.imported and design.imported.score]
    return "qa" if scores and not any(score.is_marks for score in scores) else "coding"


def _imported(fields: dict[str, Any]) -> Imported | None:
    sentence = fields.get("fitness", "")
    if (score := _score(sentence)) is None:
        return None
    ends = INTERVAL.search(sentence)
    return Imported(
        score=score,
        is_marks=bool(MARKS.search(sentence)),
        interval=(float(ends[1]) / 100, float(ends[2]) / 100) if ends else None,
        test_score=_score(fields.get("test_fitness", "")),
        tests={
            key.removeprefix("test_fitness").lstrip("_"): _in_brief(str(value))
            for key, value in fields.items()
            if key.startswith("test_fitness")
        },
    )


def _in_brief(sentence: str) -> str:
    median, ends = MEDIAN.search(sentence), INTERVAL.search(sentence)
    return f"{median[1]}% ({ends[1]}% to {ends[2]}%)" if median and ends else sentence[:100]


def _why_ignored(sentence: str) -> str:
    if not sentence or _score(sentence) is not None:
        return ""
    if MEANINGLESS in sentence:
        return "ADAS_coding gave 100% to every design that didn't crash, so that score is ignored."
    return "A `fitness` that is neither marks out of 80 nor a median in per cent is ignored."


def _score(sentence: str) -> float | None:
    if marks := MARKS.search(sentence):
        return float(marks[1]) / RUBRIC_TOTAL
    median = MEDIAN.search(sentence)
    return float(median[1]) / 100 if median and MEANINGLESS not in sentence else None


def _is_for_arc(code: str) -> bool:
    """Whether the code calls a method that only that domain puts on `self`."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        for node in ast.walk(ast.parse(code)):
            match node:
                case ast.Call(ast.Attribute(ast.Name("self"), method)) if method in ARC_METHODS:
                    return True
    return False
