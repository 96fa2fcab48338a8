"""Trials go where an edit should show, and full validation to designs that could win."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

import adas
from adas.errors import BudgetReached
from adas.records.designs import Attempt, Progress, generation_scope
from adas.search.spending.luck import likelihood_ratio
from adas.store.run import Run
from adas.views.trace import show_meta
from simulation import proposer, tickets, worlds
from simulation.tickets import QUEUES, START, rule
from tests.designs import DOUBLER, SQUARER, asking, doubles
from tests.search.scripts import ALL_RULES, INSTRUCTION, adding, calls_with, failures, learning

FILLER = " ".join(f"padding{n}" for n in range(60))


def questions(request):
    return [re.search(rf"Ticket {n}: .*", request.last)[0] for n, _ in failures(request)]


def test_filler_is_dropped_after_a_few_trials_and_its_score_stays_marked(search, server):
    server.meta = lambda request: adding(FILLER)
    run = search(changes=["repair"])
    shown = {number for number, _ in failures(server.of("meta")[0])}
    tried = [re.search(r"Ticket (\d+)", r.text)[1] for r in server.of("agent") if FILLER in r.text]
    assert sorted(tried) == sorted(shown)
    assert run.designs[1].effect.outcome == "dropped"
    assert run.designs[1].evaluation.partial
    assert run.best.label == "router"


def test_a_fix_is_built_on_at_once_and_validated_later(search, server):
    server.meta = learning
    run = search(changes=["repair"], n_generation=3, train_size=32, valid_size=64)
    assert [design.parents for design in run.designs[1:]] == [["router"], ["1"], ["2"]]
    assert [design.evaluation.partial for design in run.designs[1:]] == [True, True, False]
    assert run.best.label == "3"
    assert run.designs[1].effect.fixed


def test_fixes_made_side_by_side_end_up_in_one_design(search, server):
    server.meta = learning
    run = search(changes=["repair"], n_generation=4, parallel=4)
    learned = {failures(request)[0][1] for request in server.of("meta")}
    assert len(learned) > 1
    assert all(rule(topic) in run.best.code for topic in learned)


def test_a_rule_may_prove_itself_on_a_training_task_that_was_never_tried(search, server):
    """No validation task is about a refund, and the rule for refunds is all that is proposed."""
    rows = tickets.tickets(80)
    refunds = [row | {"set": "train"} for row in rows if row["targets"] == "billing"]
    others = [row | {"set": "valid"} for row in rows if row["targets"] != "billing"][:24]
    Path("tasks.jsonl").write_text("\n".join(map(json.dumps, refunds + others)))
    settings = tickets.script(server, Path()) | {"n_generation": 1, "only": "prompts"}
    server.meta = learning
    run = adas.run_search(data_filename="tasks.jsonl", split_column="set", **settings)
    assert run.designs[1].effect.outcome == "kept"


def test_an_edit_that_fixes_only_what_it_was_shown_is_dropped(search, server):
    def agent(request):
        number, topic = re.search(
            r"Ticket (\d+): I am writing about my (\w+)", request.text
        ).groups()
        return {"answer": QUEUES[topic] if f"Recall case {number}." in request.text else "general"}

    server.agent = agent
    server.meta = lambda r: adding(" ".join(f"Recall case {n}." for n, _ in failures(r)))
    run = search(changes=["repair"], n_generation=4)
    assert all("Fixed only the failures" in design.effect.reason for design in run.designs[1:])
    assert run.best.label == "router"


@pytest.mark.parametrize("hard", [list(QUEUES), list(QUEUES)[1:2]], ids=["many", "few others"])
def test_luck_elsewhere_does_not_save_an_edit_that_quotes_its_failures(search, server, hard):
    times = Counter()

    def agent(request):
        """On a hard topic it is right every other time, or if the ticket is in its prompt."""
        number, topic = re.search(r"Ticket (\d+): .* about my (\w+)", request.last).groups()
        times[number] += 1
        is_quoted = request.last.count(f"Ticket {number}:") > 1
        is_right = topic not in hard or is_quoted or times[number] % 2 == 0
        return {"answer": QUEUES[topic] if is_right else "no idea"}

    server.agent, server.meta = agent, lambda request: adding(" ".join(questions(request)))
    designs = search(changes=["repair", "combine"], n_generation=5).designs[1:]
    assert {(design.change, design.effect.reason) for design in designs} == {
        ("repair", "Fixed only the failures that it quotes, and no others.")
    }


def test_a_rule_that_comes_with_an_example_is_kept(search, server):
    def meta(request):
        return adding(f"{rule(failures(request)[0][1])} An example: {questions(request)[0]}")

    def agent(request):
        topic = re.search(r"writing about my (\w+)", request.last)[1]
        return {"answer": QUEUES[topic] if rule(topic) in request.text else "general"}

    server.agent, server.meta = agent, meta
    run = search(changes=["repair"], train_size=32, valid_size=64)
    assert run.journal.get(Progress, generation_scope(1)).quotes
    assert run.designs[1].effect.outcome == "kept"


def test_a_combination_gets_no_credit_for_the_leaders_own_edits(search, server):
    def meta(request):
        number = len(server.of("meta"))
        return adding(
            ALL_RULES.partition(" Send any lawyer")[0] if number == 3 else f"Hm {number}."
        )

    server.meta = meta
    run = search(changes=["repair", "combine"], n_generation=5)
    assert (run.designs[5].change, run.designs[5].effect.outcome) == ("combine", "dropped")
    assert run.best.label == "3"


def test_a_combination_that_is_written_again_leaves_no_stale_name(search, server):
    server.meta = lambda request: adding(f"Read it {request.random().randrange(10**6)} times.")
    run = search(changes=["repair", "combine"], n_generation=6, parallel=2)
    assert run.designs[6].name == "5 edits together"  # it was planned with four
    assert [each.name for each in run.journal.all(Attempt, "generation/6")] == ["combine"]


def test_combinations_that_keep_failing_become_rare(search, server):
    server.meta = lambda request: adding(f"Read it {len(server.of('meta'))} times.")
    run = search(changes=["repair", "combine"], n_generation=20)
    assert [design.number for design in run.designs if design.change == "combine"] == [4, 6, 11]


def test_a_fix_that_breaks_more_than_it_mends_is_dropped(search, server):
    known = " ".join(map(rule, list(QUEUES)[:5]))
    Path("router.py").write_text(START.replace(INSTRUCTION, f"{INSTRUCTION} {known}"))
    server.meta = lambda request: {"code": START.replace(INSTRUCTION, learning(request)["thought"])}
    effect = search(changes=["repair"]).designs[1].effect
    assert effect.outcome == "dropped"
    assert len(effect.broke) > len(effect.fixed) > 0


def test_edits_that_only_help_together_are_combined(search, server, capsys):
    def agent(request):
        topic = re.search(r"writing about my (\w+)", request.text)[1]
        return {"answer": QUEUES[topic] if request.text.count("Apply tip") > 3 else "general"}

    server.agent = agent
    server.meta = lambda request: adding(f"Apply tip {len(server.of('meta'))}.")
    run = search(changes=["repair", "combine"], n_generation=7)
    assert (run.best.change, run.best.evaluation.score) == ("combine", 1)
    show_meta(run, run.best)
    assert "The search wrote this design itself" in capsys.readouterr().out


def test_the_more_luck_there_is_the_less_a_success_proves():
    assert likelihood_ratio([True], [False], 0.02) > 10 * likelihood_ratio([True], [False], 0.35)
    assert likelihood_ratio([True] * 6, [False] * 3, 0.35) > 30
    assert likelihood_ratio([True, False, False], [False, True], 0.35) < 1


def test_luck_is_measured_early_so_a_steady_agent_is_spared_repeats(search, server):
    server.meta = lambda request: adding(f"Read it {len(server.of('meta'))} times.")
    search(changes=["repair"], n_generation=3)
    server.meta, sent = lambda request: adding(ALL_RULES), len(server.requests)
    search(n_generation=4)
    first = failures(server.of("meta")[-1])[0][0]
    tried = [
        r for r in server.requests[sent:] if r.role == "agent" and f"Ticket {first}:" in r.text
    ]
    assert sum(ALL_RULES in request.text for request in tried) == 1


def test_lucky_successes_do_not_pass_for_fixes(search, server):
    players = worlds.Players(worlds.HiddenRules(), seed=0)
    server.agent = lambda request: {"answer": players.answer(request.text)}
    server.meta = lambda request: adding(f"Read it {len(server.of('meta'))} times.")
    run = search([item.task for item in worlds.items(0, 48)], changes=["repair"], n_generation=10)
    assert sum(design.effect.outcome == "kept" for design in run.designs[1:]) <= 1


def test_on_few_coding_tasks_single_cases_are_the_evidence(search, server):
    server.agent = lambda request: {"answer": DOUBLER if "Mind the" in request.last else SQUARER}
    server.meta = lambda r: adding(
        "Mind the second case." if "Result: Fixed none" in r.last else "Hm."
    )
    coding = {"domain": "coding", "metric": None, "train_size": 1, "valid_size": 2}
    run = search(doubles(3), changes=["repair"], n_generation=2, judge_samples=1, **coding)
    assert [design.effect.outcome for design in run.designs[1:]] == ["dropped", "kept"]
    assert calls_with(server, "Hm.") <= 3
    assert sorted(name.partition(": ")[2] for name in run.best.effect.fixed) == ["case 2"] * 3
    assert (run.best.evaluation.score, run.best.evaluation.partial) == (1, False)


def test_finalists_are_tried_again_so_the_luckiest_does_not_win(search, server):
    Path("lucky.py").write_text(asking("Guess."))
    Path("steady.py").write_text(asking(" ".join(map(rule, list(QUEUES)[1:]))))

    def agent(request):
        is_first_try = sum(other.text == request.text for other in server.requests) == 1
        topic = re.search(r"writing about my (\w+)", request.text)[1]
        is_lucky = "Guess." in request.text and is_first_try
        return {"answer": QUEUES[topic]} if is_lucky else tickets.agent(request)

    server.agent, server.meta = agent, lambda request: {"code": asking("Shrug.")}
    settings = {"seeds": ["lucky.py", "steady.py"], "valid_size": 16, "train_size": 0}
    assert search(n_generation=0, **settings).best.label == "lucky"
    run = search(changes=["anew"], **settings)
    assert run.best.label == "steady"
    assert [design.evaluation.trials for design in run.designs[:2]] == [32, 32]


def test_money_is_kept_for_the_finalists(search, server):
    server.meta = learning
    terms = {"prices": {"m": (100, 0)}, "budget_usd": 2.2, "archive": "run.json"}
    with pytest.raises(BudgetReached):
        search(changes=["repair"], n_generation=100, train_size=40, valid_size=40, **terms)
    run = Run(Path("run.json"))
    last_kept = [design for design in run.designs[1:] if design.effect.outcome == "kept"][-1]
    assert last_kept.full_evaluation
    assert run.best.label == last_kept.label
    assert run.journal.total.cost_usd <= 2.2


def test_a_classifier_that_lists_its_labels_wins(search, server):
    labels = ["lost_or_stolen_card", "card_payment_fee_charged", "top_up_by_bank_transfer_charge"]
    tasks = [{"inputs": f"Question {n}.", "targets": labels[n % 3]} for n in range(6)]

    def agent(request):
        right = labels[int(re.search(r"Question (\d+)", request.text)[1]) % 3]
        return {"answer": right if "Choose among" in request.text else "no idea"}

    server.agent, server.meta = agent, lambda request: adding(f"Choose among {', '.join(labels)}.")
    best = search(tasks, changes=["repair"], train_size=0, valid_size=6).best
    assert (best.label, best.evaluation.score, best.evaluation.leaks_answers) == ("1", 1, False)


@pytest.mark.slow
def test_the_search_climbs_through_noise(search, server):
    world = worlds.HiddenRules()
    proposer.serve(server, worlds.Players(world, seed=0))
    tasks = [item.task for item in worlds.items(0)]
    sizes = {"train_size": 60, "valid_size": 60, "n_generation": 24, "parallel": 4}
    run = search(tasks, worlds.score, domain=None, metric=None, seeds=["cot"], **sizes)
    assert [design.number for design in run.designs] == list(range(25))
    assert proposer.true_accuracy(world, run.best.code) > world.accuracy([]) + 0.3


def test_a_design_with_validation_answers_in_it_is_dropped_whatever_it_scores(search, server):
    tasks = [task | {"targets": str(73219 + 6 * n)} for n, task in enumerate(tickets.tickets(4))]
    table = " ".join(f"{task['inputs']} {task['targets']}" for task in tasks)
    server.agent = lambda request: {
        "answer": next(t["targets"] for t in tasks if request.text.count(t["inputs"]) > 1)
        if table in request.text
        else "0"
    }
    server.meta = lambda request: adding(table)
    child = search(tasks, changes=["repair"], train_size=0, valid_size=4).designs[1]
    assert child.evaluation.score == 1
    assert child.effect.outcome == "dropped" and "validation answers" in child.effect.reason


def test_labels_that_look_like_memorised_answers_may_be_listed(search, server):
    codes = {topic: str(73219 + 6 * n) for n, topic in enumerate(QUEUES)}
    tasks = [{"inputs": f"About my {topic}.", "targets": code} for topic, code in codes.items()]
    server.agent = lambda request: {"answer": "73219"}
    server.meta = lambda request: adding(f"The codes are {', '.join(codes.values())}.")
    run = search(tasks, metric="label", changes=["rewrite"], train_size=0, valid_size=8)
    assert not run.designs[1].evaluation.leaks_answers


def test_an_example_in_the_users_own_prompt_does_not_bar_its_children(search, server):
    tasks = tickets.tickets(8)
    example = f"For example: {tasks[0]['inputs']} Answer: {tasks[0]['targets']}."
    Path("router.py").write_text(START.replace(INSTRUCTION, f"{example} {INSTRUCTION}"))
    server.agent = lambda request: {"answer": "billing" if "Be brief" in request.text else "none"}
    server.meta = lambda request: adding("Be brief.")
    run = search(tasks[:2], changes=["rewrite"], train_size=0, valid_size=2)
    assert run.best.label == "1"
