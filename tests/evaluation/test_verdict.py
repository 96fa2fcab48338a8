"""The statistics of whole searches, against a server whose accuracy we set."""

import json
import re

import pytest

from adas.evaluation.conclusion import in_words, payback
from adas.evaluation.verdict import _affordable
from adas.records.scores import Difference, Evaluation
from adas.store.journal import Spend
from simulation.worlds import Players
from tests.designs import DOUBLER, SQUARER, doubles, forward, quick_search, sums

SIZES = ("--valid_size", 20, "--test_size", 20)
QA = ("--domain", "qa", "--metric", "numeric")
TWO_CALLS = forward("""
    agent = LLMAgentBase(["answer"], "Checker")
    return agent([taskInfo, agent([taskInfo], "Estimate it roughly.")], "Carry the digits.")[0]
""")


def adding(is_right):
    def agent(request):
        return {
            "answer": int(re.search(r"What is (\d+)", request.last)[1]) + 1000 * is_right(request)
        }

    return agent


@pytest.mark.slow
def test_ten_equal_designs_claim_no_gain(adas, server):
    server.agent = adding(lambda request: request.random().random() < 0.5)
    result = quick_search(adas, *QA, *SIZES, tasks=sums(40), generations=9)
    assert "No measurable gain" in result.stdout
    assert "A gain" not in result.stdout
    assert re.search(r"Best: .*% \(\d+% to \d+%\) on 20 validation tasks", result.stdout)
    assert re.search(r"The winner .*% \(\d+% to \d+%\) on 20 held-out tasks", result.stdout)


def test_a_real_gain_is_claimed_against_both_rivals(adas, server):
    server.meta = lambda request: {"code": TWO_CALLS}
    server.agent = adding(lambda request: "Carry the digits" in request.last)
    result = quick_search(adas, *QA, "--valid_size", 5, tasks=sums(25))
    assert result.stdout.count("A gain over") == 2
    assert "(cot x 2)" in result.stdout
    assert "pays for itself after" in result.stdout
    assert [entry["test_evaluation"]["score"] for entry in adas.archive] == [0, 1]
    assert adas.archive[1]["test_fitness"].startswith("95% Bootstrap Confidence Interval")


@pytest.mark.slow
def test_a_gain_that_a_majority_vote_matches_is_not_one(adas, server):
    players = Players(None, seed=0)
    many_calls = TWO_CALLS.replace('agent([taskInfo], "E', '[agent([taskInfo], "E').replace(
        'roughly.")', 'roughly.") for _ in range(12)]'
    )
    server.meta = lambda request: {"code": many_calls}

    def agent(request):
        rng = players.random(request.text)
        right = "Carry the digits" in request.last or rng.random() < 0.5
        return adding(lambda _: right)(request) if right else {"answer": rng.random()}

    server.agent = agent
    result = quick_search(adas, *QA, "--valid_size", 12, tasks=sums(42))
    assert "A gain over the best starting design" in result.stdout
    assert "No measurable gain over resampling" in result.stdout


def test_a_winner_is_not_compared_with_itself(adas, server):
    server.agent = adding(lambda _: True)
    result = quick_search(adas, *QA, "--n_generation", 0, "--seeds", "cot", tasks=sums(24))
    assert "No measurable gain: the winner is a starting design." in result.stdout
    assert "resampling" not in result.stdout.lower()


def test_for_projects_one_more_call_picks(adas, server):
    def agent(request):
        if "choice" in request.fields:
            return {"choice": 2}
        # A task's first sample is wrong, and its later ones are right.
        is_again = sum(other.text == request.text for other in server.of("agent")) > 1
        return {"answer": DOUBLER if is_again or "step by step" not in request.last else SQUARER}

    server.meta, server.agent = lambda request: {"code": TWO_CALLS}, agent
    result = quick_search(adas, "--valid_size", 2, tasks=doubles(3))
    assert re.search(r"\(cot x \d\): 100%", result.stdout)
    assert sum("choice" in request.fields for request in server.requests) == 1


@pytest.mark.parametrize(("right", "warning"), [(True, "100%"), (False, "0%")])
def test_tasks_that_tell_nothing_apart_get_a_warning(adas, server, right, warning):
    server.agent = adding(lambda request: right)
    result = quick_search(adas, *QA, "--seeds", "cot,step_back", tasks=sums(3), generations=0)
    assert f"scores {warning}, so these tasks can't tell designs apart" in result.stderr


def test_held_out_tasks_reach_only_the_verdict_and_their_answers_nothing(adas, server):
    tasks = [task | {"targets": f"CANARY-7731-{n}"} for n, task in enumerate(sums(8))]
    for generations in (2, 7):  # the second search has the first one's verdict in its journal
        quick_search(
            adas, "--domain", "qa", "--valid_size", 4, tasks=tasks, generations=generations
        )
    lines = map(json.loads, next(adas.folder.glob("results/*.jsonl")).read_bytes().splitlines())
    held_out = next(line["test"] for line in lines if line["kind"] == "Tasks")
    for task in held_out:
        assert {r.role for r in server.requests if task["inputs"] in r.text} == {"agent"}
    assert not any("CANARY" in request.text for request in server.requests)


def test_a_hopeless_design_is_stopped_and_marked(adas, server):
    server.agent = adding(lambda request: "step by step" in request.last)
    result = quick_search(adas, *QA, "--valid_size", 64, "--test_size", 0, tasks=sums(64))
    seed, loser = (entry["evaluation"] for entry in adas.archive)
    assert (seed["partial"], seed["n"], loser["partial"]) == (False, 64, True)
    assert loser["n"] <= 16
    (row,) = (line for line in adas("show").stdout.splitlines() if "partial" in line)
    assert f"0% of {loser['n']} validation task" in row
    assert "No held-out test" in result.stdout


def test_a_design_that_holds_the_answers_is_flagged_and_never_best(adas, server):
    tasks = sums(6)
    table = {task["inputs"]: task["targets"] for task in tasks}
    server.meta = lambda request: {"code": forward(f"return {table}[taskInfo.content]")}
    result = quick_search(adas, *QA, "--test_size", 0, tasks=tasks)
    assert adas.archive[1]["evaluation"]["score"] == 1
    assert "has validation answers in its code" in result.stderr
    assert "Best: cot" in result.stdout


@pytest.mark.parametrize(
    ("score", "cost", "finding", "tasks"),
    [
        (0.5, 0.996, "none", None),
        (1, 1.5, "gain", 20),
        (1, 2.5, "gain", None),
        (1, 1.5, "none", None),
        (0.5, 0.5, "none", 20),
    ],
)
def test_payback(score, cost, finding, tasks):
    def result(score, cost):
        return Evaluation.model_construct(score=score, cost_usd=cost, n=10)

    difference = Difference(mean=score - 0.5, low=0, high=0, finding=finding)
    assert payback(result(score, cost), result(0.5, 1), difference, Spend(known_usd=10)) == tasks


def test_free_trials_are_affordable_even_past_the_cap():
    assert _affordable(money=-0.1, cost_each=0, wanted=12) == 12


@pytest.mark.parametrize(("lead", "is_told"), [(0.7, True), (0.02, False)])
def test_a_large_lead_that_is_not_proved_is_put_down_to_few_tasks(lead, is_told):
    result = Evaluation.model_construct(
        score=0.9, low=0.5, high=1, n=7, trials=7, split="test", cost_usd=1, calls=1, tokens=1
    )
    roles = ("winner", "starting", "control")
    difference = Difference(mean=lead, low=-0.3, high=1, finding="none")
    said = in_words(
        {role: role for role in roles},
        dict.fromkeys(roles, result),
        {"starting": difference},
        Spend(),
        0,
    )
    assert any("too few" in sentence for sentence in said) == is_told
