import random
from collections import Counter

from adas.records.designs import Design, Imported
from adas.records.scores import Evaluation, Rubric
from adas.search.parents import Plan, choose_plan

ONE_CALL = "def forward(self, task):\n    return LLMAgentBase(['answer'], 'A')([task], 'Go.')[0]"


def design(label, scores, parents=(), **fields):
    known = [score for score in scores if score is not None]
    basics = {"domain": "qa", "split": "valid", "agent_model": "m", "low": 0, "high": 1}
    evaluation = Evaluation(
        score=sum(known) / len(known) if known else None,
        n=len(scores),
        task_scores={f"t{n}": score for n, score in enumerate(scores)},
        **basics | {"cost_usd": 1, "tokens": 1, "calls": 3} | fields,
    )
    return Design(label=label, code=ONE_CALL, parents=list(parents), evaluation=evaluation)


def judged(label, **marks):
    total = sum(marks.values())
    rubric = Rubric(total=total, totals=[total], marks=marks, spread={}, reasons={}, model="m")
    return design(label, [None], rubric=rubric)


def plans(designs, count=400):
    return [choose_plan(designs, random.Random(seed)) for seed in range(count)]


def parents(designs, count=400):
    return Counter(parent.label for plan in plans(designs, count) for parent in plan.parents)


def changes(designs):
    return {plan.change for plan in plans(designs)}


def test_a_specialist_is_a_parent_and_a_design_that_is_never_best_is_not():
    designs = [
        design("top", [1, 1, 0]),
        design("niche", [0, 0, 0.5]),
        design("fair", [0.9, 0.9, 0]),
    ]
    drawn = parents(designs)
    assert drawn["top"] > drawn["niche"] > drawn["fair"] == 0


def test_a_task_that_all_pass_or_all_fail_makes_nobody_best():
    assert set(parents([design("good", [1, 0, 1]), design("poor", [1, 0, 0])])) == {"good"}


def test_few_children_are_favoured():
    children = [design(f"child{n}", [0, 0], parents=["busy"]) for n in range(5)]
    drawn = parents([design("busy", [1, 0]), design("idle", [0, 1]), *children])
    assert drawn["idle"] > 2 * drawn["busy"] > 0


def test_partial_and_leaking_designs_are_no_parents():
    untrusted = [design("partial", [1], partial=True), design("leak", [1, 1], leaks_answers=True)]
    assert set(parents([*untrusted, design("honest", [0, 0.5])])) == {"honest"}
    assert set(plans(untrusted)) == {Plan("anew", ())}


def test_in_a_mass_tie_the_cheapest_lead():
    drawn = parents([design(str(n), [1, 1], cost_usd=200 - n) for n in range(200)], 100)
    assert drawn.most_common(1)[0][0] == "199"
    assert 1 < len(drawn) <= 8


def test_the_rubric_stands_in_for_tests():
    designs = [judged("best", a=9, b=5), judged("niche", a=1, b=8), judged("fair", a=8, b=5)]
    assert set(parents([*designs, design("crashed", [None], faults=1)])) == {"best", "niche"}
    assert "repair" in changes(designs)


def test_every_change_is_asked_for_with_its_number_of_distinct_parents():
    drawn = plans([design("a", [1, 0]), design("b", [0, 1])])
    sizes = {(plan.change, len({parent.label for parent in plan.parents})) for plan in drawn}
    assert sizes == {("repair", 1), ("cross", 2), ("simplify", 1), ("recast", 1), ("anew", 0)}


def test_a_flawless_lone_call_can_only_be_recast():
    assert changes([design("a", [1, 1], calls=1)]) == {"recast", "anew"}


def test_imported_scores_count_only_until_there_are_ours():
    designs = [
        Design(label=str(n), code=ONE_CALL, imported=Imported(score=n / 80, is_marks=True))
        for n in range(30)
    ]
    assert parents(designs).most_common(1)[0][0] == "29"
    assert "0" not in parents(designs)
    assert changes(designs) == {"cross", "recast", "anew"}
    assert set(parents([*designs, design("ours", [0])])) == {"ours"}


def test_no_scores_and_no_designs():
    assert set(parents([Design(label=label, code="(") for label in "ab"])) == {"a", "b"}
    assert choose_plan([], random.Random(0)) == Plan("anew", ())


def test_a_seed_decides_the_plan():
    designs = [design(str(n), [n >> bit & 1 for bit in range(5)]) for n in range(30)]
    assert plans(designs, 20) == plans(designs, 20)
