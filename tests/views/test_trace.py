"""`adas trace`, and the transcript that it shares with the page."""

import pytest

from adas import run_search
from adas.errors import InputError
from adas.records.calls import Call
from adas.records.designs import Attempt
from adas.store.run import Run
from adas.views.trace import HELD_OUT, show_meta, show_trial
from adas.views.transcript import conversation_turns
from simulation.server import tool_call
from tests.designs import DOUBLE, SQUARER, by_turn
from tests.views.runs import scored


def test_a_tool_loop_is_shown_turn_by_turn_with_each_message_once(
    server, tmp_path, monkeypatch, capsys, written
):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    server.agent = by_turn(
        tool_call("write", path="main.py", text=SQUARER["main.py"]),
        tool_call("run", command="python main.py 111"),
        {"summary": "All done."},
    )
    models = {"model": "m", "base_url": server.url, "judge_samples": 1}
    task = DOUBLE | {"start": {"main.py": "pass\n"}}
    run = run_search(
        [task], archive=tmp_path / "run.json", seeds=["shell_agent"], n_generation=0, **models
    )
    show_trial(run, run.best, None)
    page = written(run, traces=True).read_text()
    for text in (capsys.readouterr().out, page):
        assert text.count("# Instruction") == text.count("python main.py 111") == 1
        order = ["turn 1", "calls write", "turn 2", "calls run", "turn 3", "12321\n", "All done."]
        places = [text.index(words, text.index("turn 1")) for words in order]
        assert places == sorted(places)
        assert "+print(int(sys.argv[1]) ** 2)" in text
        assert "It printed:\n9" in text
    assert "write × 1, run × 1" in page


def test_messages_that_were_shortened_are_not_shown_again():
    def call(*contents):
        roles = ["system", "user", *["assistant", "user"] * 2]
        messages = [{"role": r, "content": c} for r, c in zip(roles, contents, strict=False)]
        usage = {"input_tokens": 1, "output_tokens": 1, "cost_usd": 0, "started": 0, "seconds": 0}
        return Call(
            role="agent", model="m", messages=messages, text=f"said {len(messages)}", **usage
        )

    calls = [
        call("rules", "task"),
        call("rules", "task", "said 2", "long output"),
        call("rules", "task", "said 2", "lo...", "said 4", "newest"),
        call("rules", "another task"),
    ]
    turns = list(conversation_turns("Agent", calls))
    shown = [[part.text for part in turn.parts[:-1]] for turn in turns]
    assert shown == [["rules", "task"], ["long output"], ["newest"], ["another task"]]
    assert ["shortened" in turn.note for turn in turns] == [False, False, True, False]


def test_a_held_out_task_is_called_one(climb, capsys):
    valid, held_out = climb.tasks.valid[0], climb.tasks.test[0]
    for wanted in (held_out.id, str(len(climb.tasks.valid) + 1)):
        show_trial(climb, climb.best, wanted)
        output = capsys.readouterr().out
        assert f"on held-out task {held_out.id}\n{HELD_OUT}" in output
    show_trial(climb, climb.best, None)
    output = capsys.readouterr().out
    assert f"on validation task {valid.id}" in output
    assert f"-- target\n{valid.targets}" in output
    assert "held-out" not in output
    with pytest.raises(InputError, match="no repeat 9"):
        show_trial(climb, climb.best, valid.id, 9)


def test_an_imported_design_has_no_trace(run):
    run.path.write_text('[{"name": "Old", "code": "", "generation": 1, "fitness": "79 / 80"}]')
    run = Run(run.path)
    with pytest.raises(InputError, match=r"imported .* has no trace.* --rescore --n_generation 0"):
        show_trial(run, run.best, None)
    with pytest.raises(InputError, match="imported"):
        show_meta(run, run.best)


def test_a_refusal_is_told_once(run, capsys):
    run.archive.append(design := scored(1, 0.5))
    usage = {"input_tokens": 1, "output_tokens": 1, "cost_usd": 0, "started": 0, "seconds": 0}
    run.journal.add(
        Call(scope="generation/1", role="meta", model="m", messages=[], text="", **usage)
    )
    for outcome, code in [("rejected", "a"), ("rejected", "b"), ("refused", "b")]:
        told = {"outcome": outcome, "name": code, "code": code, "reason": "A copy."}
        run.journal.add(Attempt(scope="generation/1", key=outcome + code, **told))
    show_meta(run, design)
    assert capsys.readouterr().out.endswith("\nRejected: a. A copy.\nRefused: b. A copy.\n")
