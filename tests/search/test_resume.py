import json
import re
import signal
import threading

import pytest

from adas import evaluate, open_archive, run_search
from simulation import tickets
from simulation.server import completion, error
from tests.designs import DOUBLE, asking, doubles, quick_flags, quick_search
from tests.search.scripts import adding

PRICED = ("--prices", "m=100,100", "--max_tokens", 500)


def essence(archive):
    keys = ("code", "parents", "fitness", "evaluation", "effect")  # a refused design has no scores
    return [[entry.get(key) for key in keys] for entry in archive]


def snapshot(adas):
    return {path: path.read_bytes() for path in adas.folder.glob("results/*")}


def test_four_and_three_generations_equal_seven(adas):
    quick_search(adas, "--expr_name", "whole", "--save_dir", "other", generations=7)
    quick_search(adas, generations=4)
    adas("search", "--model", "m", "--n_generation", 7)  # the rest is in the record
    whole = json.loads((adas.folder / "other/whole_run_archive.json").read_bytes())
    assert essence(adas.archive) == essence(whole)


def test_a_run_with_scores_on_training_tasks_resumes_as_if_it_had_not_stopped(search, server):
    def meta(request):
        """Its first edits do nothing, so they meet only training tasks."""
        filler = adding(f"Read it {request.random().randrange(10**6)} times.")
        return tickets.meta(request) if "Fixed none" in request.text else filler

    server.meta = meta

    def story(run):
        return [(design.code, design.parents, design.effect) for design in run.designs]

    stopped = search(n_generation=3, parallel=2)
    assert "train" in {design.evaluation.split for design in stopped.designs}
    whole = search(n_generation=6, parallel=2, expr_name="whole")
    assert story(search(n_generation=6, parallel=2)) == story(whole)


def test_a_complete_run_is_left_alone(adas, server):
    tasks = doubles(3)
    quick_search(adas, tasks=tasks)
    files, sent = snapshot(adas), len(server.requests)
    assert "already complete" in quick_search(adas, tasks=tasks).stderr
    assert (snapshot(adas), len(server.requests)) == (files, sent)


def test_a_failing_service_scores_nothing_and_the_proposal_is_kept(adas, server):
    quick_search(adas, generations=0)
    server.agent = lambda request: error(500, "agents are down")
    result = quick_search(adas, "--patience", 0, status=1)
    assert "agents are down" in result.stderr
    assert "resumes" in result.stderr
    assert len(adas.archive) == 1
    server.agent, proposed = lambda request: None, len(server.of("meta"))
    quick_search(adas)
    assert (len(adas.archive), len(server.of("meta"))) == (2, proposed)


def test_the_budget_stops_the_run_and_a_higher_one_resumes_it(adas, server):
    def spent():
        lines = next(adas.folder.glob("results/*.jsonl")).read_bytes().splitlines()
        return sum(e["cost_usd"] for e in map(json.loads, lines) if e["kind"] == "Call")

    tasks = doubles(3)
    options = {"tasks": tasks, "generations": 8}
    result = quick_search(adas, *PRICED, "--budget_usd", 3, "--parallel", 1, status=3, **options)
    assert "Budget: $3.00" in result.stderr
    assert 1.5 < spent() <= 3
    assert 1 < len(adas.archive) < 9
    assert "held-out task" in result.stdout  # money was kept aside for the verdict
    assert "--budget_usd was 3.0" in quick_search(adas, "--budget_usd", 50, **options).stderr
    assert len(adas.archive) == 9
    assert len({request.text for request in server.of("meta")}) == len(server.of("meta"))


@pytest.fixture
def stuck(adas, server):
    """A search that is waiting for the meta agent."""
    waiting, release = threading.Event(), threading.Event()
    server.meta = lambda request: (waiting.set(), release.wait(120), None)[-1]
    with adas.start(*quick_flags(adas)) as process:
        assert waiting.wait(120)
        yield process
        release.set()
        process.kill()


def test_ctrl_c_says_how_to_resume(stuck):
    stuck.send_signal(signal.SIGINT)
    assert "same command resumes" in stuck.communicate(timeout=60)[1]
    assert stuck.returncode == 130


def test_a_second_run_is_refused_but_viewing_is_not(adas, stuck):
    assert "Another run" in quick_search(adas, status=1).stderr
    assert "cot" in adas("show").stdout
    adas("report")


def test_other_data_or_another_domain_is_refused(adas, server):
    quick_search(adas, "--expr_name", "x", generations=0)
    files, sent = snapshot(adas), len(server.requests)
    other = [DOUBLE | {"inputs": "Another task."}]
    assert "other tasks" in quick_search(adas, "--expr_name", "x", tasks=other, status=2).stderr
    assert "coding" in quick_search(adas, "--expr_name", "x", "--domain", "qa", status=2).stderr
    assert (snapshot(adas), len(server.requests)) == (files, sent)


def test_the_tasks_come_from_the_record_and_models_may_change(adas, server):
    quick_search(adas, "--expr_name", "x", generations=0)
    (adas.folder / "tasks.jsonl").unlink()
    result = adas("search", "--expr_name", "x", "--model", "better", "--n_generation", 1)
    assert "--model was m and is now better" in result.stderr
    assert {request.model for request in server.of("meta")} == {"better"}
    assert {request.model for request in server.of("agent")} == {"m"}


def test_a_recorded_address_gets_only_the_key_it_was_used_with(adas, server):
    quick_search(adas, generations=0)
    del adas.env["OPENAI_BASE_URL"]
    quick_search(adas)
    sent, adas.env["OPENAI_API_KEY"] = len(server.requests), "sk-somebody-else"
    assert "--base_url" in quick_search(adas, generations=2, status=2).stderr
    assert len(server.requests) == sent


@pytest.mark.slow
def test_the_published_archive_resumes_with_no_value_changed(adas, shared_data):
    name = "coding_gpt4o_results_run_archive.json"
    text = (shared_data / "archives" / name).read_text(encoding="utf-8")
    adas.write(f"results/{name}", text)
    smoke = ("--data_filename", shared_data / "tasks/coding_test.jsonl")
    result = adas("search", "--model", "gpt-4o", "--n_generation", 32, *smoke)
    published = json.loads(text)
    kept = [dict(entry) for entry in adas.archive[: len(published)]]
    assert sum(bool(entry.pop("evaluation", None)) for entry in kept) == 3  # the top few
    assert "The top 3 are scored first" in result.stderr
    assert adas.archive[len(published)]["name"] == "cot"
    assert kept == published
    assert [entry["generation"] for entry in adas.archive[-2:]] == [31, 32]
    assert "imported" in result.stderr
    assert re.search(r"Best: .* judge \d+/80", result.stdout)


def test_rescoring_adds_our_scores_beside_the_old(adas):
    old = {"name": "Old", "code": asking("Go."), "fitness": "score: 79 / 80", "generation": 1}
    adas.write("results/coding_m_results_run_archive.json", json.dumps([old]))
    assert "`best` follows them" in adas("show").stdout
    quick_search(adas, "--rescore")
    entry = adas.archive[0]
    assert entry == old | {"evaluation": entry["evaluation"]}
    assert entry["evaluation"]["rubric"]["total"] != 79
    assert "79 / 80" in adas("show").stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--n_generation", -1], "--n_generation"),
        (["--budget_usd", "nan"], "--budget_usd"),
        (["--budget_usd", 5], "--prices"),
        (["--prices", "m=1"], "--prices"),
        (["--seeds", "nonesuch"], "nonesuch"),
        (["--domain", "nonesuch"], "nonesuch"),
        (["--base_url", "localhost:1"], "http://"),
        (["--data_filename", "bad.jsonl"], "bad.jsonl, line 2"),
        (["--archive", "cut.json"], "cut.json, line 2"),
    ],
)
def test_bad_input_is_refused_before_any_request(adas, server, flags, message):
    adas.write("bad.jsonl", [DOUBLE, {"cases": []}])
    cut = adas.write("cut.json", '[\n{"co')
    assert message in quick_search(adas, *flags, status=2).stderr
    assert not server.requests
    assert cut.read_text() == '[\n{"co'


def test_the_key_and_server_may_be_in_dotenv(adas, server):
    adas.env.clear()
    assert "OPENAI_API_KEY" in quick_search(adas, status=2).stderr
    adas.write(
        ".env", f'\ufeffOPENAI_API_KEY="sk-saved"\r\n\r\nexport OPENAI_BASE_URL={server.url}\r\n'
    )
    adas.env["OPENAI_BASE_URL"] = ""
    quick_search(adas, generations=0)
    assert server.requests[0].authorization == "Bearer sk-saved"


def test_a_mistyped_model_does_not_stick(adas, server):
    server.before = lambda request: error(404, "no such model") if request.model != "m" else None
    assert (
        "no such model" in quick_search(adas, "--expr_name", "x", "--model", "mm", status=1).stderr
    )
    quick_search(adas, "--expr_name", "x")
    assert len(adas.archive) == 2


def test_a_design_that_the_service_alone_refuses_is_dropped_unscored(adas, server):
    refused = asking("An odd request.")
    server.meta = lambda request: {"code": refused} if len(server.of("meta")) <= 3 else None
    server.agent = lambda request: error(400, "can't say why") if "odd" in request.last else None
    assert "can't say why" in quick_search(adas).stderr
    assert [entry["code"] == refused for entry in adas.archive] == [False, False]


def test_a_higher_cap_redoes_what_was_cut_off(adas, server):
    server.agent = lambda request: (
        completion("", "length") if request.body["max_tokens"] < 99 else None
    )
    server.judge = lambda request: error(401, "stop here")
    quick_search(adas, "--max_tokens", 50, generations=0, status=1)
    server.judge = lambda request: None
    quick_search(adas, "--max_tokens", 500, generations=0)
    assert adas.archive[0]["evaluation"]["cut_off"] == 0


def test_more_held_out_tasks_come_only_from_training_tasks_that_were_not_studied(
    server, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    tasks, sizes = tickets.tickets(90), {"valid_size": 10, "test_size": 0}
    usual = tickets.script(server, tmp_path) | {"metric": "exact", "n_generation": 1}
    first = run_search(tasks, **usual, **sizes)
    studied = first.studied()
    assert studied and len(first.tasks.train) == 80

    room = 80 - len(studied)
    for _ in range(2):  # the same command again finds the same split
        later = run_search(tasks, **usual, **sizes | {"test_size": room})
        assert {task.id for task in later.tasks.train} == studied
        assert later.verdict.evaluations["winner"].n == room

    (result,) = evaluate(["best"], archive=first.path, tasks=tasks, split="test", test_size=85)
    assert result.n <= room
    assert not result.task_scores.keys() & (studied | {task.id for task in first.tasks.valid})


def test_a_complete_search_keeps_the_models_that_did_its_work(adas):
    quick_search(adas, generations=0)
    assert "already complete" in quick_search(adas, "--agent_model", "typo", generations=0).stderr
    assert open_archive(adas.archive_path).settings.agent_model == "m"


def test_tasks_that_do_not_fit_a_resumed_run_name_that_run(adas):
    quick_search(adas, "--valid_size", 2, "--test_size", 0, tasks=doubles(2), generations=0)
    assert "another --expr_name" in quick_search(adas, status=2).stderr
