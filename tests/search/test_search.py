"""`adas search` from end to end, against the scripted server."""

import json
import re

import pytest

from adas.evaluation.judge import ITEMS
from simulation.server import completion, error
from tests.conftest import KEY
from tests.designs import DOUBLER, SQUARER, asking, forward, quick_search


@pytest.fixture(autouse=True)
def _agents_hand_in_files(server):
    """An answer without files would be asked for again."""
    server.agent = lambda request: {"answer": SQUARER} if "answer" in request.fields else None


def marks(mark):
    return dict.fromkeys(ITEMS, mark)


@pytest.mark.slow
def test_the_default_command(adas, server):
    server.agent = lambda request: None
    result = adas("search", "--n-generation", 2, "--model", "gpt-4o", "--n_repreat", 1, "--debug")
    assert adas.archive_path.name == "coding_gpt4o_results_run_archive.json"
    *seeds, first, second = adas.archive
    assert {"cot", "self_refine", "test_driven", "shell_agent"} <= {seed["name"] for seed in seeds}
    assert [entry["generation"] for entry in (seeds[0], first, second)] == ["initial", 1, 2]
    assert list(second)[:5] == ["thought", "name", "code", "fitness", "generation"]
    assert re.fullmatch(r"score: \d+ / 80", second["fitness"])
    assert len(seeds[0]["evaluation"]["task_scores"]) > 1
    assert 2 <= len(server.of("meta")) <= 2 * 3
    # Nothing scores, so the starting designs are judged again, on easier tasks.
    assert "Moving to easier tasks" in result.stderr
    assert len(server.of("judge")) == 3 * (len(adas.archive) + len(seeds))
    assert {request.authorization for request in server.requests} == {f"Bearer {KEY}"}
    for told in ("Sandbox: ", "price of gpt-4o is unknown", "can't tell designs apart"):
        assert told in result.stderr
    assert "cost unknown" in result.stdout
    assert (adas.folder / re.search(r"Report: (.*)", result.stdout)[1]).is_file()
    assert not any(KEY.encode() in path.read_bytes() for path in adas.folder.glob("results/*"))


def test_tests_outrank_the_judge_and_the_judge_sees_the_work(adas, server):
    server.meta = lambda request: {"code": asking("Mind the second case.")}
    server.agent = lambda request: {"answer": DOUBLER if "Mind the" in request.last else SQUARER}
    server.judge = lambda request: marks(2 if "Mind the" in request.last else 9)
    result = quick_search(adas)
    scores = [(entry["evaluation"]["score"], entry["fitness"]) for entry in adas.archive]
    assert scores == [(0.5, "score: 72 / 80"), (1, "score: 16 / 80")]
    assert "Best: generation 1" in result.stdout
    assert "2 * int(sys.argv[1])" in server.of("judge")[-1].last
    assert "Passed 2 of 2" in server.of("judge")[-1].last
    # The smoke run counts as that task's trial, and two more show that the fix is not luck.
    assert len(server.of("agent")) == 1 + 3


def test_the_judges_samples_are_checked_and_combined(adas, server):
    replies = [marks(11), marks(5) | {"total": 95}, marks(3), marks(4), marks(8)]
    server.judge = lambda request: replies.pop(0)
    quick_search(adas, "--judge_samples", 3, generations=0)
    (entry,) = adas.archive
    rubric = entry["evaluation"]["rubric"]
    assert (entry["fitness"], sorted(rubric["totals"])) == ("score: 40 / 80", [24, 32, 64])
    assert (rubric["marks"]["novelty"], rubric["spread"]["novelty"]) == (5, 5)
    assert server.of("judge")[0].fields[:2] == ["architecture_fit_reason", "architecture_fit"]


def test_a_judge_that_never_keeps_to_the_scale_stops_the_run_for_now(adas, server):
    server.judge = lambda request: marks(99)
    assert "--judge_model" in quick_search(adas, generations=0, status=1).stderr
    server.judge = lambda request: None
    quick_search(adas, generations=0)
    assert len(server.of("agent")) == len(adas.archive) == 1


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("This is not Python.", "SyntaxError"),
        ("def backward(self, t): pass", "must define forward"),
        (asking("Go.").replace("return", "x =") + "\n    LLMAgentBase(3, 'A')", "line 3"),
        (forward("while True: pass"), "more than 1 s"),
        (forward("import sys; sys.exit()"), "SystemExit"),
        (forward("return None"), "no answer"),
        (asking("Go.").replace("[taskInfo]", "[]"), "never saw the task"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_fault_goes_back_for_repair(adas, server, code, told):
    repaired = asking("Repaired at last.")
    server.meta = lambda request: {"code": repaired if "design failed" in request.last else code}
    quick_search(adas, "--timeout", 1)
    assert told in server.of("meta")[-1].last
    assert adas.archive[-1]["code"] == repaired
    assert len(server.of("agent")) == 2 + (told == "never saw the task")


def test_findings_join_the_reflection(adas, server):
    wasteful = asking("Go.").replace(
        ":\n", ":\n    LLMAgentBase(['a'], 'Idler')([taskInfo], 'Hm')\n"
    )
    server.meta = lambda request: {"code": wasteful}
    quick_search(adas, "--strategy", "classic")
    assert "line 2: Nothing reads the reply of Idler" in server.of("meta")[2].last


def test_five_failures_stop_the_run_and_a_resume_tries_afresh(adas, server):
    server.meta = lambda request: {"name": "Hopeless", "code": forward("return 1 / 0")}
    result = quick_search(adas, "--debug_max", 1, status=1)
    assert "5 times in a row" in result.stderr
    assert "ZeroDivisionError" in result.stderr
    assert sum("design failed" in request.last for request in server.of("meta")) == 5
    sent = len(server.of("meta"))
    server.meta = lambda request: None
    quick_search(adas, generations=2)
    assert [entry["generation"] for entry in adas.archive] == ["initial", 1, 2]
    assert any("Hopeless: ZeroDivisionError" in r.text for r in server.of("meta")[sent:])


def test_no_refusal_ends_a_run(adas, server):
    same = asking("List every requirement, and meet each in turn with a function of its own.")
    server.meta = lambda request: {"code": same}
    quick_search(adas, "--parallel", 4, generations=6)
    assert [entry["generation"] for entry in adas.archive] == ["initial", 1, 2, 3, 4, 5, 6]
    assert {entry["effect"]["outcome"] for entry in adas.archive[2:]} == {"refused"}
    assert sum("List every requirement" in request.last for request in server.of("agent")) == 1


def test_a_generation_that_fails_stops_those_that_wait_for_it(adas, server):
    server.meta = lambda request: "Sorry, I can't."
    result = quick_search(adas, "--parallel", 4, generations=4, status=1)
    assert "Generation 1 failed 5 times in a row" in result.stderr
    assert len(adas.archive) == 1


def test_a_cut_off_design_is_asked_for_again(adas, server):
    replies = ['{"name":"A","thought":"t","code":"def forward(self, t):\\n    x = 1\\n    ret']
    server.meta = lambda request: replies.pop() if replies else None
    quick_search(adas)
    assert len(server.of("meta")) == 2
    assert adas.archive[-1]["name"] != "A"


def test_cut_off_answers_are_counted_apart(adas, server):
    server.agent = lambda request: completion("", "length")
    assert "1 cut off (raise --max_tokens)" in quick_search(adas, generations=0).stderr
    evaluation = adas.archive[0]["evaluation"]
    assert (evaluation["cut_off"], evaluation["faults"]) == (1, 0)


def test_near_copies_are_turned_away_unpaid_even_in_flight(adas, server):
    same = asking("List every requirement, and meet each in turn with a function of its own.")
    server.meta = lambda request: None if "near-copy" in request.last else {"code": same}
    quick_search(adas, generations=3)
    assert [entry["code"] == same for entry in adas.archive[1:]] == [True, False, False]
    assert sum("near-copy of generation 1" in request.last for request in server.of("meta")) == 2
    assert sum("List every requirement" in request.last for request in server.of("agent")) == 1


@pytest.mark.parametrize(("strategy", "shown"), [("classic", 3), ("independent", 0)])
def test_the_controls_filter_nothing(adas, server, strategy, shown):
    server.meta = lambda request: {"code": asking("The very same.")}
    quick_search(adas, "--strategy", strategy, "--parallel", 1, generations=4)
    assert len(adas.archive) == 5
    assert server.of("meta")[-3].last.count("The very same.") == shown


def test_the_meta_agent_sees_its_parents_worst_traces(adas, server):
    server.agent = lambda request: {"thinking": "squaring will do", "answer": SQUARER}
    server.judge = lambda request: marks(5) | {"novelty": 1, "novelty_reason": "seen it before"}
    quick_search(adas, generations=4)
    openings = [request.last for request in server.of("meta") if "# Parent" in request.last]
    assert openings
    for evidence in ("squaring will do", "case 2. Wrong output", "seen it before"):
        assert all(evidence in opening for opening in openings)
    assert ["cot"] in [entry["parents"] for entry in adas.archive]
    assert len({request.system for request in server.of("meta")}) == 1


def test_a_meta_prompt_that_is_too_long_shrinks(adas, server):
    entries = [{"name": f"d{n}", "code": asking("x" * 900), "generation": n} for n in range(1, 41)]
    adas.write("results/coding_m_results_run_archive.json", json.dumps(entries))
    too_long = error(400, "no", code="context_length_exceeded")
    server.before = lambda request: too_long if len(request.text) > 15_000 else None
    quick_search(adas, "--strategy", "classic", generations=41)
    assert len(server.of("meta")[0].text) > 40_000
    assert adas.archive[-1]["generation"] == 41


@pytest.mark.parametrize("size", [30, pytest.param(3000, marks=pytest.mark.slow)])
def test_the_first_prompt_is_bounded_and_unescaped(adas, server, size):
    code = asking("設計" * (20_000 if size == 30 else 20))
    entries = [
        {"name": "名" * 500, "thought": "考" * 5000, "code": code, "generation": n}
        | {"fitness": f"score: {n % 80} / 80"}
        for n in range(1, size + 1)
    ]
    adas.write("results/coding_m_results_run_archive.json", json.dumps(entries))
    quick_search(adas, "--lang", "ja", generations=size + 4)
    for request in server.of("meta"):
        assert len(request.messages[0]["content"] + request.messages[1]["content"]) < 32_000
        assert "\\u" not in request.text
    assert all("in Japanese" in request.system for request in server.requests)


def test_a_blueprint_becomes_ordinary_code(adas, server):
    step = {"reads": "all earlier steps", "copies": 2}
    words = 'say "hi"\n\\ {{ 7 * 7 }} \x00'
    steps = [step | {"role": role, "instruction": words} for role in ("A", "B", "C")]
    server.meta = lambda request: {"steps": steps}
    quick_search(adas, "--blueprint")
    assert adas.archive[-1]["evaluation"]["calls"] == 5
    assert server.of("agent")[-1].last.count("# notes") == 4
    assert server.of("agent")[-1].last.endswith(words)


def test_without_tests_a_design_that_built_nothing_is_not_the_best(adas, server):
    server.agent = lambda request: {"answer": DOUBLER if "step by" in request.last else "Prose."}
    server.judge = lambda request: marks(2 if "step by" in request.last else 9)
    result = quick_search(adas, tasks=[{"inputs": "Build anything."}])
    assert "Best: cot" in result.stdout
    assert "1 without files" in result.stderr
