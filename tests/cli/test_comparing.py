"""evaluate as a gate, and compare."""

import csv
import re

import pytest

from tests.designs import asking, quick_search, sums

FORMULA = '=HYPERLINK("x")'


@pytest.fixture
def gate(adas, server):
    """`new` is right on tasks 1 to 6 of ten, and `old` on 3 to 10."""

    def agent(request):
        number = int(re.search(r"What is (\d+)", request.last)[1])
        is_right = number < 6 if "New." in request.last else number >= 2
        return {"answer": str(number + 1000) if is_right else FORMULA}

    server.agent = agent
    adas.write("new.py", asking("New."))
    adas.write("old.py", asking("Old."))
    adas.write("sums.jsonl", sums(10))
    return ("evaluate", "new.py", "--domain", "qa", "--data_filename", "sums.jsonl", "--model", "m")


def test_against_gives_the_paired_difference_and_the_flips(adas, gate):
    new, old = adas.json(*gate, "--against", "old.py")
    assert (new["score"], old["score"]) == (0.6, 0.8)
    assert new["against"]["low"] < new["against"]["mean"] == pytest.approx(-0.2)
    assert sorted(new["against"]["fixed"]) == ["task-1", "task-2"]
    assert len(new["against"]["broke"]) == 4
    assert "not measurably different from old: -20.0" in adas(*gate, "--against", "old.py").stdout


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--against old.py --max_drop 0.2", 0),
        ("--against old.py --max_drop 0.1", 1),
        ("--fail_under 0.6", 0),
        ("--fail_under 0.61", 1),
        ("--max_drop 0.1", 2),
        ("--fail_under 60", 2),
        ("--out run.json", 2),
    ],
)
def test_the_gates_set_the_status(adas, server, gate, flags, status):
    adas(*gate, *flags.split(), status=status)
    assert bool(server.requests) == (status != 2)


def test_the_answers_file_is_safe_to_open_in_a_spreadsheet(adas, gate):
    adas(*gate, "--against", "old.py", "--out", "answers.csv")
    with (adas.folder / "answers.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 20
    assert {row["answer"] for row in rows if row["score"] == "0.0"} == {f"'{FORMULA}"}
    assert all(row["answer"] == row["targets"] for row in rows if row["score"] == "1.0")


def test_compare_groups_runs_by_strategy(adas, server):
    for strategy, seed, answer in (("evolve", 1, 1000), ("evolve", 2, 0), ("classic", 1, 1000)):
        server.agent = lambda request, answer=answer: {"answer": answer}
        flags = ("--strategy", strategy, "--search_seed", seed, "--expr_name", f"{strategy}{seed}")
        quick_search(adas, "--domain", "qa", *flags, tasks=sums(1), generations=0)
    archives = sorted(adas.folder.glob("results/*.json"))
    compared = adas.json("compare", *archives)
    assert [(row["seed"], row["score"]) for row in compared["runs"]] == [(1, 1), (1, 1), (2, 0)]
    evolve = compared["strategies"][1]
    assert (evolve["runs"], evolve["score"], evolve["score_error"]) == (2, 0.5, pytest.approx(0.5))
    assert "50.0% ± 50.0" in adas("compare", *archives).stdout
