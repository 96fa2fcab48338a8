"""What a workspace starts with."""

import os

import pytest

from adas.errors import InputError
from adas.records.tasks import Task
from adas.sandbox.workspaces import repositories
from adas.sandbox.workspaces.folders import File, as_change, read_file
from adas.sandbox.workspaces.ignoring import ignored_by
from adas.sandbox.workspaces.starts import start_folder
from tests.workspaces.helpers import checkout, contents, folder_of, git

SCRIPT = File(b"#!/bin/sh\r\n\xff", "100755")
SHOWN = {"a.py": "1", ".gitignore": "*.log\nbuild/\n", ".env.example": "", "run": as_change(SCRIPT)}
SHOWN |= {"d/up": {"link": ".."}, "same": {"link": "d/../a.py"}}
PRIVATE = {".env": "KEY", "d/.env.local": "KEY", "d/__pycache__/a.pyc": ""}
PRIVATE |= {"abs": {"link": "/etc"}, "out": {"link": "../x"}, "round": {"link": "d/up/.."}}
PRIVATE |= {"history": {"link": ".git"}, "loop": {"link": "loop"}}
IGNORED = {"x.log": "", "build/x": ""}


def start(**task):
    return start_folder(Task(inputs="x", **task))


def test_a_working_tree_is_copied_as_it_is_now(tmp_path):
    repo = checkout(tmp_path, SHOWN | PRIVATE | {"deleted": "", "tracked.log": ""})
    folder_of(repo, IGNORED | {"a.py": "2", "deleted": None, "new.py": "", "local": ""})
    (repo / ".git/info/exclude").write_text("local\n")
    checkout(repo / "vendor", {"v.py": "", ".env": ""})
    files = contents(folder := start(repo=str(repo)))
    assert files.keys() == {*SHOWN, "new.py", "tracked.log", "vendor/v.py"}
    assert (files["a.py"], files["run"]) == (File(b"2"), SCRIPT)
    assert not list(folder.rglob(".git"))


def test_a_plain_folder_is_read_by_the_same_rules(tmp_path):
    folder_of(tmp_path, SHOWN | PRIVATE | IGNORED | {"venv/pyvenv.cfg": "", "venv/bin/x": ""})
    os.mkfifo(tmp_path / "pipe")
    assert contents(start(repo=str(tmp_path))).keys() == SHOWN.keys()


def test_a_folder_that_its_checkout_ignores_is_still_read(tmp_path):
    folder_of(checkout(tmp_path, {".gitignore": "*\n"}), {"project/a": ""})
    assert contents(start(repo=str(tmp_path / "project"))).keys() == {"a"}


def test_a_tracked_folder_that_became_a_link_is_not_followed(tmp_path):
    folder_of(tmp_path / "outside", {"a": "secret"})
    repo = folder_of(checkout(tmp_path / "repo", {"d/a": ""}), {"d": {"link": "../outside"}})
    assert contents(start(repo=str(repo))) == {}


def test_a_commit_is_read_from_history_with_the_tasks_files_over_it(tmp_path):
    repo = checkout(tmp_path, SHOWN | PRIVATE | {".gitattributes": "a.py export-ignore", "d/b": ""})
    commit = git(repo, "rev-parse", "HEAD")
    git(folder_of(repo, {"a.py": "the fix"}), "commit", "-qam", "Fix")
    files = contents(start(repo=str(repo), commit=commit, start={"d/b": "bug"}))
    assert files.keys() == {*SHOWN, ".gitattributes", "d/b"}
    assert (files["a.py"], files["run"], files["d/b"]) == (File(b"1"), SCRIPT, File(b"bug"))
    assert contents(start(repo=str(repo / "d"), commit=commit)).keys() == {"b"}


def test_equal_starts_are_kept_once_and_a_task_keeps_its_own(tmp_path):
    task = Task(inputs="x", repo=str(checkout(tmp_path, {"a": "1"})))
    first = start_folder(task)
    assert first == start(start={"a": "1"}) == start(repo=str(tmp_path), commit="HEAD")
    folder_of(tmp_path, {"a": "2"})
    assert start_folder(task) == first != start(repo=str(tmp_path))


def test_a_start_that_is_unused_for_long_is_removed():
    old, recent = start(start={"a": "old"}), start(start={"a": "recent"})
    os.utime(old, (0, 0))
    new = start(start={"a": "new"})
    assert set(new.parent.iterdir()) == {recent, new}


def test_the_users_git_configuration_runs_nothing(tmp_path):
    hook = as_change(File(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat".encode(), "100755"))
    repo = checkout(tmp_path / "repo", {"hook": hook, ".gitattributes": "* filter=f diff=f"})
    for key in ("core.fsmonitor", "filter.f.clean", "filter.f.smudge", "diff.f.textconv"):
        git(repo, "config", key, str(repo / "hook"))
    assert start(repo=str(repo)) == start(repo=str(repo), commit="HEAD")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("task", "words"),
    [
        ({"start": {"../a": ""}}, "not a file inside"),
        ({"start": {"a": "", "a/b": ""}}, "a file and a folder"),
        ({"repo": "missing"}, "not a folder"),
        ({"commit": "abc"}, "no repo"),
        ({"repo": ".", "commit": "--output=x"}, "git can't read"),
    ],
)
def test_a_bad_start_is_refused(tmp_path, monkeypatch, task, words):
    monkeypatch.chdir(checkout(tmp_path, {}))
    with pytest.raises(InputError, match=words):
        start(**task)


@pytest.mark.parametrize("commit", ["", "HEAD"])
@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_BYTES"])
def test_a_large_repository_is_refused_unread(tmp_path, monkeypatch, commit, limit):
    monkeypatch.setattr(repositories, limit, 2)
    monkeypatch.setattr(repositories, "read_entry", None)
    with pytest.raises(InputError, match="over the limit"):
        start(repo=str(checkout(tmp_path, dict.fromkeys("abc", "x"))), commit=commit)


def test_patterns_mean_what_they_mean_to_git(tmp_path):
    rules = "# c\n*.log\n!keep.log\n/top\nbuild/\n!build/x\ndoc/*.txt\n**/gen/**\na/**/z\n\\#h\n"
    rules += "[^a]b\nsp \r\nst\\*\n"
    names = ["x.log", "keep.log", "top", "build", "x", "n.txt", "z", "#h", "ab", "cb", "sp", "st*"]
    folders = ["", "doc/", "doc/in/", "s/build/", "s/", "s/gen/", "a/", "a/b/c/", "s/doc/"]
    paths = {folder + name for folder in folders for name in [*names, "sta"]} - {"s/build"}
    folder_of(
        tmp_path, dict.fromkeys(paths, "") | {".gitignore": rules, "s/.gitignore": "!*.log\n/x"}
    )
    git(tmp_path, "init", "-q")
    by_git = set(git(tmp_path, "ls-files", "-oi", "--exclude-standard").split("\n"))
    assert 20 < len(by_git) < len(paths) - 20
    assert set(filter(ignored_by(lambda path: read_file(tmp_path, path)), paths)) == by_git
