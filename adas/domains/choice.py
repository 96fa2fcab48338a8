"""Questions with lettered options: GPQA and MMLU."""

import random
import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from adas.domains.base import Domain, Services, answer_fields
from adas.domains.metrics.choices import LETTERS, read_choice
from adas.domains.metrics.text import parsed, spell, text_ballot
from adas.domains.task_files import Row, data_path
from adas.records.tasks import Score, Task, Tasks, as_text
from adas.settings import Settings
from adas.templates import render

GPQA_SOURCE = "GPQA is published at https://github.com/idavidrein/gpqa."
MMLU_SOURCE = "MMLU is published at https://github.com/hendrycks/test."
USUAL_LETTERS = list("ABCD")
OPTION = re.compile(rf"(?m)^\(([{LETTERS}])\) ?(.*)$")


class MultipleChoice(Domain):
    prompt: str

    def __init__(self, settings: Settings, services: Services):
        super().__init__(settings, services)
        self._describe(USUAL_LETTERS)

    def answer_schema(self, tasks: Sequence[Task]) -> dict[str, Any]:
        letters = {letter for task in tasks for letter in _options(task)}
        return {"type": "string", "enum": sorted(letters)}

    def use_tasks(self, tasks: Tasks) -> None:
        self._describe(tasks.answer_schema.get("enum", USUAL_LETTERS))

    def score(self, task: Task, answer: Any) -> Score:
        if (letter := read_choice(answer, _options(task))) == task.targets:
            return Score(value=1)
        if letter:
            return Score(value=0, feedback=f"Option {letter} is wrong.", kind="wrong")
        return Score(value=0, feedback="The answer must pick one letter.", kind="unreadable")

    def unreadable(self, answer: Any) -> str:
        return "" if read_choice(answer, self._letters) else "The answer must pick one letter."

    def ballot(self, answer: Any) -> str:
        return read_choice(answer, self._letters) or text_ballot(answer)

    def _describe(self, letters: list[str]) -> None:
        self._letters = dict.fromkeys(letters, "")
        self.description = render(f"domains/{self.prompt}", letters=letters)
        is_held = self.services.small_agents and self.settings.conditions >= 2
        form = {"type": "string", "enum": letters} if is_held else {}
        self.fields = answer_fields(render("domains/choice_answer", letters=letters), form)

    def _task(self, row: Row, question: str, options: list[str], right: str) -> Task:
        labelled = zip(LETTERS, options, strict=False)
        inputs = render("domains/choice_task", question=question, options=labelled)
        return row.task(inputs=inputs, targets=right)


class Gpqa(MultipleChoice):
    prompt = "gpqa"
    valid_size = 32
    test_size = 166  # the rest of the Diamond set

    def load(self) -> list[Task]:
        path = data_path(self.settings, GPQA_SOURCE)
        tasks = self.task_reader.from_file(path, self._shuffled, ["Question"])
        self.test_size = max(self.test_size, len(tasks) - self.valid_size)
        return tasks

    def _shuffled(self, row: Row) -> Task:
        question = self.task_reader.inputs(row, "Question")
        wrong = [f"Incorrect Answer {number}" for number in range(1, len(LETTERS))]
        options = [as_text(self.task_reader.target(row, "Correct Answer"))]
        options += map(row.text, [*wrong[:3], *takewhile(row.peek, wrong[3:])])
        generator = random.Random(f"{self.settings.shuffle_seed} {question.strip()}")
        order = generator.sample(range(len(options)), len(options))
        return self._task(row, question, [options[n] for n in order], LETTERS[order.index(0)])


class Mmlu(MultipleChoice):
    prompt = "mmlu"

    def load(self) -> list[Task]:
        headless = [("Question", *LETTERS[:count], "Answer") for count in range(4, 11)]
        path = data_path(self.settings, MMLU_SOURCE)
        return self.task_reader.from_file(path, self._lettered, ["Question"], headless)

    def _lettered(self, row: Row) -> Task:
        listed = parsed(row.get("choices", "options"))  # as on Hugging Face
        options = _columns(row) if listed is None else _unlettered(listed)
        if not isinstance(options, list) or not 2 <= len(options) <= len(LETTERS):
            raise row.error(f"`choices` must be a list of 2 to {len(LETTERS)} options.")
        letters = LETTERS[: len(options)]
        answer = self.task_reader.target(row, "Answer")
        by_number = {str(number): letter for number, letter in enumerate(letters) if listed}
        right = by_number.get(spell(answer)) or read_choice(answer, dict.fromkeys(letters, ""))
        if not right:
            raise row.error(f"the answer {spell(answer)[:60]!r} must be one of A to {letters[-1]}.")
        question = self.task_reader.inputs(row, "Question")
        return self._task(row, question, list(map(as_text, options)), right)


def _columns(row: Row) -> list[str]:
    """The options in columns A, B, ... The first four may be blank, as pandas blanks "None"."""
    letters = list(takewhile(row.has, LETTERS))
    while len(letters) > len(USUAL_LETTERS) and row.peek(letters[-1]) is None:
        letters.pop()
    if len(letters) < 2:
        row.need(LETTERS[len(letters)])
    values = map(row.get, letters)
    return ["" if value is None else as_text(value) for value in values]


def _unlettered(options: Any) -> Any:
    """Options that come with their letters, as {"A": "x", ...} or ["A) x", ...], without them."""
    if isinstance(options, dict) and "".join(sorted(options)).upper() == LETTERS[: len(options)]:
        return [options[letter] for letter in sorted(options)]
    if isinstance(options, list):
        pairs = zip(LETTERS, map(as_text, options), strict=False)
        found = [re.fullmatch(rf"(?s)\(?{letter}\) ?(.*)", text) for letter, text in pairs]
        if len(texts := [match[1] for match in found if match]) == len(options):
            return texts
    return options


def _options(task: Task) -> dict[str, str]:
    """The options are the last lines with letters in order: the question may have such lines."""
    options: dict[str, str] = {}
    for letter, text in OPTION.findall(task.inputs):
        if letter == "A":
            options = {}
        if letter == LETTERS[len(options) : len(options) + 1]:
            options[letter] = text
    return options or dict.fromkeys(USUAL_LETTERS, "")
