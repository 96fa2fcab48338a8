"""The closing comparison on held-out tasks, which never reach the meta agent or pick a winner."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from adas.errors import BudgetReached
from adas.evaluation import phrases
from adas.evaluation.conclusion import in_words
from adas.evaluation.control import copies_for, resample
from adas.evaluation.evaluator import Evaluator, fitness, scores_of
from adas.evaluation.statistics import paired_difference
from adas.records.designs import Design
from adas.records.scores import Evaluation, Verdict
from adas.records.tasks import Task
from adas.store.ranking import ranked
from adas.store.run import Run
from adas.store.seeds import load_design

log = logging.getLogger("adas")
COST_MARGIN = 1.25


@dataclass(frozen=True)
class Comparison:
    """Contenders are `winner`, `starting` and `control`."""

    alone: dict[str, Evaluation]  # each contender's design, run once
    resampled: Evaluation
    copies: int


def verdict_is_due(run: Run, tasks: Sequence[Task]) -> bool:
    evaluation = None if run.only_imported else run.best.evaluation
    if not tasks or not evaluation or evaluation.score is None:
        return False
    verdict = run.verdict
    return not verdict or bool(verdict.unaffordable)


def likely_cost(run: Run, trials: int) -> float:
    """The winner, a control that spends as much, and the best starting design."""
    contenders = [*ranked(run.designs)[:1] * 2, *_starting_designs(run)[:1]]
    costs = (design.evaluation.cost_usd or 0 for design in contenders if design.evaluation)
    return sum(costs) * trials * COST_MARGIN


def warn_if_unaffordable(run: Run, evaluator: Evaluator, tasks: Sequence[Task]) -> bool:
    """Whether the verdict would take more than half of the money that is left."""
    cost, left = likely_cost(run, len(tasks) * evaluator.n_repeat), evaluator.money_left
    if is_short := verdict_is_due(run, tasks) and cost > left / 2:
        log.warning(
            "The verdict is likely to cost %s, and %s of the budget is left. It will cover as many "
            "held-out tasks as fit. Raise --budget_usd, or lower --test_size.",
            *(phrases.money(cost), phrases.money(left)),
        )
    return is_short


def deliver_verdict(run: Run, evaluator: Evaluator, tasks: Sequence[Task]) -> Verdict | None:
    """Give the verdict on as many tasks as the budget allows; BudgetReached if that is not all."""
    # An imported archive's starting designs have no score of ours to be chosen by.
    starts = _starting_designs(run) or [load_design(evaluator.domain.seeds[0])]
    designs = {"winner": run.best, "starting": starts[0], "control": min(starts, key=_complexity)}
    cost_each = likely_cost(run, evaluator.n_repeat)
    comparison, done = None, 0
    try:
        while done < len(tasks):
            more = _affordable(evaluator.money_left, cost_each, len(tasks) - done)
            comparison = _compare(evaluator, designs, tasks[: done + more]) or comparison
            done += more
    except BudgetReached:
        if comparison:
            _record(run, designs, comparison, unaffordable=len(tasks) - done)
        raise
    if not comparison:
        log.warning("The service refused every held-out task, so there is no verdict.")
        return None
    return _record(run, designs, comparison, unaffordable=0)


def _affordable(money: float, cost_each: float, wanted: int) -> int:
    """How many tasks to run next: all if they fit the money, or else half of what seems to fit."""
    fits = not cost_each or cost_each * wanted <= money
    return wanted if fits else max(1, int(money / cost_each / 2))


def _compare(
    evaluator: Evaluator, designs: dict[str, Design], tasks: Sequence[Task]
) -> Comparison | None:
    if not (tasks := evaluator.answerable(list(designs.values()), tasks)):
        return None
    alone = {role: evaluator.evaluate(design, tasks, "test") for role, design in designs.items()}
    copies = copies_for(alone["winner"], alone["control"])
    return Comparison(alone, resample(evaluator, designs["control"], tasks, copies), copies)


def _record(
    run: Run, designs: dict[str, Design], comparison: Comparison, unaffordable: int
) -> Verdict:
    run.archive.revise(
        {
            design.label: _held_out_keys(design, comparison.alone[role])
            for role, design in designs.items()
            if design.evaluation and scores_of(comparison.alone[role])
        }
    )
    results = comparison.alone | {"control": comparison.resampled}
    names = {role: phrases.title(design) for role, design in designs.items()}
    names["control"] += f" x {comparison.copies}"
    is_new = designs["winner"].label != designs["starting"].label
    rivals = ["starting", "control"] if is_new else ["control"]
    won = scores_of(results["winner"])
    differences = {r: paired_difference(won, scores_of(results[r])) for r in rivals if won}
    verdict = Verdict(
        winner=designs["winner"].label,
        names=names,
        evaluations=results,
        differences=differences,
        sentences=in_words(names, results, differences, run.journal.total, unaffordable),
        basis=run.basis,
        unaffordable=unaffordable,
    )
    return run.journal.add(verdict)


def _held_out_keys(design: Design, result: Evaluation) -> dict[str, object]:
    keys: dict[str, object] = {"test_evaluation": result.model_dump(mode="json")}
    is_anothers = design.imported and design.test_fitness
    return keys if is_anothers else {"test_fitness": fitness(result)} | keys


def _starting_designs(run: Run) -> list[Design]:
    return ranked([d for d in run.designs if d.evaluation and d.generation == "initial"])


def _complexity(design: Design) -> tuple[float, ...]:
    result = design.evaluation
    return (result.faults > 0, result.calls, result.tokens) if result else ()
