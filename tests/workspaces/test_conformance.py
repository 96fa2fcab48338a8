"""Commands in a workspace, under each isolation that this machine offers."""

import re

import pytest

from adas.sandbox.workspaces import commands
from adas.sandbox.workspaces.folders import File, as_file
from tests.machine import CONFINEMENTS, confined_by
from tests.workspaces.helpers import contents, folder_of, opened

STATE = "find . | sort; find . -type f -perm -100; find . -type f | sort | xargs cat; readlink l"


@pytest.fixture(scope="module", params=[*CONFINEMENTS, "none"])
def box(request):
    with confined_by(request.param) as sandbox:
        yield sandbox


def test_commands_and_operations_share_the_files(box):
    with opened({"a": "1\n", "d/b": "1\n", "same": ""}, box.shell) as (workspaces, do):
        do("write", "w", "written\n")
        ran = do(
            "run",
            "cat a w; rm -r d; printf '\\0' > bin; chmod +x a; touch same; echo e >&2; exit 3",
        )
        assert ran == {"ok": False, "exit_code": 3, "stdout": "1\nwritten\n", "stderr": "e\n"}
        do("edit", "w", "written", "edited")
        assert do("run", "cat w; test -x a")["stdout"] == "edited\n"
        assert {path: as_file(change) for path, change in workspaces.changes().items()} == {
            "a": File(b"1\n", "100755"),
            "bin": File(b"\0"),
            "d/b": None,
            "w": File(b"edited\n"),
        }
        assert contents(workspaces.start).keys() == {"a", "d/b", "same"}


def test_a_change_that_keeps_size_and_time_is_found(box):
    with opened({"a": "0"}, box.shell) as (_, do):
        for digit in "123456":
            do("run", f"cp -p a $HOME/a; printf {digit} > a; touch -r $HOME/a a")
            assert do("read", "a") == digit


def test_tests_run_by_name_leave_no_caches_and_say_the_same_twice(box):
    test = "import lib\ndef test_a(tmp_path):\n    assert lib.x == (object(), tmp_path)\n"
    results = []
    for _ in range(2):
        with opened({"lib.py": "x = 1", "test_a.py": test}, box.shell) as (workspaces, do):
            results.append(do("run", "python -m compileall -q . && pytest; pwd; ls -l lib.py"))
            assert workspaces.changes() == {}
    assert "\n1 failed\n" in results[0]["stdout"]
    assert results[0] == results[1]


def test_links_and_pipes_lead_nowhere(box, tmp_path):
    folder_of(tmp_path, {"secret": "mine"})
    with opened({"a": "1", "d/secret": "1"}, box.shell) as (workspaces, do):
        do(
            "run",
            f"rm -r a d; mkfifo a pipe; ln -s {tmp_path} d; ln -s {tmp_path}/secret s; ln -s a in",
        )
        for path in ("s", "d/secret"):
            assert "is a link" in do("read", path)
            assert "is a link" in do("write", path, "x")
        assert "no file" in do("read", "a")
        do("write", "pipe", "now a file")
        assert do("run", "cat pipe")["stdout"] == "now a file"
        expected = {"a": None, "d/secret": None, "in": {"link": "a"}, "pipe": "now a file"}
        assert workspaces.changes() == expected
    assert contents(tmp_path) == {"secret": File(b"mine")}


def test_a_command_sees_no_key_and_nothing_of_the_users(box, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-mine")
    folder_of(tmp_path, {"hidden": "sk-mine"})
    with opened({"a": "1"}, box.shell, tests={"test_hidden.py": "sk-mine"}) as (workspaces, do):
        assert "sk-mine" not in str(do("run", "env; grep -r sk- ."))
        if box.isolation != "none":
            assert "sk-mine" not in str(
                do("run", f"cat {tmp_path}/hidden; echo > {workspaces.start}/a")
            )
            assert contents(workspaces.start) == {"a": File(b"1")}


def test_a_commands_processes_end_with_it_and_its_files_outlive_a_stop(box):
    with opened({}, box.shell) as (workspaces, do):
        do("run", "(while :; do echo x >> log; sleep 0.01; done) & until test -s log; do :; done")
        log = do("read", "log")
        ran = do("run", "echo kept > a; while :; do :; done", timeout=1)
        assert not ran["ok"]
        assert "Stopped" in ran["stderr"]
        assert do("run", "cat a log")["stdout"] == f"kept\n{log}"
        assert workspaces.changes() == {"a": "kept\n", "log": log}


@pytest.mark.parametrize(
    "line",
    [
        "chmod 000 a d .",
        'cd ..; rm -rf "$OLDPWD"',
        "touch \"$(printf 'bad\\377')\"",
        "for i in $(seq 20); do n=$(printf %0250d 0); mkdir $n; cd $n; done; touch x",
    ],
)
def test_nothing_that_a_command_leaves_stops_the_trial(box, line):
    with opened({"a": "1", "d/b": "1"}, box.shell) as (workspaces, do):
        do("run", line)
        do("write", "d/c", "2")
        assert do("run", "cat d/c")["stdout"] == "2"
        assert workspaces.changes().keys() <= {"a", "d/b", "d/c"}


def test_a_replay_of_any_first_steps_gives_the_same_files_and_runs_only_the_rest(box):
    steps = [
        ("run", "echo 1 >> log; mkdir -p empty build; echo built > build/app; ln -s log l"),
        ("write", "empty/x", "x"),
        ("run", "echo 2 >> log; rm empty/x d/b; rmdir d; echo file > d; chmod +x log"),
        ("edit", "log", "2", "two"),
        ("run", "echo 3 >> log; rm a; mkdir a; cp build/app a/"),
    ]
    start = {"a": "a", "d/b": "b", ".gitignore": "build/\n"}
    with opened(start, box.shell) as (workspaces, do):
        recorded = [workspaces.perform(0, name, args)[1] for name, *args in steps]
        state, changes = do("run", STATE), workspaces.changes()
    assert changes.keys() == {"a", "a/app", "d", "d/b", "l", "log"}
    assert "1\ntwo\n3\n" in state["stdout"]
    for kept in [range(count) for count in range(1, 6)] + [(1, 2), (0, 4)]:
        with opened(start, box.shell) as (workspaces, do):
            for number, step in enumerate(steps):
                workspaces.replay(0, recorded[number]) if number in kept else do(*step)
            assert (do("run", STATE), workspaces.changes()) == (state, changes)


def test_forks_have_folders_of_their_own(box):
    with opened({".gitignore": "built"}, box.shell) as (workspaces, do):
        do("run", "echo 0 > built")
        workspaces.fork(0, 1)
        do("run", "echo 1 >> built", id=1)
        assert [do("run", "cat built", id=id)["stdout"] for id in (0, 1)] == ["0\n", "0\n1\n"]


def test_long_output_can_be_read_in_full_even_after_a_replay(box):
    with opened({}, box.shell) as (workspaces, do):
        ran, changes = workspaces.perform(0, "run", ["seq 20000"])
        assert do("run", "ls -A")["stdout"] == ""
    note = r'\[.*read\("(.*)", start=(\d+), end=(\d+).*\]\n'
    head, *rest, tail = re.split(note, ran["stdout"])
    with opened() as (workspaces, do):
        workspaces.replay(0, changes)
        assert (head + do("read", *rest) + tail).split() == [str(n) for n in range(1, 20001)]
        assert (do("files"), workspaces.changes()) == ([], {})


def test_changes_that_are_too_large_to_keep(box, monkeypatch):
    monkeypatch.setattr(commands, "MAX_CHANGED_BYTES", 5000)
    monkeypatch.setattr(commands, "MAX_IGNORED_BYTES", 5000)
    with opened({".gitignore": "*.o"}, box.shell) as (workspaces, do):
        ran, changes = workspaces.perform(0, "run", ["seq 9000 | tee big big.o | wc -c > small"])
        assert "Undone: big." in ran["stderr"]
        assert changes.keys() == {"small"}
        assert do("run", "ls")["stdout"] == "big.o\nsmall\n"
