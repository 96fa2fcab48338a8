"""The control that a winner must beat: the simplest design, resampled at the winner's cost."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic import Field, create_model

from adas.errors import BadReply, PromptTooLong, Unanswerable
from adas.evaluation.evaluator import Evaluator
from adas.records.calls import Call
from adas.records.designs import Design
from adas.records.scores import Evaluation, Trial, expenses
from adas.records.tasks import Task
from adas.templates import render

CANDIDATE_CHARS = 100_000  # for all of them together
MOST_COPIES = 50


def copies_for(winner: Evaluation, simplest: Evaluation) -> int:
    (budget, each), _ = expenses([winner, simplest])
    return min(max(round(budget / each), 1), MOST_COPIES) if each else 1


def resample(
    evaluator: Evaluator, design: Design, tasks: Sequence[Task], copies: int
) -> Evaluation:
    runs = [(task, n) for task in tasks for n in range(evaluator.n_repeat * copies)]

    def sample(run: tuple[Task, int]) -> Trial:
        try:
            return evaluator.trials.run(design, *run)
        except Unanswerable:  # a filter may refuse one sample of a task that it has answered
            return evaluator.trials.run(design, run[0])

    samples = evaluator.map(sample, runs)

    def choose(start: int) -> Trial:
        return _choose(evaluator, runs[start][0], samples[start : start + copies])

    return evaluator.summarise(evaluator.map(choose, range(0, len(runs), copies)), "test")


def _choose(evaluator: Evaluator, task: Task, samples: list[Trial]) -> Trial:
    """One of the samples, chosen without sight of the scores, bearing the cost of them all."""
    domain = evaluator.domain
    answered = [sample for sample in samples if not sample.fault] or samples[:1]
    picks: list[Call] = []
    if len(answered) == 1:
        chosen = answered[0]
    elif domain.builds_projects:
        scope = f"control/{len(samples)}/{samples[0].call_scope}"
        chosen = answered[_pick(evaluator, scope, task, list(map(_work, answered)))]
        picks = evaluator.journal.all(Call, scope)[-1:]
    else:
        ballots = [domain.ballot(sample.answer) for sample in answered]
        chosen = answered[ballots.index(Counter(ballots).most_common(1)[0][0])]
    costs = [sample.cost_usd for sample in samples] + [pick.cost_usd for pick in picks]
    tokens = [s.tokens for s in samples] + [p.input_tokens + p.output_tokens for p in picks]
    totals = {
        "calls": sum(sample.calls for sample in samples) + len(picks),
        "tokens": sum(tokens),
        "cost_usd": None if None in costs else sum(filter(None, costs)),
    }
    return chosen.model_copy(update=totals)


def _work(trial: Trial) -> Any:
    return (
        {"answer": trial.answer, "changed_files": trial.changes} if trial.changes else trial.answer
    )


def _pick(evaluator: Evaluator, scope: str, task: Task, answers: list[Any]) -> int:
    shape = create_model("Pick", reason=str, choice=(int, Field(ge=1, le=len(answers))))
    room = CANDIDATE_CHARS // len(answers)
    messages = [{"role": "user", "content": render("pick", task=task, answers=answers, room=room)}]
    with suppress(BadReply, PromptTooLong, Unanswerable):  # with no pick, the first will do
        return int(dict(evaluator.client.ask("agent", scope, 0, messages, shape, 0))["choice"]) - 1
    return 0
