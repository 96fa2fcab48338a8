"""The closing comparison on held-out tasks, which never reach the meta agent or pick a winner."""

import math
from collections.abc import Sequence

from adas.evaluation import phrases
from adas.evaluation.control import resample
from adas.evaluation.evaluator import Evaluator, fitness, scores_of
from adas.evaluation.statistics import paired_difference
from adas.records.designs import Design
from adas.records.scores import Difference, Evaluation, Verdict
from adas.records.tasks import Task
from adas.store.journal import Spend
from adas.store.ranking import ranked
from adas.store.run import Run
from adas.store.seeds import load_design

MOST_COPIES = 50
FEWEST_FOR_A_FINDING = 6  # see paired_difference
COST_MARGIN = 1.25
FINDINGS = {"gain": "A gain over", "loss": "A loss against", "none": "No measurable gain over"}


def verdict_is_due(run: Run, tasks: Sequence[Task]) -> bool:
    evaluation = None if run.only_imported else run.best.evaluation
    if not tasks or not evaluation or evaluation.score is None:
        return False
    return not run.verdict or len(run.verdict.evaluations["winner"].task_scores) != len(tasks)


def likely_cost(run: Run, trials: int) -> float:
    """The winner, a control that spends as much, and the best starting design."""
    contenders = [*ranked(run.designs)[:1] * 2, *_starting_designs(run)[:1]]
    costs = (design.evaluation.cost_usd or 0 for design in contenders if design.evaluation)
    return sum(costs) * trials * COST_MARGIN


def deliver_verdict(run: Run, evaluator: Evaluator, tasks: Sequence[Task]) -> Verdict:
    # An imported archive's starting designs have no score of ours to be chosen by.
    starts = _starting_designs(run) or [load_design(evaluator.harness.domain.seeds[0])]
    designs = {"winner": run.best, "starting": starts[0], "control": min(starts, key=_complexity)}
    results = {role: evaluator.evaluate(design, tasks, "test") for role, design in designs.items()}
    for role, design in designs.items():
        if design.evaluation and scores_of(results[role]):
            additions = {"test_evaluation": results[role].model_dump(mode="json")}
            run.archive.annotate(design, test_fitness=fitness(results[role]), **additions)

    ratio = results["winner"].expense / (results["control"].expense or math.inf)
    copies = min(max(round(ratio), 1), MOST_COPIES)
    results["control"] = resample(evaluator, designs["control"], tasks, copies)
    names = {role: phrases.title(design) for role, design in designs.items()}
    names["control"] += f" x {copies}"
    rivals = ["control"] if designs["winner"].label == starts[0].label else ["starting", "control"]
    won = scores_of(results["winner"])
    differences = {r: paired_difference(won, scores_of(results[r])) for r in rivals if won}
    sentences = _in_words(names, results, differences, run.journal.total)
    return run.journal.add(
        Verdict(
            winner=designs["winner"].label,
            names=names,
            evaluations=results,
            differences=differences,
            sentences=sentences,
        )
    )


def _starting_designs(run: Run) -> list[Design]:
    return ranked([d for d in run.designs if d.evaluation and d.generation == "initial"])


def _complexity(design: Design) -> tuple[float, ...]:
    result = design.evaluation
    return (result.faults > 0, result.calls, result.expense) if result else ()


def _in_words(
    names: dict[str, str],
    results: dict[str, Evaluation],
    differences: dict[str, Difference],
    spent: Spend,
) -> list[str]:
    roles = {
        "winner": "the winner",
        "starting": "the best starting design",
        "control": "resampling at about equal cost",
    }
    sentences = [
        f"{FINDINGS[difference.finding]} {roles[role]}: {difference.mean * 100:+.1f} points "
        f"(interval {difference.low * 100:+.1f} to {difference.high * 100:+.1f}) "
        f"on {phrases.sample(results[role])}."
        for role, difference in differences.items()
    ]
    if "starting" not in differences:
        sentences.insert(0, "No measurable gain: the winner is a starting design.")
    if results["winner"].n < FEWEST_FOR_A_FINDING:
        sentences.append(f"Fewer than {FEWEST_FOR_A_FINDING} held-out tasks can never show a gain.")
    for role in ["winner", *differences]:
        sentences.append(
            f"{roles[role].capitalize()} ({names[role]}): {phrases.result(results[role])}."
        )
    tasks = payback(results["winner"], results["starting"], differences.get("starting"), spent)
    when = f"pays for itself after about {tasks:,} tasks" if tasks else "never pays for itself"
    return [
        *sentences,
        f"By cost for each point scored against {roles['starting']}, the search {when}.",
    ]


def payback(
    winner: Evaluation, rival: Evaluation, difference: Difference | None, spent: Spend
) -> int | None:
    """After how many tasks the winner's savings cover the search. Unproven gains don't count."""
    if not difference or not winner.score:
        return None
    proven = difference.finding != "none" or difference.mean < 0
    # A rival that scores nothing would take endless runs; one task's worth stands in for its score.
    runs_to_match = winner.score / (rival.score or 1 / rival.n) if proven else 1
    saving = rival.expense * runs_to_match - winner.expense
    outlay = spent.known_usd if winner.cost_usd else spent.input_tokens + spent.output_tokens
    return math.ceil(outlay / saving) if saving > 0 else None
