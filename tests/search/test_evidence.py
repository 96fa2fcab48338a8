"""What the meta agent is shown, and what it never is."""

import json
import re
from pathlib import Path

import pytest

from adas import Score
from adas.evaluation.judge import ITEMS
from adas.records.tasks import Task
from adas.search.traces import excerpt
from adas.search.withholding import without_answers
from adas.views.summary import summary
from simulation.tickets import QUEUES, START, tickets
from tests.designs import DOUBLE, SQUARER, doubles
from tests.search.scripts import ALL_RULES, INSTRUCTION, adding, briefing, failures

CODING = {"domain": "coding", "metric": None, "judge_samples": 1}


@pytest.fixture(autouse=True)
def _idle_edits(server, search):
    server.meta = lambda request: adding(f"Read it {len(server.of('meta'))} times.")


def test_training_failures_come_afresh_with_their_answers_and_a_success(search, server):
    run = search(changes=["repair"], n_generation=4)
    shown = [failures(request) for request in server.of("meta")]
    assert len({number for some in shown for number, _ in some}) >= 8
    studied = " ".join(task.inputs for task in run.tasks.train)
    for request, some in zip(server.of("meta"), shown, strict=True):
        assert len(some) == 3
        for number, topic in some:
            assert f"Ticket {number}:" in studied
            assert f"Right answer: {QUEUES[topic]}" in briefing(request)


def test_a_success_is_shown_for_contrast(search, server):
    known = ALL_RULES.partition(" Send any invoice")[0]
    Path("router.py").write_text(START.replace(INSTRUCTION, f"{INSTRUCTION} {known}"))
    search(changes=["repair"])
    assert "for contrast\n## A trial that scored 100%" in briefing(server.of("meta")[0])


@pytest.mark.parametrize("train_size", [0, 4])
def test_validation_answers_and_held_out_tasks_never_reach_the_meta_agent(
    search, server, train_size
):
    """Even from a scorer that quotes the answer, and a design that gets some right."""
    tasks = [task | {"targets": f"SECRET-{n}-X"} for n, task in enumerate(tickets(16))]

    def agent(request):
        number = int(re.search(r"Ticket (\d+)", request.text)[1])
        return {"answer": f"SECRET-{number}-X" if number in known else "general"}

    def score(task, answer):
        return float(answer == task.targets), f"Expected {task.targets}."

    server.agent, known = agent, set(range(0, 16, 2))
    sizes = {"train_size": train_size, "valid_size": 8, "test_size": 4}
    settings = sizes | {"domain": None, "metric": None, "changes": ["repair", "rewrite"]}
    run = search(tasks, score, n_generation=0, **settings)
    # With no training task left to fail, the evidence has to come from validation.
    known |= {int(task.targets.split("-")[1]) for task in run.tasks.train}
    search(tasks, score, n_generation=4, **settings)
    told = "\n".join(request.text for request in server.of("meta"))
    assert "Expected [withheld]" in told
    assert not any(task.targets in told for task in [*run.tasks.valid, *run.tasks.test])
    assert not any(task.inputs in told for task in run.tasks.test)


def test_failures_are_grouped_by_kind(search, server):
    def score(task, answer):
        kind = "money" if task.targets in ("billing", "finance", "sales", "legal") else "other"
        return Score(value=0, kind=kind)

    search(score=score, domain=None, metric=None, changes=["repair"], n_generation=3)
    kinds = [re.findall(r"scored 0% \((\w+)\)", briefing(request)) for request in server.of("meta")]
    assert all(len(some) == 3 and some in (sorted(some), sorted(some)[::-1]) for some in kinds)


def test_what_was_tried_is_listed_briefly(search, server):
    search(changes=["repair"], n_generation=11)
    tried = re.findall(
        r"\(repair\): Read it (\d+) times. Result: Fixed none", server.of("meta")[-1].last
    )
    assert tried == [str(number) for number in range(3, 11)]


def test_a_parent_that_fails_nothing_shows_where_it_spends(search, server):
    Path("router.py").write_text(START.replace(INSTRUCTION, f"{INSTRUCTION} {ALL_RULES}"))
    run = search(changes=["repair", "rewrite"], train_size=4, valid_size=4)
    told = briefing(server.of("meta")[0])
    assert "the gain to look for is a lower cost" in told
    assert re.search(r"Task: Ticket.*\n\[1\] Router: 1 call, \d+ tokens read", told)
    assert "too easy: every design scores 100%. Use harder ones" in "\n".join(summary(run))


@pytest.mark.parametrize("train_size", [0, 1])
def test_expected_outputs_are_shown_for_training_tasks_alone(search, server, train_size):
    cases = [{"args": ["2"], "stdout": "4\n"}, {"args": ["43211"], "stdout": "86422\n"}]
    server.agent = lambda request: {"answer": SQUARER}
    tasks = [task | {"cases": cases} for task in doubles(1 + train_size)]
    search(tasks, changes=["repair"], train_size=train_size, valid_size=1, **CODING)
    (request,) = server.of("meta")
    assert "case 2" in briefing(request)
    assert ("86422" in request.text) == bool(train_size)
    assert "run from the command line" in request.system
    assert "microservice" not in request.system.lower()


def test_of_a_long_spec_and_project_what_bears_on_the_failure_is_kept(search, server):
    rules = [
        f"Rule {n}: the option --flag{n} prints the word item{n} and stops." for n in range(400)
    ]
    rules[250] = "Negative amounts are shown in brackets."
    case = {"name": "negative amounts in brackets", "args": ["-2"], "stdout": "(4)\n"}
    task = {"inputs": "\n".join([DOUBLE["inputs"], *rules]), "cases": [case]}
    other = "".join(f'TEXT_{n} = "unrelated"\n' for n in range(900))
    main = f"# negative amounts need no care\n{SQUARER['main.py']}"
    server.agent = lambda request: {"answer": {"a.py": other, "main.py": main, "z.py": other}}
    search([task], changes=["repair"], train_size=0, valid_size=1, **CODING)
    (request,) = server.of("meta")
    assert rules[250] in request.last
    assert "negative amounts need no care" in request.last
    assert json.dumps('"unrelated"')[1:-1] not in request.last
    assert len(request.text) < 32_000


def test_an_excerpt_keeps_the_start_and_fits():
    text = "Build a ledger.\n" + "Nothing of note.\n" * 300 + "Round halves up.\n" + "More.\n" * 300
    kept = excerpt(text, "halves were rounded down", 600)
    assert kept.startswith("Build a ledger.") and "Round halves up." in kept
    assert len(kept) <= 620


@pytest.mark.parametrize(
    ("target", "feedback", "shown"),
    [
        ("Paris", "expected paris, not Parisian", "expected [withheld], not Parisian"),
        ("Évora", "expected évora", "expected [withheld]"),
        ("A", "a letter, such as A", "a letter, such as [withheld]"),
        ("Évora", r'expected "\u00c9vora"', r'expected "\[withheld]"'),
        ("서울", "정답은 서울입니다", "정답은 [withheld]입니다"),
        ("👍", "expected 👍", "expected [withheld]"),
        (1234.0, "expected 1,234, not 12", "expected [withheld], not 12"),
        ("lost_card", "lost card, not card_fee", "[withheld], not card_fee"),
        ("one\ntwo", r"expected 'one\ntwo'", "expected '[withheld]'"),
        (
            "It fell in late May of 1453.",
            "expected It fell in late M...",
            "expected [withheld] M...",
        ),
        (
            {"to": {"city": "Oslo"}, "tags": ["red"]},
            "Oslo; lacks red",
            "[withheld]; lacks [withheld]",
        ),
        ([[1, 2], [3, 4]], "2 cells differ from 3 4", "2 cells differ from [withheld]"),
    ],
)
def test_an_answer_is_withheld_however_it_is_written(target, feedback, shown):
    assert without_answers(feedback, [Task(inputs="?", targets=target)]) == shown


def test_a_grading_model_cannot_tell_a_validation_answer_in_its_own_words(search, server):
    def agent(request):
        if "reason" in request.fields:
            return {"reason": "It should name Canberra.", "score": 0}
        return {"answer": "Sydney"}

    server.agent = agent
    tasks = [task | {"targets": "The capital is Canberra."} for task in tickets(2)]
    search(tasks, metric="judge", changes=["repair"], train_size=0, valid_size=2)
    (request,) = server.of("meta")
    assert "Its answer: Sydney" in request.text and "Canberra" not in request.text


def test_a_nearly_right_reply_does_not_give_a_validation_answer_away(search, server):
    server.agent = lambda request: {"answer": "Surely Canberra"}
    tasks = [task | {"targets": "Canberra"} for task in tickets(2)]
    search(tasks, metric="f1", changes=["repair"], train_size=0, valid_size=2)
    (request,) = server.of("meta")
    assert "Its answer: Surely [withheld]" in request.text and "Canberra" not in request.text


def test_the_judge_cannot_pass_a_validation_answer_on(search, server):
    server.agent = lambda request: {"answer": SQUARER}
    server.judge = lambda request: {f"{item}_reason": "It lacks Canberra." for item in ITEMS}
    tasks = [DOUBLE | {"targets": "Canberra"}]
    search(tasks, changes=["repair"], train_size=0, valid_size=1, **CODING)
    assert "It lacks [withheld]." in server.of("meta")[0].text


def test_a_fence_in_a_parents_prompt_does_not_end_the_parents_own(search, server):
    Path("p.md").write_text(f"{INSTRUCTION}\n```\nbilling\n```\n")
    run = search(seeds=["p.md"], changes=["repair"], train_size=2, valid_size=2)
    assert f"````python\n{run.designs[0].code}\n````\n" in briefing(server.of("meta")[0])
