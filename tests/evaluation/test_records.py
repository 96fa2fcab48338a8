"""Scores follow their scorer, costs their price, and a verdict the archive that it judged."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas
import pytest

import adas
from adas.evaluation.latency import longest_chain
from adas.evaluation.phrases import money
from adas.records.calls import Call
from adas.records.outcomes import Step
from adas.views.summary import summary
from simulation.server import error
from tests.designs import asking, forward, sums

MANY_CALLS = forward("""
    agent = LLMAgentBase(["thinking", "answer"], "Solver")
    drafts = [agent([taskInfo], "Think step by step, then draft it.")[1] for _ in range(5)]
    return agent([taskInfo, drafts], "Carry the digits.")[1]
""")


@pytest.fixture
def search(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("many.py").write_text(MANY_CALLS)
    Path("careful.py").write_text(asking("Carry the digits."))

    def agent(request):
        number = int(re.search(r"What is (\d+)", request.last)[1])
        return {"answer": number + 1000 * ("Carry" in request.last)}

    server.agent = agent
    usual = {"base_url": server.url, "model": "m", "seeds": ["cot"], "n_generation": 0}
    usual |= {"domain": "qa", "metric": "numeric", "valid_size": 2, "train_size": 0}
    return lambda *args, **given: adas.run_search(*args, **usual | given)


def test_prices_given_later_give_the_control_equal_dollars(search):
    search(sums(8), test_size=0)
    run = search(sums(8), seeds=["cot", "many.py"], test_size=6, prices={"m": (1, 1)})
    assert all(design.evaluation.cost_usd for design in run.designs)
    assert int(run.verdict.names["control"].rpartition(" x ")[2]) in (6, 7)
    costs = [run.verdict.evaluations[role].cost_usd for role in ("winner", "control")]
    assert costs[0] == pytest.approx(costs[1], rel=0.15)


def test_a_changed_scorer_applies_to_kept_answers_at_no_cost(search, server, caplog):
    def scorer_giving(value):
        return lambda task, answer: value

    search(sums(4), scorer_giving(0.25))
    sent = len(server.requests)
    run = search(sums(4), scorer_giving(0.75))
    assert "The scorer has changed" in caplog.text
    assert run.best.evaluation.score == run.verdict.evaluations["winner"].score == 0.75
    assert run.best.test_evaluation.score == 0.75
    assert len(server.requests) == sent
    assert adas.run_search(archive=run.path).best.evaluation.score == 0.75  # needs no scorer


def test_a_second_evaluate_does_not_mix_scorers(search, server):
    def failing(task, answer):
        return 1 / int(task.targets != "1003")

    options = {"base_url": server.url, "model": "m"}
    with pytest.raises(adas.AdasError, match=r"task task-4, with the answer 3.*--on_scorer_error"):
        adas.evaluate(["cot"], sums(4), failing, **options)
    (result,) = adas.evaluate(["cot"], sums(4), lambda *_: 0.5, **options)
    assert (result.score, len(server.of("agent"))) == (0.5, 4)
    (result,) = adas.evaluate(["cot"], sums(4), failing, on_scorer_error="zero", **options)
    assert result.score == 0.75


def test_evaluate_scores_training_tasks_only_when_asked(search):
    run = search(sums(9), train_size=4, test_size=0)

    def scored(*tasks, **options):
        return adas.evaluate(["best"], *tasks, archive=run.path, **options)[0].n

    assert (scored(), scored(split="train"), scored(split="all")) == (2, 4, 6)
    assert scored(sums(12)[9:], split="all") == 3  # the run's training tasks are only examples


def test_a_verdict_is_renewed_or_marked_out_of_date(search, server):
    assert search(sums(9), test_size=3).verdict.winner == "cot"
    run = search(sums(9), test_size=3, seeds=["cot", "careful.py"])
    assert run.verdict.winner == "careful"

    run = search(sums(9), test_size=7)
    assert run.best.test_evaluation.n == run.verdict.evaluations["winner"].n == 7

    def stop_after_one_generation(event):
        if getattr(event, "design", None):
            server.before = lambda request: error(401, "stop here")

    with pytest.raises(adas.AdasError, match="stop here"):
        search(n_generation=3, parallel=1, on_event=stop_after_one_generation)
    run = adas.open_archive(run.path)
    assert (run.verdict, run.state) == (None, "failed")
    assert "out of date" in " ".join(summary(run))


def test_a_short_budget_gives_a_verdict_on_the_tasks_that_fit(search, caplog):
    options = {"prices": {"m": (100, 100)}, "max_tokens": 60, "seeds": ["cot", "many.py"]}
    with pytest.raises(adas.AdasError) as stop:
        search(sums(42), test_size=40, budget_usd=1.5, **options)
    assert stop.value.status == 3
    assert "verdict is likely to cost" in caplog.text
    run = adas.open_archive()
    tested = run.verdict.evaluations["winner"].n
    assert 5 < tested < 40
    assert f"before {40 - tested} more held-out tasks" in " ".join(run.verdict.sentences)
    assert (run.state, run.journal.total.cost_usd <= 1.5) == ("out of budget", True)
    assert search(budget_usd=50, **options).verdict.evaluations["winner"].n == 40


@pytest.mark.parametrize("split", ["valid", "test"])
def test_a_refused_task_is_named_and_left_out_for_every_design(search, server, caplog, split):
    refused = getattr(search(sums(9), valid_size=3, expr_name="probe").tasks, split)[1]

    def flag(request):
        if refused.inputs in request.text and "Carry" in request.text:
            return error(400, "This prompt was flagged.", code="cyber_policy")
        return None

    server.before = flag
    for generations in (0, 1):
        run = search(sums(9), valid_size=3, seeds=["cot", "careful.py"], n_generation=generations)
    assert f"Task {refused.id} is left out" in caplog.text
    assert refused.id in " ".join(summary(run))
    results = [d.evaluation for d in run.designs] + list(run.verdict.evaluations.values())
    assert not any(refused.id in result.task_scores for result in results)
    assert run.report_path.exists()


def test_names_that_differ_after_a_dot_are_two_runs(search, server):
    for name, sent in (("runs/gpt-4.1", 2), ("runs/gpt-4.5", 4)):
        search(sums(2), archive=name)
        assert len(server.of("agent")) == sent
        assert Path(f"{name}.html").exists()


def test_the_same_call_may_be_made_twice_at_once(search, server):
    both = threading.Barrier(2, timeout=60)
    server.agent = lambda request: {"answer": f"reply {both.wait()}"}
    with ThreadPoolExecutor(2) as pool:
        options = {"base_url": server.url, "model": "m", "domain": "qa"}
        outputs = pool.map(lambda _: adas.run_design("cot", "Go.", **options), range(2))
        assert {output.answer for output in outputs} == {"reply 0", "reply 1"}


def test_another_strategy_is_recorded_and_noticed(search, caplog):
    search(sums(2), n_generation=1)
    run = search(n_generation=2, strategy="classic")
    assert [design.strategy for design in run.designs[1:]] == ["evolve", "classic"]
    assert re.search("--strategy was evolve.*--expr_name", caplog.text)


def test_a_run_feeds_trackers_pandas_and_notebooks(search):
    events = []
    run = search(sums(4), seeds=["cot", "careful.py"], on_event=events.append)
    assert [type(events[n]).__name__ for n in (0, -1)] == ["SearchStarted", "SearchEnded"]
    frame = pandas.DataFrame(run.records()).set_index("name")
    assert dict(frame["score"]) == {"cot": 0, "careful": 1}
    assert frame["latency_s"].min() > 0
    assert "Best: careful" in run._repr_html_()
    assert run.settings.metric == "numeric"


def test_latency_follows_the_longest_chain():
    def latency(*steps):
        made = [Step(id=n, kind="call", **step) for n, step in enumerate(steps, 1)]
        return longest_chain(made, [Call.model_construct(step=s.id, seconds=s.id) for s in made])

    assert latency({}, {}, {}) == 3
    assert latency({}, {}, {"sources": [1, 2]}) == 5
    assert latency({}, {"after": [1]}, {}) == 4  # the code waited for the first reply


@pytest.mark.parametrize(
    ("usd", "text"),
    [
        (0.00003, "$0.000030"),
        (0.0252, "$0.0252"),
        (0.00042, "$0.00042"),
        (0, "$0.00"),
        (12, "$12.00"),
    ],
)
def test_money_keeps_significant_digits(usd, text):
    assert money(usd) == text
