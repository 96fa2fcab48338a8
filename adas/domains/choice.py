"""Questions with four options: GPQA and MMLU."""

import random
import re
from typing import Any

from adas.domains.base import Domain
from adas.domains.metrics import after_conclusion, answer_fields, spell, text_ballot, unwrap
from adas.domains.task_files import Row, as_text, data_path, read_records
from adas.records.tasks import Score, Task
from adas.templates import render

LETTERS = ("A", "B", "C", "D")
GPQA_SOURCE = "GPQA is published at https://github.com/idavidrein/gpqa."
MMLU_SOURCE = "MMLU is published at https://github.com/hendrycks/test."
GPQA_OPTIONS = ("Correct Answer", "Incorrect Answer 1", "Incorrect Answer 2", "Incorrect Answer 3")
# A letter alone, or one marked as a label: the A of "A dog" is neither.
LABEL = re.compile(
    r"(?is)\W*(?:(?:option|choice)\W+)?([A-D])"
    r"(?:\W*\Z|[)\]}:*]|[.,]?\n|\.\s| [-(] ?|,? (?:because|as|since)\b)"
)
ANOTHER_LABEL = re.compile(
    r"(?:\b(?:or|and)|[,;/\n]) ?\(?([A-D])[).:]|(?<!\S)\(?([A-D])\) \S|\bor ([A-D])\Z"
)
ONLY_LETTERS = re.compile(r"(?:\W|\b(?:[A-D]|or|and)\b)*")


def read_choice(answer: Any, options: dict[str, str]) -> str | None:
    """The one letter that an answer picks, by its label or by the option's whole text."""
    value = unwrap(answer)
    if isinstance(value, list | dict | None) or not (text := spell(value).strip()):
        return None
    if text.strip("().").upper() in LETTERS:
        return text.strip("().").upper()
    # Whole options come before labels, as they may look like one: "C. elegans", "A and B".
    said = text_ballot(text)
    quoted = [
        letter
        for letter, option in options.items()
        if said in map(text_ballot, (option, f"{letter}) {option}", f"({letter}) {option}"))
    ]
    if len(quoted) == 1:
        return quoted[0]
    for part in (text, after_conclusion(text)):
        if label := LABEL.match(part):
            letter, rest = label[1].upper(), part[label.end(1) :]
            others = {"".join(found) for found in ANOTHER_LABEL.findall(rest)}
            if ONLY_LETTERS.fullmatch(rest):
                others |= set(rest) & set(LETTERS)
            if others <= {letter}:
                return letter
    return None


class MultipleChoice(Domain):
    fields = answer_fields("domains/choice_answer")

    def score(self, task: Task, answer: Any) -> Score:
        options = dict(re.findall(r"(?m)^\(([A-D])\) (.*)$", task.inputs))
        if (letter := read_choice(answer, options)) == task.targets:
            return Score(value=1)
        problem = f"Option {letter} is wrong." if letter else "The answer must pick one letter."
        return Score(value=0, feedback=problem)

    def ballot(self, answer: Any) -> str:
        return read_choice(answer, {}) or text_ballot(answer)


class Gpqa(MultipleChoice):
    description = render("domains/gpqa")
    valid_size = 32
    test_size = 166  # the rest of the Diamond set

    def load(self) -> list[Task]:
        rows = read_records(data_path(self.settings, GPQA_SOURCE), ["Question"])
        self.test_size = max(self.test_size, len(rows) - self.valid_size)
        return [self._shuffled(row) for row in rows]

    def _shuffled(self, row: Row) -> Task:
        generator = random.Random(f"{self.settings.shuffle_seed} {row.text('Question').strip()}")
        columns = generator.sample(GPQA_OPTIONS, len(GPQA_OPTIONS))
        right = LETTERS[columns.index(GPQA_OPTIONS[0])]
        return _task(row, [row.text(column) for column in columns], right)


class Mmlu(MultipleChoice):
    description = render("domains/mmlu")

    def load(self) -> list[Task]:
        path = data_path(self.settings, MMLU_SOURCE)
        rows = read_records(path, ["Question"], ("Question", *LETTERS, "Answer"))
        return [_task(row, _options(row), _right_letter(row)) for row in rows]


def _options(row: Row) -> list[str]:
    if (choices := row.get("choices")) is not None:  # as on Hugging Face
        if not isinstance(choices, list) or len(choices) != len(LETTERS):
            raise row.error("`choices` must be a list of four options.")
        return list(map(as_text, choices))
    # Copies that went through pandas have a blank where the option was "None".
    return ["" if row.values.get(key.lower()) == "" else row.text(key) for key in LETTERS]


def _right_letter(row: Row) -> str:
    answer = row.need("Answer")
    if row.get("choices") and answer in range(len(LETTERS)):
        return LETTERS[int(answer)]
    if (letter := read_choice(answer, {})) is None:
        raise row.error(f"the answer {spell(answer)[:60]!r} must be one of A, B, C and D.")
    return letter


def _task(row: Row, options: list[str], right: str) -> Task:
    labelled = zip(LETTERS, options, strict=True)
    inputs = render("domains/choice_task", question=row.text("Question"), options=labelled)
    return row.task(inputs=inputs, targets=right)
