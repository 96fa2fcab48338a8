"""The verdict in plain words, the conclusion first."""

import math

from adas.evaluation import phrases
from adas.records.scores import Difference, Evaluation, expenses
from adas.store.journal import Spend

FEWEST_FOR_A_FINDING = 6  # see paired_difference
LARGE_LEAD = 0.15
LEAST_SAVING = 0.1  # of the rival's cost; less may be chance, as replies vary in length
FINDINGS = {"gain": "A gain over", "loss": "A loss against", "none": "No measurable gain over"}
ROLES = {
    "winner": "the winner",
    "starting": "the best starting design",
    "control": "resampling at about equal cost",
}


def in_words(
    names: dict[str, str],
    results: dict[str, Evaluation],
    differences: dict[str, Difference],
    spent: Spend,
    unaffordable: int,
) -> list[str]:
    if names["control"] == f"{names['winner']} x 1":  # the very same trials
        differences = {role: found for role, found in differences.items() if role != "control"}
    sentences = [
        f"{FINDINGS[difference.finding]} {ROLES[role]}: {phrases.points(difference)} "
        f"on {phrases.sample(results[role])}."
        for role, difference in differences.items()
    ]
    if "starting" not in differences:
        sentences.insert(0, "No measurable gain: the winner is a starting design.")
    if unaffordable:
        left = phrases.count(unaffordable, "more held-out task")
        sentences.append(f"The budget ran out before {left}. A higher --budget_usd adds them.")
    if results["winner"].n < FEWEST_FOR_A_FINDING:
        sentences.append(f"Fewer than {FEWEST_FOR_A_FINDING} held-out tasks can never show a gain.")
    elif any(d.finding == "none" and d.mean >= LARGE_LEAD for d in differences.values()):
        sentences.append("These tasks are too few to prove a lead of that size. Hold out more.")
    for role in ["winner", *differences]:
        sentences.append(
            f"{ROLES[role].capitalize()} ({names[role]}): {phrases.result(results[role])}."
        )
    tasks = payback(results["winner"], results["starting"], differences.get("starting"), spent)
    if tasks:
        sentences.append(
            f"The winner costs less for each point than {ROLES['starting']}, so the search pays "
            f"for itself after about {tasks:,} tasks."
        )
    return sentences


def payback(
    winner: Evaluation, rival: Evaluation, difference: Difference | None, spent: Spend
) -> int | None:
    """After how many tasks the winner's savings cover the search. Unproven gains don't count."""
    if not difference or not winner.score:
        return None
    proven = difference.finding != "none" or difference.mean < 0
    # A rival that scores 0 is treated as solving one task, to avoid dividing by zero.
    runs_to_match = winner.score / (rival.score or 1 / rival.n) if proven else 1
    (ours, theirs), in_dollars = expenses([winner, rival])
    saving = theirs * runs_to_match - ours
    outlay = spent.cost_usd if in_dollars else spent.input_tokens + spent.output_tokens
    is_real = saving > LEAST_SAVING * theirs * runs_to_match
    return math.ceil(outlay / saving) if outlay and is_real else None
