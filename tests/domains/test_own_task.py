"""The user's own task, through a whole search."""

import asyncio
import json
import re
import types

import pytest

import adas
from adas.domains.scorers import fingerprint
from tests.test_docs import examples

TEAMS = ["billing", "sales", "support"]
SUM = [{"inputs": "Add 1 and 2", "targets": 3, "unit": "apples"}]


@pytest.fixture
def search(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    usual = {"base_url": server.url, "model": "m", "seeds": ["cot"], "n_generation": 0}
    return lambda *args, **given: adas.run_search(*args, **usual | given)


def tickets(split, count):
    return [
        {"inputs": f"Ticket {split}-{n}", "targets": TEAMS[n % 3], "split": split}
        for n in range(count)
    ]


def test_routing_tickets_with_labels_and_examples(search, server):
    server.agent = lambda request: {"answer": "sales"}
    given = tickets("train", 6) + tickets("valid", 3) + tickets("test", 3)
    settings = {"domain": "qa", "metric": "label", "description": "Route it."}
    run = search(given, **settings, split_column="split", seeds=["few_shot"], n_generation=1)

    figures = run.designs[0].evaluation.figures
    assert figures["macro_f1"] == pytest.approx(0.5 / 3)
    assert figures["confusions"][0] == {"expected": "billing", "answered": "sales", "count": 1}
    with_examples = [request for request in server.of("agent") if "Solved" in request.text]
    assert len(with_examples) >= 3
    for request in with_examples:
        *solved, task = re.findall(r"Ticket (\w+-\d)", request.text)
        assert len(solved) == 5
        assert task not in solved
        assert all(example.startswith("train") for example in solved)
        assert "Route it." in request.system
        assert request.schema["properties"]["answer"]["enum"] == TEAMS
    assert "It said sales for billing" in server.of("meta")[0].text
    assert not any("Ticket test" in request.text for request in server.of("meta"))


@pytest.mark.parametrize(
    ("metric", "target", "unreadable"),
    [("numeric", "3", "3 or 4"), ("label", "yes", "perhaps"), ("json", {"a": 1}, "a is 1")],
)
def test_an_unreadable_answer_is_asked_for_again_with_the_reason(
    search, server, metric, target, unreadable
):
    server.agent = lambda r: {"answer": target if "The answer must" in r.last else unreadable}
    run = search([{"inputs": "Well?", "targets": target}], domain="qa", metric=metric)
    assert (run.best.evaluation.score, len(server.of("agent"))) == (1, 2)


def test_a_wrong_answer_is_not_asked_for_again(search, server):
    server.agent = lambda request: {"answer": "4"}
    run = search(SUM, domain="qa", metric="numeric")
    assert (run.best.evaluation.score, len(server.of("agent"))) == (0, 1)


def test_evaluate_scores_every_task_of_a_new_file(server, tmp_path):
    server.agent = lambda request: {"answer": "sales"}
    (path := tmp_path / "new.json").write_text(json.dumps(tickets("new", 12)))
    settings = {"domain": "qa", "metric": "label", "base_url": server.url, "model": "m"}
    (evaluation,) = adas.evaluate(["cot"], data_filename=path, **settings)
    assert (len(evaluation.task_scores), evaluation.score) == (12, pytest.approx(1 / 3))


async def slowly(task, answer):
    await asyncio.sleep(0)
    return 0.5, f"Count the {task.meta['unit']}."


@pytest.mark.parametrize(
    "scorer",
    [
        slowly,
        lambda task, _: (0.5, f"Count the {task.meta['unit']}."),
        lambda *_: {"score": 0.5, "feedback": "Count the apples."},
        lambda *_: adas.Score(value=0.5, feedback="Count the apples."),
    ],
)
def test_a_scorer_may_be_async_and_give_feedback(search, server, scorer):
    run = search(SUM, scorer, n_generation=1)
    assert run.designs[0].evaluation.score == 0.5
    assert "Count the apples." in server.of("meta")[0].text
    assert not any("apples" in request.text for request in server.of("agent")[:1])


def test_a_scorer_can_run_an_answer_in_the_sandbox(search, server, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("mine")
    code = f"import os\nprint(sum(map(int, input().split())), os.access({str(secret)!r}, os.R_OK))"
    server.agent = lambda request: {"answer": f"{code}\nopen({str(secret)!r})"}
    results = []

    def score(task, answer, run_program):
        results.append(run_program({"main.py": answer}, stdin="1 2"))
        return results[-1]["stdout"].startswith("3 ")

    assert search(SUM, score).best.evaluation.score == 1
    assert (results[0]["ok"], results[0]["exit_code"]) == (False, 1)


def test_a_scorer_that_raises_names_the_task_and_the_answer_or_scores_zero(search, server):
    server.agent = lambda request: {"answer": "three"}

    def score(task, answer):
        return int(answer) == task.targets

    with pytest.raises(adas.AdasError, match=r"task-1.*'three'.*ValueError.*--on_scorer_error"):
        search(SUM, score)
    assert search(SUM, score, on_scorer_error="zero").best.evaluation.score == 0
    assert len(server.of("agent")) == 1


def test_a_scorers_fingerprint_follows_its_code_and_helpers_but_not_its_comments():
    source = "LIMIT = 1\ndef near(x):\n    return x < LIMIT\ndef score(t, a):\n    return near(a)\n"

    def of(text):
        exec(compile(text, "mine.py", "exec"), names := {})
        return fingerprint(names["score"])

    assert of(source) == of(f"# Mine\n\n{source}\ndef unused(): pass")
    assert of(source) not in [of(source.replace(*change)) for change in ("12", "<>")]


@pytest.mark.parametrize(
    "call", ["helpers.near(a)", "Grader().check(a)", "grader.check(a)", "Grader.of_class(a)"]
)
def test_a_fingerprint_follows_helpers_in_a_module_or_a_class(call):
    def of(limit):
        helpers = types.ModuleType("helpers")
        exec(f"def near(x): return x < {limit}", vars(helpers))
        source = f"""if True:
            class Grader:
                def check(self, x): return self.inner(x)
                def inner(self, x): return x < {limit}
                @classmethod
                def of_class(cls, x): return x < {limit}
            grader = Grader()
            def score(t, a): return {call}"""
        exec(source, names := {"helpers": helpers, "__name__": "mine"})
        return fingerprint(names["score"])

    assert of(1) == of(1) != of(2)


def test_the_scorer_in_the_docs(server, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.agent = lambda request: {"answer": "print(2 * int(input()))"}
    exec(examples("domains.md")[0], {})
    assert capsys.readouterr().out.splitlines()[-1] == "1.0"


def test_a_domain_may_use_ordinary_names_for_its_own_members(adas, server):
    members = "; ".join(
        f"{name} = [1]" for name in ("examples", "reader", "grade", "prepare", "group")
    )
    adas.write(
        "mine.py",
        "import adas\n"
        "class Mine(adas.Domain):\n"
        f"    {members}; expected = 1\n"
        "    def load(self): return [adas.Task(inputs=f'Task {n}', targets=n) for n in range(12)]\n"
        "    def score(self, task, answer): return 0.5\n",
    )
    adas("search", "--domain", "mine:Mine", "--model", "m", "--seeds", "cot", "--n_generation", 1)
    assert adas.archive[0]["evaluation"]["score"] == 0.5


def test_a_test_file_alone_can_be_scored_but_not_searched_on(adas):
    adas.write("t.csv", "inputs,targets\na,1\nb,2\n")
    flags = ("--domain", "qa", "--model", "m", "--test_file", "t.csv")
    assert "2 held-out tasks" in adas("evaluate", "cot", *flags).stdout
    assert "no validation tasks" in adas("search", *flags, status=2).stderr
    assert "No column has" in adas("search", *flags, "--target_column", "x", status=2).stderr


@pytest.mark.parametrize(("metric", "contacted"), [("exact", {"m"}), ("judge", {"m", "j"})])
def test_evaluate_calls_on_a_judge_only_where_it_has_work(adas, server, metric, contacted):
    adas.write("t.csv", "inputs,targets\na,1\n")
    flags = ("--data_filename", "t.csv", "--metric", metric, "--model", "m", "--judge_model", "j")
    adas("evaluate", "cot", "--domain", "qa", *flags)
    assert {request.model for request in server.contacts} == contacted


def test_a_score_may_pass_its_range_by_a_rounding_error_only(search):
    assert search(SUM, lambda *_: 1.0000001).best.evaluation.score == 1
    with pytest.raises(adas.AdasError, match="from 0 to 1"):
        search(SUM, lambda *_: 1.01)
