"""The operations that need no shell."""

import base64
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adas.sandbox.workspaces.folders import File, as_change, lay_changes
from adas.sandbox.workspaces.output import trim, without_varying
from adas.sandbox.workspaces.trial import MAX_SHOWN, MAX_WORKSPACES, Workspaces
from tests.workspaces.helpers import contents, folder_of, no_shell, opened

CODE = "def total(items):\n    result = 0\n    for item in items:\n        result += item.price\n"


def test_an_unused_workspace_reads_nothing():
    with Workspaces(no_shell, no_shell) as workspaces:
        workspaces.replay(0, {})
        assert workspaces.changes() == {}


def test_files_are_listed_read_written_and_edited():
    with opened({"src/a.py": CODE, "b.txt": "b"}) as (workspaces, do):
        assert do("write", "./src/new/c.py", "c\n") == "Wrote src/new/c.py."
        assert do("edit", "src/a.py", "= 0", "= 1") == "Edited src/a.py at line 2."
        assert do("files") == ["b.txt", "src/a.py", "src/new/c.py"]
        assert do("files", "src/") == do("files", "*.py") == ["src/a.py", "src/new/c.py"]
        assert do("read", "src/a.py", start="2", end=2) == "    result = 1\n"
        assert "-    result = 0\n+    result = 1\n" in do("diff")
        do("edit", "src/a.py", "= 1", "= 0")
        assert workspaces.changes() == {"src/new/c.py": "c\n"}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (("edit", "src/a.py", "result += item.cost", "x"), "line 4:\n        result += item.price"),
        (("edit", "src/a.py", "result = 0\nfor item in items:", "x"), "indentation"),
        (("edit", "src/a.py", "result", "x"), "more than once, at lines 2, 4"),
        (("edit", "src/a.py", "for x in xs:", "for item in items:"), "made already"),
        (("edit", "src/a.py", "#### ???", "x"), "Nothing in it is similar"),
        (("edit", "src/a.py", "", "x"), "use write"),
        (("edit", "src/a.py", "a"), "Usage: edit(path, old, new)"),
        (("edit", "a.py", "a", "b"), "Similar: src/a.py"),
        (("read", "src"), "is a folder"),
        (("read", "src/a.py", 9), "lines are 1 to 4"),
        (("read", "src/a.py", "top"), "top"),
        (("read", "../x"), "not a file inside"),
        (("write", "/tmp/x", ""), "not a file inside"),
        (("write", "a\0", ""), "not a file inside"),
        (("write", "x" * 300, ""), "not a file inside"),
        (("write", "src", ""), "while src/a.py is one"),
        (("write", "src/a.py/b", ""), "while src/a.py is one"),
        (("write", "b", {"a": 1}), "must be a string"),
        (("close",), "can only files, read"),
    ],
)
def test_a_mistake_says_why_and_changes_nothing(call, words):
    with opened({"src/a.py": CODE}) as (workspaces, do):
        result = do(*call)
        assert result.startswith("Error: ")
        assert words in result
        assert workspaces.changes() == {}


def test_an_edit_keeps_line_ends_foreign_bytes_and_the_executable_bit(tmp_path):
    script = File(b"# caf\xe9\r\none\r\ntwo\r\n", "100755")
    with opened(repo=str(folder_of(tmp_path, {"s": as_change(script)}))) as (workspaces, do):
        do("edit", "s", "one\ntwo", "1\n2")
        do("edit", "s", "2", "2\n3")
        assert (
            base64.b64decode(workspaces.changes()["s"]["base64"]) == b"# caf\xe9\r\n1\r\n2\r\n3\r\n"
        )
        do("write", "s", "new")
        assert workspaces.changes()["s"]["executable"]


def test_ignored_and_private_files_are_not_handed_in():
    with opened({".gitignore": "*.db\n", "tracked.db": "a"}) as (workspaces, do):
        for path in ("x.db", ".env", "sub/.git/config", ".GIT/hooks/pre-commit"):
            assert "won't be handed in" in do("write", path, "x")
        do("write", "tracked.db", "b")
        do("write", ".env.example", "KEY=")
        assert workspaces.changes() == {"tracked.db": "b", ".env.example": "KEY="}
        assert do("read", "x.db") == "x"


def test_forks_go_their_own_ways():
    with opened({"a": "0"}) as (workspaces, do):
        do("write", "b", "both")
        workspaces.fork(0, 7)
        do("write", "a", "first")
        do("write", "a", "fork", id=7)
        assert workspaces.changes(0) == {"a": "first", "b": "both"}
        assert workspaces.changes(7) == {"a": "fork", "b": "both"}
        assert do("files", id=8) == "Error: There is no workspace 8."
        with pytest.raises(ValueError, match=f"may have {MAX_WORKSPACES}"):
            [workspaces.fork(0, 100 + number) for number in range(MAX_WORKSPACES)]


def test_an_agent_gets_long_results_in_parts_and_code_gets_them_whole():
    text = "".join(f"line {number}\n" for number in range(1, 9001))
    many = {f"data/{number}.txt": "" for number in range(400)}
    with opened({"long.txt": text, "src/a.py": ""} | many) as (_, do):
        assert do("read", "long.txt") == text
        shown = do("read", "long.txt", 101, for_agent=True)
        assert len(shown) < MAX_SHOWN + 200
        head, first, last, tail = re.split(r"\[.*start=(\d+), end=(\d+).*\]\n", shown)
        assert head + do("read", "long.txt", first, last) + tail == do("read", "long.txt", 101)
        assert do("files", for_agent=True) == "data/ (400 files)\nlong.txt\nsrc/a.py"
        assert do("files", "data", for_agent=True).count("\n") == 399


def test_old_designs_are_shown_as_many_whole_files_as_fit():
    with opened({"big": "x" * 90, "a": "x" * 20, "b": "x" * 20, "bin": "\0"}) as (workspaces, _):
        assert workspaces.starting_text(100) == ({"a": "x" * 20, "b": "x" * 20}, ["big", "bin"])


@settings(max_examples=60)
@given(st.text("ab\n", min_size=30, max_size=80))
def test_trimming_names_every_line_that_it_cuts(text):
    cut = []
    shown = trim(text, 20, lambda *lines: cut.extend(lines) or "")
    head, tail = re.split(r"\[.*\]", shown)
    lines = text.split("\n")
    assert head.split("\n")[: cut[0] - 1] == lines[: cut[0] - 1]
    assert tail.endswith("\n".join(lines[cut[1] :]))


@pytest.mark.parametrize(
    "template",
    [
        "===== 1 failed, 2 passed in 0.{0}s ====",
        "3 passed, 1 warning in 61.{0}s (0:01:01)",
        "Ran 2 tests in 0.{0}s",
        "0.{0}s call     test_a.py::test_b",
        "test result: ok. 1 passed; 0 failed; finished in 0.{0}s",
        "ok  \texample.com/m\t0.{0}s",
        "--- PASS: TestA (0.{0}s)",
        "# duration_ms 4.{0}\n",
        "-rw-r--r-- 1 me me 12 Mar  3 10:{0} a.py",
        "<A object at 0x7f00aa00{0}>",
        "<MagicMock name='a' id='1400{0}'>",
        "/tmp/tmpabcdef{0}/a /tmp/pytest-of-me/pytest-{0}/test_a0",
    ],
)
def test_what_varies_is_taken_out(template):
    assert without_varying(template.format(11)) == without_varying(template.format(42))


def test_a_programs_own_numbers_stay():
    text = "assert 0.12 == 0.13\nboil 2 eggs in 3.5s\nmask = 0x7f00aa00\n=== 3 passed? ===\n"
    assert without_varying(text) == text


def test_laying_changes_never_writes_through_a_link(tmp_path):
    outside = folder_of(tmp_path / "outside", {"a": "mine", "b": "mine"})
    links = {name: {"link": str(outside)} for name in ("d", "e")} | {"f": {"link": "../outside/a"}}
    folder = folder_of(tmp_path / "inside", links)
    lay_changes({"d/a": "new", "e/b": None, "f": "new", "g": links["d"], "g/a": "new"}, folder)
    assert contents(outside) == {"a": File(b"mine"), "b": File(b"mine")}
    assert contents(folder)["d/a"] == contents(folder)["f"] == File(b"new")
    with pytest.raises(ValueError, match="not a path inside"):
        lay_changes({"../outside/a": ""}, folder)


def test_a_starting_file_that_is_written_whole_keeps_its_form():
    with opened({"a.cs": "\ufeffa\r\nb\r\n", "mixed": "a\r\nb\n"}) as (workspaces, do):
        do("write", "new", "a\r\n")
        for path in ("a.cs", "mixed", "new"):
            do("write", path, "a\nc\n")
        assert workspaces.changes() == {
            "a.cs": "\ufeffa\r\nc\r\n",
            "mixed": "a\nc\n",
            "new": "a\nc\n",
        }


def test_letters_that_could_not_be_read_are_not_written_back(tmp_path):
    (tmp_path / "old.ini").write_bytes("café\n".encode("cp1252"))
    with opened(repo=str(tmp_path)) as (workspaces, do):
        assert "Use edit" in do("write", "old.ini", do("read", "old.ini") + "more\n")
        assert workspaces.changes() == {}
