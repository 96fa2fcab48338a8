"""A trial as the meta agent reads it. Right answers are shown for training tasks alone."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from math import log, sqrt
from typing import Any

from adas.domains import Domain
from adas.records.calls import Call
from adas.records.outcomes import ToolCall
from adas.records.scores import Trial
from adas.records.tasks import Tasks
from adas.search.withholding import without_answers
from adas.search.wording import words
from adas.store.journal import Journal
from adas.templates import clip, render

MOVES_SHOWN = 6
PASSAGE = re.compile(r"[^\n]{1,400}(?:[.!?。] |\n+|$)|[^\n]{1,400}|\n+")
GAP = "[...]\n"


class Traces:
    def __init__(self, journal: Journal, domain: Domain, tasks: Tasks, model_grades: bool):
        self.journal, self.domain, self.model_grades = journal, domain, model_grades
        self.train = {task.id: task for task in tasks.train}
        self.valid = {task.id: task for task in tasks.valid}

    def text(self, trial: Trial, room: int) -> str:
        """The trial in about `room` characters, favouring the parts related to its failure."""
        failed = [name for name, score in trial.cases.items() if score < 1]
        moves = self._moves(trial)
        moves = moves[:1] + moves[1:][1 - MOVES_SHOWN :]
        answer = _plain(trial.answer) if len(str(trial.answer or "")) in range(1, 200) else ""
        if task := self.train.get(trial.task):
            expected, feedback = self.domain.right_answer_text(task, failed), trial.feedback
        else:
            task = self.valid[trial.task]
            expected, feedback = "", without_answers(trial.feedback, [task])
            if self.model_grades and task.targets not in (None, []) and not trial.fault:
                feedback = ""  # a grading model has seen the answer, and may paraphrase it
            if trial.score:  # a scoring reply would give away the right answer, or part of it
                answer = without_answers(answer, [task])
                moves = [(name, without_answers(text, [task])) for name, text in moves]
        about = " ".join([*failed, feedback, expected])
        return render(
            "meta/trace",
            trial=trial,
            task=excerpt(task.inputs, about, room * 3 // 10),
            moves=[(name, excerpt(text, about, room // 3 // len(moves))) for name, text in moves],
            answer=answer,
            feedback=clip(feedback, room // 4),
            expected=clip(expected, room // 5),
        )

    def spending(self, trial: Trial) -> str:
        """The tokens of each step. No reply is shown, as a right one would give an answer away."""
        calls: Counter[int] = Counter()
        read: Counter[int] = Counter()
        written: Counter[int] = Counter()
        for call in self._accepted_calls(trial):
            calls[call.step] += 1
            read[call.step] += call.input_tokens
            written[call.step] += call.output_tokens
        steps = [(s, calls[s.id], read[s.id], written[s.id]) for s in trial.steps if calls[s.id]]
        task = self.train.get(trial.task) or self.valid[trial.task]
        return render("meta/spending", trial=trial, task=task.inputs, steps=steps[:20])

    def confusions(self, trials: Sequence[Trial]) -> list[dict[str, Any]]:
        """The labels most often mixed up in these trials of training tasks."""
        tasks, answers = [self.train[t.task] for t in trials], [t.answer for t in trials]
        return list(self.domain.figures(tasks, answers).get("confusions", [])) if trials else []

    def _accepted_calls(self, trial: Trial) -> list[Call]:
        """The trial's calls, without replies that were unusable and were asked for again."""
        loops = {step.id for step in trial.steps if step.tools}
        calls = self.journal.all(Call, trial.call_scope)
        latest = {(c.step, c.step in loops and _turn(c)): c for c in calls}
        return [latest[key] for key in sorted(latest)]

    def _moves(self, trial: Trial) -> list[tuple[str, str]]:
        replies = {call.step: call.text for call in self._accepted_calls(trial)}
        uses = self.journal.all(ToolCall, trial.call_scope)
        moves = []
        for step in trial.steps:
            for use in (use for use in uses if use.step == step.id):
                arguments = clip(", ".join(map(str, use.arguments.values())), 100)
                moves.append((f"[{step.id}] {use.tool}({arguments})", _plain(use.result)))
            if step.id in replies:
                moves.append((f"[{step.id}] {step.name[:60]}", _plain(replies[step.id])))
        return moves


def excerpt(text: str, about: str, limit: int) -> str:
    """The text's start, and the passages that share the rarest words with `about`, in order."""
    if len(text) <= limit:
        return text
    passages = PASSAGE.findall(text)
    vocabularies, wanted = [set(words(passage)) for passage in passages], set(words(about))
    counts = Counter(word for vocabulary in vocabularies for word in vocabulary)
    relevance = [
        sum(log(len(passages) / counts[word]) ** 2 for word in sorted(vocabulary & wanted))
        / sqrt(len(vocabulary) + 5)
        for vocabulary in vocabularies
    ]
    if limit < 500 or not any(relevance):
        return clip(text, limit)
    kept, left = set(), limit
    for number in [0, *sorted(range(1, len(passages)), key=lambda number: -relevance[number])]:
        size = len(passages[number]) + len(GAP) * (number - 1 not in kept)
        if size <= (left if number else limit // 3):
            kept.add(number)
            left -= size
    return "".join(
        passage if number in kept else GAP * (number == 0 or number - 1 in kept)
        for number, passage in enumerate(passages)
    )


def _turn(call: Call) -> int:
    return sum(message["role"] == "tool" for message in call.messages)


def _plain(value: Any) -> str:
    """Fields and files as text, without JSON's escapes."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, dict):
        return "\n".join(f"{name}: {_plain(part)}" for name, part in value.items())
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
