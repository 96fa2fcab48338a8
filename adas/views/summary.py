"""What a search says when it ends."""

import shlex

from adas.evaluation import phrases
from adas.evaluation.statistics import rank_agreement
from adas.store.ranking import ranked
from adas.store.run import Run

FEWEST_TO_COMPARE = 4


def summary(run: Run) -> list[str]:
    if not (order := ranked(run.designs)):
        return _spend(run)
    best = order[0]
    verdict = run.verdict.sentences if run.verdict else ["No held-out test backs this score."]
    archive = f"--archive {shlex.quote(str(run.path))}"
    out = " --out app/" if not best.evaluation or best.evaluation.rubric else ""
    first = next((design for design in run.designs if design.label != best.label), best)
    return [
        f"Best: {phrases.title(best)}: {phrases.standing(best)}.",
        *verdict,
        *judge_agreement(run),
        "",
        *_spend(run),
        "",
        f"Report: {run.report_path}",
        "Next:",
        f"  adas show {archive}",
        f"  adas diff {shlex.quote(first.label)} best {archive}",
        f'  adas run best --task "..."{out} {archive}',
    ]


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
