"""What the user can tell a search, and what it says of ties."""

import json
from pathlib import Path

import pytest

from adas.errors import AdasError, InputError
from adas.evaluation.judge import ITEMS
from adas.views.summary import summary
from simulation.server import error
from simulation.tickets import REVIEWED, START
from tests.designs import DOUBLER, asking, doubles
from tests.search.scripts import ALL_RULES, INSTRUCTION, adding, calls_with, failures

SMALL = {"train_size": 8, "valid_size": 8}


def test_a_hint_holds_from_the_moment_that_it_is_given(search, server):
    search(**SMALL)
    before = len(server.of("meta"))
    search(n_generation=2, hint="Try a glossary.", **SMALL)
    search(n_generation=3, **SMALL)
    told = ["Try a glossary." in request.text for request in server.of("meta")]
    assert told == [False] * before + [True] * (len(told) - before)
    assert len(told) >= 3


def test_with_only_prompts_no_other_wiring_is_ever_run(search, server):
    def meta(request):
        if "More than the wording" in request.last:
            return adding(f"{ALL_RULES} Take {len(server.requests)}.")
        return {"code": REVIEWED.format(1)}

    server.meta = meta
    run = search(only="prompts", n_generation=4, **SMALL)
    assert run.best.evaluation.score == 1
    assert {design.change for design in run.designs[1:]} <= {"repair", "rewrite", "prune"}
    assert calls_with(server, "Guess a queue") == 0
    assert "only the wording may change" in server.of("meta")[0].system


def test_only_prompts_needs_a_strategy_that_edits(search):
    with pytest.raises(InputError, match="Leave out --only"):
        search(only="prompts", strategy="classic")


def test_with_only_prompts_a_blueprint_is_one_prompt(search, server):
    server.meta = lambda request: json.dumps({"thought": "", "name": "A", "prompt": ALL_RULES})
    best = search(only="prompts", blueprint=True, **SMALL).best
    assert (best.evaluation.score, best.evaluation.calls) == (1, 1)
    assert INSTRUCTION not in best.code


def test_a_blueprint_may_ask_for_solved_examples(search, server):
    step = {"role": "Clerk", "instruction": ALL_RULES[:140], "reads": "previous step", "copies": 1}
    server.meta = lambda request: {"solved_examples": 2, "steps": [step]}
    server.agent = lambda request: {"answer": "general"}
    search(blueprint=True, **SMALL)
    asked = [request for request in server.of("agent") if "Clerk" in request.text]
    assert {request.last.count("Example task") for request in asked} == {2}


def test_new_seeds_are_scored_on_resume_and_then_built_on(search, server):
    server.meta = lambda request: adding(f"Take {len(server.requests)}.")
    search(changes=["rewrite"], **SMALL)
    Path("better.py").write_text(START.replace(INSTRUCTION, f"{INSTRUCTION} {ALL_RULES}"))
    Path("words.txt").write_text('Say "which" {queue}.')
    run = search(seeds=["router.py", "better.py", "words.txt"], n_generation=2, **SMALL)
    assert [design.label for design in run.designs] == ["router", "1", "better", "words", "2"]
    assert run.designs[-1].parents == ["better"]
    assert calls_with(server, 'Say "which" {queue}.') >= 8


def test_a_seed_that_was_edited_after_it_was_scored_gets_a_warning(search, caplog):
    search(n_generation=0, **SMALL)
    search(n_generation=1, **SMALL)
    assert "has changed" not in caplog.text
    Path("router.py").write_text(asking("Another idea."))
    assert search(n_generation=1, **SMALL).designs[0].code == START
    assert caplog.text.count("router.py has changed since it was scored") == 1


def test_the_search_seed_changes_the_draws_and_not_the_split(search, server):
    server.meta = lambda request: adding("Hm.")
    seeds = {"a": 1, "b": 1, "c": 2}
    runs = [search(changes=["repair"], search_seed=n, expr_name=name) for name, n in seeds.items()]
    first, same, other = map(failures, server.of("meta"))
    assert first == same != other
    assert runs[0].tasks.valid == runs[2].tasks.valid


def test_a_tie_is_named_with_the_cheapest_beside_the_judges_favourite(search, server):
    Path("plain.py").write_text(asking("Go."))
    Path("grand.py").write_text(REVIEWED.format(1))
    server.agent = lambda request: {"answer": DOUBLER}
    server.judge = lambda request: dict.fromkeys(ITEMS, 9 if "Critic" in request.last else 3)
    coding = {"domain": "coding", "metric": None, "train_size": 0, "valid_size": 2}
    run = search(doubles(2), seeds=["plain.py", "grand.py"], n_generation=0, **coding)
    said = "\n".join(summary(run))
    assert (
        "can't tell the 2 leaders apart. Of those that tie, grand is the judge's favourite" in said
    )
    assert "(`cheapest`): plain" in said
    assert (run.find("best").label, run.find("cheapest").label) == ("grand", "plain")

    server.judge = lambda request: dict.fromkeys(ITEMS, 3)
    run = search(
        doubles(2), seeds=["plain.py", "grand.py"], n_generation=0, expr_name="b", **coding
    )
    assert "favourite" not in "\n".join(summary(run))


def test_every_seed_keeps_a_label_of_its_own_on_resume(search, server):
    server.meta = lambda request: {"code": asking(f"Take {len(server.requests)}.")}
    seeds = ["router.py", "1.txt", "p.2.txt", "p.txt", "v1.0.txt", "v1.0.md"]
    for name in seeds[1:]:
        Path(name).write_text(f"You are {name}")
    search(seeds=seeds, changes=["rewrite"], **SMALL)
    labels = [design.label for design in search(seeds=seeds, n_generation=2, **SMALL).designs]
    assert labels == ["router", "seed-1", "p.2", "p", "v1.0", "v1.0.2", "1", "2"]


def test_only_prompts_holds_for_a_proposal_that_was_paid_for_before_it_was_given(search, server):
    search(n_generation=0, **SMALL)
    server.meta = lambda request: {"code": REVIEWED.format(1)}
    server.before = lambda request: error(401, "No.") if "Guess a queue" in request.last else None
    with pytest.raises(AdasError):
        search(changes=["rewrite"], **SMALL)
    server.before, sent = lambda request: None, calls_with(server, "Guess a queue")
    assert search(only="prompts", **SMALL).designs[1].effect.outcome == "refused"
    assert calls_with(server, "Guess a queue") == sent
