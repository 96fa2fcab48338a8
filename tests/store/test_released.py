"""Runs that the first release stored (commit 95b122b, on the scripted server) open and resume."""

import json
import re
import shutil

import pytest

import adas as api
from adas.cli import parser_for
from adas.records import base, calls, designs, outcomes, scores, tasks
from adas.settings import Settings
from tests.conftest import ROOT
from tests.designs import DOUBLER

FIXTURES = ROOT / "tests/fixtures/format1"
NAMES = [
    f"{domain}_{state}" for domain in ("coding", "qa") for state in ("finished", "interrupted")
]
KINDS = {
    name: kind
    for module in (base, calls, designs, outcomes, scores, tasks)
    for name, kind in vars(module).items()
}


def lines_of(name):
    path = FIXTURES / f"{name}_run_archive.journal.jsonl"
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def stored(name):
    return json.loads((FIXTURES / f"{name}_run_archive.json").read_bytes())


def holds(now, before):
    """Whether every stored value is still there. Records may have gained fields."""
    if isinstance(before, dict):
        return all(holds(now[key], value) for key, value in before.items())
    if isinstance(before, list):
        return len(now) == len(before) and all(map(holds, now, before))
    return now == before


def copy_of(name, adas):
    (adas.folder / "results").mkdir()
    for path in FIXTURES.glob(f"{name}_*"):
        shutil.copy(path, adas.folder / "results")
    return ("search", "--expr_name", name)


@pytest.mark.parametrize("name", NAMES)
def test_every_value_is_read_back(name):
    run = api.open_archive(FIXTURES / f"{name}_run_archive.json")
    assert holds([design.model_dump(mode="json") for design in run.designs], stored(name))
    for line in lines_of(name):
        kind = KINDS[line.pop("kind")]
        read = run.journal.get(kind, line["scope"], line["key"]).model_dump(mode="json")
        del line["format"]
        if "fault" in line:
            read["fault"] = read["fault"]["message"] if read["fault"] else ""
        assert holds(read, line)
    assert run.state == name.partition("_")[2]
    assert bool(run.verdict) == name.endswith("finished")
    assert run.settings.conditions == 1


@pytest.mark.parametrize("name", NAMES)
def test_it_resumes_and_buys_no_finished_call_again(adas, server, name):
    server.agent = lambda request: {"answer": DOUBLER} if "answer" in request.fields else None
    words = copy_of(name, adas)
    adas(*words)
    assert bool(server.of("agent")) == name.endswith("interrupted")
    assert not server.of("meta")  # the interrupted generation's proposal is paid for
    paid = [line["messages"] for line in lines_of(name) if line["kind"] == "Call"]
    run = api.open_archive(adas.archive_path)
    # The finalists and the control send a paid prompt again, for a sample of their own.
    trials = (trial for design in run.designs for trial in run.trials(design))
    resampled = [
        call.messages
        for trial in trials
        if trial.repeat
        for call in run.journal.all(calls.Call, trial.call_scope)
    ]
    again = [request.messages for request in server.of("agent") if request.messages in paid]
    assert all(again.count(messages) <= resampled.count(messages) for messages in again)

    adas(*words, "--n_generation", 3)
    assert holds(adas.archive[: len(stored(name))], stored(name))
    assert adas.archive[-1]["generation"] == 3
    assert api.open_archive(adas.archive_path).verdict
    for command in ("show", "show best", "trace 1", "trace 1 --meta", "diff cot 3", "report"):
        assert adas(*command.split()).stdout


def test_agents_are_told_what_they_were_told_then(adas, server):
    adas(*copy_of("coding_finished", adas), "--n_generation", 3)
    first = next(line for line in lines_of("coding_finished") if line.get("role") == "agent")
    instructions = first["messages"][0]["content"].split("\n\n")[1]
    assert server.of("agent")
    assert all(instructions in request.system for request in server.of("agent"))


def test_it_is_told_when_todays_grader_differs_and_may_be_rescored(adas, server):
    words = copy_of("qa_finished", adas)
    assert "Today's grader" not in adas(*words).stderr
    journal = adas.archive_path.with_suffix(".journal.jsonl")
    right = r'("kind": "Trial", "answer": ")(\d+)(".*"score": 1.0)'
    # As if a grader had once taken the square root of a number for the number.
    journal.write_text(re.sub(right, r"\1\\\\sqrt{\2}\3", journal.read_text()))
    assert "Today's grader" in adas(*words).stderr
    assert adas.archive == stored("qa_finished")

    assert "scored again" in adas(*words, "--rescore").stderr
    assert {entry["evaluation"]["score"] for entry in adas.archive} == {0}
    assert holds(
        adas.archive[0]["superseded"][0]["evaluation"], stored("qa_finished")[0]["evaluation"]
    )


def test_a_journal_is_still_found_beside_an_archive_with_a_dot_in_its_name(tmp_path):
    shutil.copy(FIXTURES / "qa_finished_run_archive.json", tmp_path / "gpt-4.1")
    shutil.copy(
        FIXTURES / "qa_finished_run_archive.journal.jsonl", tmp_path / "gpt-4.journal.jsonl"
    )
    assert api.open_archive(tmp_path / "gpt-4.1").verdict


def test_a_command_line_gives_a_domain_the_settings_that_it_gave_then():
    words = ["search", "--input_column", "ticket", "--strategy", "Classic"]
    given = parser_for("search").parse_args(words)
    settings = Settings(input_column=given.input_column, strategy=given.strategy)
    assert (settings.input_column, settings.strategy) == ("ticket", "classic")


def test_entries_keep_their_documented_properties(tmp_path):
    path = tmp_path / "old.json"
    path.write_text(json.dumps([{"code": "", "generation": 1, "fitness": "score: 60 / 80"}]))
    assert api.open_archive(path).best.imported_score == 0.75
    result = api.open_archive(FIXTURES / "qa_finished_run_archive.json").best.evaluation
    assert result.model_copy(update={"cost_usd": 0.5}).expense == 0.5
    assert result.model_copy(update={"cost_usd": None}).expense == result.tokens > 0
