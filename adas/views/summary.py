"""What a search says when it ends."""

import shlex

from adas.evaluation import phrases
from adas.evaluation.statistics import rank_agreement
from adas.store.ranking import cheapest, ranked, tied_with_best
from adas.store.run import Run
from adas.views.trials import builds_projects

FEWEST_TO_COMPARE = 4


def summary(run: Run) -> list[str]:
    if not (order := ranked(run.designs)):
        return _spend(run)
    best = order[0]
    archive = f"--archive {shlex.quote(str(run.path))}"
    out = " --out app/" * builds_projects(run)
    rivals = sorted(order[1:], key=lambda design: design.generation != "initial")
    return [
        f"Best: {phrases.title(best)}: {phrases.standing(best)}.",
        *(phrases.figures(best.evaluation) if best.evaluation else []),
        *verdict_sentences(run),
        *cautions(run),
        *judge_agreement(run),
        "",
        *_spend(run),
        "",
        f"Report: {run.report_path}",
        "Next:",
        f"  adas show {archive}",
        *(f"  adas diff {shlex.quote(rival.label)} best {archive}" for rival in rivals[:1]),
        f'  adas run best --task "..."{out} {archive}',
    ]


def verdict_sentences(run: Run) -> list[str]:
    if verdict := run.verdict:
        return verdict.sentences
    if run.has_outdated_verdict:
        return [
            "The held-out verdict is out of date: the run has changed. Resume it for a new one."
        ]
    return ["No held-out test backs this score."]


def cautions(run: Run) -> list[str]:
    """What the ranking can't show, and the design to take if cost matters."""
    if run.only_imported:
        return []
    best, cheap, tied = run.best, cheapest(run.designs), tied_with_best(run.designs)
    notes = []
    scores = {d.evaluation.score for d in run.designs if d.evaluation and not d.evaluation.partial}
    if scores == {1}:
        notes.append(
            "The tasks are too easy: every design scores 100%. Use harder ones (`adas tasks` makes "
            "some from a repository), or a cheaper --agent_model."
        )
    elif scores == {0}:
        notes.append("The tasks are too hard: no design scores. Try a stronger --agent_model.")
    if len(tied) > 1:
        rubrics = [d.evaluation.rubric for d in tied if d.evaluation and d.evaluation.rubric]
        own = best.evaluation and best.evaluation.rubric
        is_judged = own and any(rubric.total < own.total for rubric in rubrics)
        favourite = f" Of those that tie, {phrases.title(best)} is the judge's favourite."
        notes.append(
            f"The tests can't tell the {len(tied)} leaders apart.{favourite if is_judged else ''}"
        )
    if cheap and (len(tied) > 1 or cheap.label != best.label):
        about = ", the best itself" if cheap is best else f": {phrases.standing(cheap)}"
        notes.append(
            "The cheapest that is not measurably worse (`cheapest`): "
            f"{phrases.title(cheap)}{about}."
        )
    if left_out := run.left_out:
        notes.append(f"Left out, as the model service refused them: {', '.join(left_out)}.")
    return notes


def judge_agreement(run: Run) -> list[str]:
    results = [design.evaluation for design in run.designs if design.evaluation]
    pairs = [(r.score, r.rubric.total) for r in results if r.rubric and r.score is not None]
    if not pairs:
        return []
    tau = rank_agreement([score for score, _ in pairs], [total for _, total in pairs])
    if tau is None or len(pairs) < FEWEST_TO_COMPARE:
        return ["Too few designs differ to tell whether the judge agrees with the tests."]
    degree = "agrees well" if tau >= 0.6 else "agrees in part" if tau >= 0.3 else "does not agree"
    return [
        f"The judge {degree} with the tests (Kendall's tau {tau:.2f} over {len(pairs)} designs)."
    ]


def _spend(run: Run) -> list[str]:
    rows = {**run.journal.spend, "total": run.journal.total}
    return [
        f"{role:<6}{spend.calls:>7,} calls{spend.input_tokens:>12,} tokens in"
        f"{spend.output_tokens:>11,} out   cost {phrases.money(spend.cost_usd)}"
        for role, spend in rows.items()
        if spend.calls
    ]
