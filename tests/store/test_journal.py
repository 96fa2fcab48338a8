import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adas.errors import AdasError, InputError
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
