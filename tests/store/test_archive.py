import errno
import json

import pytest

from adas.errors import AdasError, InputError
from adas.records.designs import Design
from adas.store.archive import Archive
from adas.store.files import MAX_FILE_BYTES
from adas.store.run import Run

OLD = {"thought": {"洞察": "x"}, "code": "c", "fitness": "score: 61 / 80", "generation": 2, "x": 1}
NEW = Design(name="新しい", code="d", generation=3)


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "a.json").write_text(json.dumps([OLD], indent=2))
    return path


def test_every_published_archive_opens_and_keeps_its_values(shared_data, tmp_path):
    originals = sorted(shared_data.glob("archives/*"))
    assert originals
    for original in originals:
        (copy := tmp_path / original.name).write_bytes(original.read_bytes())
        Archive(copy).append(NEW)
        assert json.loads(copy.read_bytes())[:-1] == json.loads(original.read_bytes())
        labels = [design.label for design in Archive(copy).designs]
        assert len(set(labels)) == len(labels)


def test_it_is_saved_indented_and_unescaped(path):
    Archive(path).append(NEW)
    text = path.read_text(encoding="utf-8")
    assert text == json.dumps(json.loads(text), indent=4, ensure_ascii=False) + "\n"
    assert "洞察" in text


def test_annotating_adds_keys_and_changes_none(path):
    archive = Archive(path)
    archive.annotate(archive.designs[0], fitness="score: 1 / 80", test_fitness="new")
    assert json.loads(path.read_bytes()) == [OLD | {"test_fitness": "new"}]


def test_a_bom_crlf_and_blank_lines_read_as_clean(path):
    clean = Archive(path).designs
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert Archive(path).designs == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1"),
        ('[\n{"code":\n "c', "line 3"),
        ("{}", "a list"),
        ('[{"name": "x"}]', "entry 1: code"),
        ("[" * 100_000, "too deep"),
    ],
    ids=lambda value: value[:12],
)
def test_a_broken_archive_is_named(path, text, message):
    path.write_text(text)
    with pytest.raises(InputError, match=f"a.json.*{message}"):
        Archive(path)


def test_an_oversized_archive_is_refused_unread(path):
    with path.open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="over the limit"):
        Archive(path)


def test_a_full_disk_leaves_the_archive_whole(path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(AdasError, match="No space"):
        Archive(path).append(NEW)
    assert json.loads(path.read_bytes()) == [OLD]
    assert list(path.parent.iterdir()) == [path]


def test_best_ignores_the_meaningless_hundred_percent(path):
    sentence = "95% Bootstrap Confidence Interval: (100.0%, 100.0%), Median: 100.0%"
    path.write_text(json.dumps([{"name": "cot", "code": "c", "fitness": sentence}, OLD]))
    assert Run(path).best.label == "2"


def test_repeated_numbers_and_names_can_be_told_apart(path):
    path.write_text(json.dumps([OLD | {"name": "Twin", "code": code} for code in "ab"]))
    assert [Run(path).find(label).code for label in (2, "2.2")] == ["a", "b"]
    with pytest.raises(InputError, match=r"2, 2\.2"):
        Run(path).find("twin")
