import random
from collections import Counter

from adas.records.designs import Design, Effect, Imported, Progress
from adas.records.scores import Evaluation, Rubric
from adas.search.change import Situation
from adas.search.changes import anew, cross, prune, repair, rewire, rewrite, simplify
from adas.search.evidence import Evidence
from adas.search.history import History
from adas.search.odds import learned_odds
from adas.search.parents import leader_and_rival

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


def child(number, parent, scores, outcome="kept", change="repair", gain=0, **fields):
    effect = Effect(outcome=outcome, reason="", beside=parent, gain=gain)
    marks = {"generation": number, "change": change, "effect": effect}
    return design(str(number), scores, [parent], **fields).model_copy(update=marks)


def draws(designs, count=300):
    history = History(designs, {}, 100)
    return [[d.label for d in leader_and_rival(history, random.Random(n))] for n in range(count)]


def parents(designs):
    return Counter(label for labels in draws(designs) for label in labels[:1])


def changes(designs, failures=()):
    situation = Situation(History(designs, {}, 0), designs, Evidence(failures), True)
    kinds = [module.CHANGE for module in (anew, cross, prune, repair, rewire, rewrite, simplify)]
    return {c.name: len(found) for c in kinds if (found := c.parents(situation)) is not None}


def test_a_close_specialist_is_a_parent_and_a_design_that_is_never_best_is_not():
    designs = [
        design("top", [1, 1, 0]),
        design("niche", [0, 0.5, 1]),
        design("fair", [0.9, 0.9, 0]),
    ]
    drawn = parents(designs)
    assert drawn["top"] > drawn["niche"] > drawn["fair"] == 0


def test_a_specialist_far_behind_is_not():
    designs = [design("top", [1] * 30 + [0] * 10), design("niche", [0] * 30 + [1] * 10)]
    assert set(parents(designs)) == {"top"}


def test_rivals_with_few_children_are_favoured():
    rivals = [design("busy", [0, 0, 1, 0]), design("idle", [0, 0, 0, 1])]
    children = [child(n, "busy", [0], "dropped", partial=True) for n in range(1, 6)]
    designs = [design("top", [1, 1, 0, 0]), *rivals, *children]
    drawn = Counter(label for labels in draws(designs) for label in labels)
    assert drawn["idle"] > 2 * drawn["busy"] > 0


def test_dropped_and_leaking_designs_are_no_parents():
    dropped = child(1, "honest", [1], "dropped", partial=True)
    leak = design("leak", [1, 1], leaks_answers=True)
    assert set(parents([design("honest", [0, 0.5]), leak, dropped])) == {"honest"}


def test_a_proven_fix_leads_before_it_is_validated():
    designs = [design("start", [1, 0] * 15), child(1, "start", [1], gain=0.05, partial=True)]
    assert set(parents(designs)) == {"1"}
    assert History(designs, {}, 0).leader.label == "start"


def test_in_a_mass_tie_the_cheapest_leads():
    assert set(parents([design(str(n), [1, 1], cost_usd=200 - n) for n in range(200)])) == {"199"}


def test_the_rubric_stands_in_for_tests():
    designs = [judged("best", a=9, b=5), judged("niche", a=5, b=8), judged("fair", a=8, b=5)]
    assert set(parents([*designs, design("crashed", [None], faults=1)])) == {"best", "niche"}


def test_each_change_applies_where_it_can_with_its_number_of_parents():
    always = {"anew": 0, "rewire": 1, "rewrite": 1}
    assert changes([]) == {"anew": 0}
    assert changes([design("a", [1, 1], calls=1)]) == always
    two = [design("a", [1, 0]), design("b", [0, 1])]
    assert changes(two, ["a failure"]) == always | {"repair": 1, "cross": 2, "simplify": 1}


def test_changes_that_pay_are_asked_for_more_and_none_is_given_up():
    def ratio(*generations):
        progress = {d.number: Progress(calls={d.change: 30}) for d in generations}
        history = History([design("start", [1, 0, 0, 0] * 6), *generations], progress, 100)
        rewording, repairing = learned_odds(history, [rewrite.CHANGE, repair.CHANGE])
        return rewording / repairing

    idle = [child(n, "start", [0], "dropped", partial=True) for n in range(1, 9)]
    paying = child(9, "start", [1], change="rewrite", gain=0.2, partial=True)
    assert ratio() < ratio(paying) < ratio(*idle, paying) <= 10 * ratio() + 1e-9


def test_imported_scores_count_only_until_there_are_ours():
    designs = [
        Design(label=str(n), code=ONE_CALL, imported=Imported(score=n / 80, is_marks=True))
        for n in range(30)
    ]
    assert set(parents(designs)) == {"29"}
    assert set(parents([*designs, design("ours", [0])])) == {"ours"}


def test_no_scores_and_no_designs():
    assert set(parents([Design(label=label, code="(") for label in "ab"])) == {"a"}
    assert draws([], 1) == [[]]
