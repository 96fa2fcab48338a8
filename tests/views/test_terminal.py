"""`adas show`, and the summary that a search ends with."""

import json
import shlex

from adas.store.run import Run
from adas.views import terminal
from adas.views.show import show_archive, show_design
from adas.views.summary import summary
from adas.views.wiring import Wiring
from tests.views.runs import scored, with_effect

INTERVAL = "95% Bootstrap Confidence Interval: ({0}%, {2}%), Median: {1}%"


def start(name, score):
    return scored(0, score, name=name).model_copy(update={"generation": "initial"})


def test_show_says_what_became_of_each_edit(run, capsys):
    refused = scored(4, 0).model_copy(update={"evaluation": None})
    run.archive.append(
        scored(1, 0.5),
        with_effect(scored(2, 1, parents="1", partial=True), "kept"),
        with_effect(scored(3, 0, parents="1", partial=True), "dropped", reason="Fixed none."),
        with_effect(refused, "refused"),
    )
    show_archive(run)
    rows = [line.strip() for line in capsys.readouterr().out.splitlines()[3:6]]
    assert [row.split("  ")[-1] for row in rows] == ["partial, kept", "partial, dropped", "refused"]
    show_design(run.find(3), Wiring.of([]))
    assert "Dropped: Fixed none." in capsys.readouterr().out


def test_the_table_breaks_no_word_on_a_narrow_terminal(climb, capsys, monkeypatch):
    show_archive(climb)
    wide = set(capsys.readouterr().out.split())
    monkeypatch.setattr(terminal, "PIPED_WIDTH", 80)
    show_archive(climb)
    assert {word for word in capsys.readouterr().out.split() if "─" not in word} <= wide


def test_show_has_imported_test_scores_and_explains_ignored_ones(run, capsys):
    tested = {"fitness": INTERVAL.format(40, 50, 60), "test_fitness": INTERVAL.format(30, 33.3, 36)}
    entries = [tested, {"fitness": INTERVAL.format(100.0, 100.0, 100.0)}]
    run.path.write_text(json.dumps([e | {"code": "", "generation": 1} for e in entries]))
    run = Run(run.path)
    show_archive(run)
    table = capsys.readouterr().out
    assert "33.3%" in table
    assert "score ignored" in table
    assert "gave 100% to every design that didn't crash" in table
    for design, told in zip(run.designs, ["33.3% (30% to 36%)", "is ignored"], strict=True):
        show_design(design, Wiring.of([]))
        assert told in capsys.readouterr().out


def test_the_summary_offers_a_diff_with_the_best_starting_design(run):
    def diffs():
        return [shlex.split(line)[2:4] for line in summary(run) if "adas diff" in line]

    run.archive.append(start("weak", 0.1))
    assert diffs() == []
    run.archive.append(start("strong", 0.5), scored(1, 0.7), scored(2, 0.9))
    assert diffs() == [["strong", "best"]]


def test_the_summary_gives_the_score_once_if_the_best_is_the_cheapest(run):
    run.archive.append(scored(1, 0.5), scored(2, 0.5))
    said = "\n".join(summary(run))
    assert "(`cheapest`): generation 1, Design 1, the best itself." in said
    assert said.count("50%") == 1
