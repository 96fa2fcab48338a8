"""Git itself judges the patches."""

import random

import pytest

from adas.errors import AdasError
from adas.sandbox.workspaces.delivery import apply_changes
from adas.sandbox.workspaces.folders import File, as_change, as_file
from adas.sandbox.workspaces.git import place_in_checkout
from adas.sandbox.workspaces.patches import patch
from tests.workspaces.helpers import checkout, contents, folder_of, git

DATA = [b"", b"\n", b"a\nb\n", b"a\nb", b"a\r\nb\r\n", b"a\r\nc", b"a\rb\x0c\n", b"\0\1\2" * 99]
DATA += [b"caf\xe9\n", "\ufeff日本\u2028語\n".encode(), b"-- a\n++ b\n\\ c\n", b"\x1b[2J\n"]
DATA += [random.Random(0).randbytes(500)]
VERSIONS = [None, *(as_change(File(data)) for data in DATA), {"link": "x"}, {"link": "y/"}]
VERSIONS += [as_change(File(data, "100755")) for data in (b"", b"a\nb\n", b"\0")]
NAMES = ["a b", "b c/c d.txt", 'q"uote', "back\\slash", "tab\t", "new\nline", "日本 語.py", "-x"]
NAMES += [" lead", "trail ", "a/b b/c", "dev/null", "\x1b[2J", "x 2020-01-01 10:00:00"]


def every_kind():
    """From each version of a file to each other, and each odd name in each kind of change."""
    pairs = {f"{i}/{j}": (a, b) for i, a in enumerate(VERSIONS) for j, b in enumerate(VERSIONS)}
    some = [None, "", "a\n", "b\n", as_change(File(b"\0")), as_change(File(b"a\n", "100755"))]
    for i, a in enumerate(some):
        pairs |= {f"n{i}{j}/{name}": (a, b) for j, b in enumerate(some) for name in NAMES}
    pairs |= {"was_file": ("a", None), "was_file/x": (None, "a")}
    pairs |= {"was_folder/x": ("a", None), "was_folder": (None, "a")}
    pairs |= {"long": ("a\n" * 600_000, "a\n" * 600_001)}
    before = {path: old for path, (old, _) in pairs.items() if old is not None}
    changes = {path: new for path, (old, new) in pairs.items() if old != new}
    after = {path: as_file(new) for path, (_, new) in pairs.items() if new is not None}
    return before, changes, after


def test_git_applies_every_kind_of_change_exactly(tmp_path):
    before, changes, after = every_kind()
    repo = folder_of(tmp_path, before)
    git(repo, "init", "-q")
    git(repo, "apply", stdin=patch(repo, changes).encode())
    assert contents(repo) == after


def test_apply_gives_the_same_files(tmp_path):
    before, changes, after = every_kind()
    start, repo = folder_of(tmp_path / "start", before), folder_of(tmp_path / "repo", before)
    apply_changes(start, changes, repo)
    assert contents(repo) == after


@pytest.mark.parametrize("where", [".", "services/api"])
def test_a_patch_for_a_sub_folder_applies_from_there_and_from_the_top(tmp_path, where):
    inner = checkout(tmp_path, {"services/api/a": "1\n", "a": "1\n"}) / "services/api"
    git(
        tmp_path / where,
        "apply",
        stdin=patch(inner, {"a": "2\n"}, place_in_checkout(inner)).encode(),
    )
    assert contents(tmp_path) == {"services/api/a": File(b"2\n"), "a": File(b"1\n")}


@pytest.mark.parametrize(
    "meanwhile",
    [
        {"a": "mine"},
        {"a": None},
        {"a": as_change(File(b"1", "100755"))},
        {"gone": "mine"},
        {"new/b": "mine"},
        {"new": "mine"},
        {"new": {"link": ".."}},
        {"new/b/c": "mine"},
        {"folder/ignored.log": "mine"},
    ],
)
def test_apply_refuses_all_if_one_touched_file_has_changed(tmp_path, meanwhile):
    files = {"a": "1", "gone": "1", "folder/x": "1"}
    start = folder_of(tmp_path / "start", files)
    repo = folder_of(folder_of(tmp_path / "repo", files), meanwhile)
    mine = contents(tmp_path)
    changes = {"a": "2", "gone": None, "new/b": "2", "folder/x": None, "folder": "2"}
    with pytest.raises(AdasError, match="changed during the run"):
        apply_changes(start, changes, repo)
    assert contents(tmp_path) == mine


def test_apply_leaves_other_edits_and_keeps_a_file_private(tmp_path):
    start = folder_of(tmp_path / "start", {"a": "1", "b": "1"})
    repo = folder_of(tmp_path / "repo", {"a": "1", "b": "mine"})
    (repo / "a").chmod(0o600)
    apply_changes(start, {"a": "2"}, repo)
    assert contents(repo) == {"a": File(b"2"), "b": File(b"mine")}
    assert (repo / "a").stat().st_mode & 0o777 == 0o600
