import shutil
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adas.errors import AdasError, InputError
from adas.records.calls import Call
from adas.records.designs import Attempt
from adas.store.journal import Journal


def note(key, text=""):
    return Attempt(scope="s", key=str(key), outcome="failed", reason=text)


@settings(max_examples=50)
@given(st.lists(st.text(), min_size=1, max_size=4), st.data())
def test_a_cut_at_any_byte_loses_only_the_torn_line(tmp_path_factory, texts, data):
    path = tmp_path_factory.mktemp("journal") / "j.jsonl"
    journal = Journal(path)
    lines = [journal.add(note(key, text)) for key, text in enumerate(texts)]
    kept = path.read_bytes()[: data.draw(st.integers(0, path.stat().st_size))]
    path.write_bytes(kept)
    reopened = Journal(path)
    assert path.read_bytes() == kept  # reading changes nothing
    later = reopened.add(note("later"))
    assert Journal(path).all(Attempt, "s") == [*lines[: kept.count(b"\n")], later]


@pytest.mark.parametrize(
    ("line", "message"), [("oops", "line 2"), ("[]", "line 2"), ('{"format": 99}', "newer ADAS")]
)
def test_a_damaged_line_is_named(tmp_path, line, message):
    Journal(path := tmp_path / "j.jsonl").add(note(1))
    path.write_text(f"{path.read_text()}{line}\n")
    with pytest.raises(InputError, match=message):
        Journal(path)


def test_a_closed_journal_leaves_the_next_runs_lines_alone(tmp_path):
    stale = Journal(path := tmp_path / "j.jsonl")
    stale.close()
    kept = Journal(path).add(note("new run"))
    with pytest.raises(AdasError):
        stale.add(note("late"))
    assert Journal(path).all(Attempt, "s") == [kept]


def test_a_failed_write_is_a_clear_error(tmp_path):
    with pytest.raises(AdasError, match="Can't write"):
        Journal(tmp_path / "gone" / "j.jsonl").add(note(1))


def test_no_paid_call_may_follow_a_failed_write(tmp_path):
    journal = Journal(tmp_path / "j.jsonl")
    journal.require_writable()
    journal.path.symlink_to("/dev/full" if sys.platform == "linux" else tmp_path)
    with pytest.raises(AdasError, match="Can't write"):
        journal.add(note(1))
    journal.path.unlink()
    with pytest.raises(AdasError, match="Can't write"):
        journal.require_writable()


def test_no_paid_call_may_start_on_a_nearly_full_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
    with pytest.raises(AdasError, match="nearly full"):
        Journal(tmp_path / "j.jsonl").require_writable()


def call(key, texts):
    messages = [{"role": "user", "content": text} for text in texts]
    usage = {"input_tokens": 1, "output_tokens": 1, "cost_usd": 0, "started": 0, "seconds": 0}
    return Call(
        scope="s", key=str(key), role="agent", model="m", messages=messages, text="", **usage
    )


@settings(max_examples=50)
@given(st.lists(st.lists(st.sampled_from("ab"), max_size=7), max_size=12))
def test_conversations_come_back_whole(tmp_path_factory, conversations):
    journal = Journal(tmp_path_factory.mktemp("journal") / "j.jsonl")
    calls = {"".join(texts): journal.add(call("".join(texts), texts)) for texts in conversations}
    assert Journal(journal.path).all(Call, "s") == list(calls.values())


def test_a_conversation_takes_room_in_proportion_to_its_turns(tmp_path):
    def size(turns):
        journal = Journal(tmp_path / f"{turns}.jsonl")
        for turn in range(turns):  # old messages are shortened, as in a tool loop
            journal.add(call(turn, [f"{n}" * (20 if n < turn - 3 else 200) for n in range(turn)]))
        return journal.path.stat().st_size

    assert size(90) < 2.2 * size(45)


@pytest.mark.parametrize("use", [Journal.sync, lambda journal: journal.add(note(2))])
@pytest.mark.parametrize("left", [None, b"", b"{}\n"])
def test_a_journal_that_is_taken_away_is_not_begun_again(tmp_path, use, left):
    journal = Journal(path := tmp_path / "j.jsonl")
    first = journal.add(note(1))
    path.rename(kept := tmp_path / "kept")
    if left is not None:
        path.write_bytes(left)
    for step in use, Journal.require_writable:
        with pytest.raises(AdasError, match=r"Can't write .*j\.jsonl"):
            step(journal)
    assert (path.read_bytes() if path.exists() else None) == left
    assert Journal(kept).all(Attempt, "s") == [first]
