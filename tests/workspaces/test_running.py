"""`adas run` and `run_design` on a repository, with a scripted engineer."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from adas import AdasError, run_design
from adas.sandbox.workspaces import repositories
from adas.sandbox.workspaces.folders import EXECUTABLE, File
from simulation.server import error, tool_call
from tests.designs import forward, quick_search, sums
from tests.workspaces.helpers import checkout, contents, folder_of, git

PROJECT = {
    "lib.py": "def double(x):\n    return x\n",
    "test_lib.py": "from lib import double\n\ndef test_double():\n    assert double(2) == 4\n",
    "old.txt": "obsolete\n",
    ".gitignore": "build/\n",
}
FIX = tool_call("edit", path="lib.py", old="return x", new="return 2 * x")
FIXED = "def double(x):\n    return 2 * x\n"
RUN = ("run", "shell_agent", "--model", "m", "--task", "Mend double.")
CHECK = "python -c 'import lib; assert lib.double(2) == 4, \"not doubled\"'"


@pytest.fixture
def repo(tmp_path):
    return checkout(tmp_path / "repo", PROJECT)


@pytest.fixture
def run(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(design="shell_agent", **options):
        if "\n" in design:
            (tmp_path / "design.py").write_text(design)
            design = "design.py"
        return run_design(design, "Mend double.", model="m", base_url=server.url, **options)

    return run


def engineer(server, *steps):
    """Takes these steps in turn, and then hands in. A function is called for its step."""

    def reply(request):
        step = [*steps, '{"summary": "Done."}'][len(request.results)]
        return step() if callable(step) else step

    server.agent = reply


def shell(line):
    return tool_call("run", command=line)


def test_the_printed_patch_is_all_the_work_and_nothing_else(adas, server, repo):
    line = r"rm old.txt; printf '\0\377' > a.bin; echo ls > go.sh; chmod +x go.sh; mkdir build"
    engineer(server, FIX, shell(f"{line}; touch build/x .env; pytest -q"))
    folder_of(repo, {"notes.txt": "uncommitted\n"})
    before = contents(repo)
    result = adas(*RUN, "--repo", repo, "--test_command", "pytest -q")
    assert contents(repo) == before
    assert "pytest -q" in server.requests[0].text
    assert result.stderr.splitlines()[-1] == "Tests passed (pytest -q): 1 passed."

    git(repo, "apply", stdin=result.stdout.encode())
    del before["old.txt"]
    new = {"a.bin": File(b"\0\xff"), "go.sh": File(b"ls\n", EXECUTABLE)}
    assert contents(repo) == before | new | {"lib.py": File(FIXED.encode())}


def test_the_user_can_follow_each_step(adas, server, repo):
    missed = tool_call("edit", path="lib.py", old="return y", new="")
    engineer(server, tool_call("read", path="lib.py"), missed, FIX)
    lines = adas(*RUN, "--repo", repo).stderr.splitlines()
    start = lines.index("  workspace.files(): 4 items")
    assert "Error: lib.py is unchanged." in lines.pop(start + 4)
    assert lines[start + 1 : start + 7] == [
        "Engineer 1: uses 1 tool",
        "  workspace.read('lib.py'): 2 lines",
        "Engineer 1: uses 1 tool",
        "Engineer 1: uses 1 tool",
        "  workspace.edit('lib.py'): Edited lib.py at line 2.",
        'Engineer 1: {"summary": "Done."}',
    ]


def test_agents_see_uncommitted_work_and_nothing_private(run, server, repo, tmp_path):
    folder_of(repo, {"once.txt": "SECRET of history"})
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "SECRET subject")
    folder_of(tmp_path, {"outside.txt": "SECRET outside"})
    private = {".env": "SECRET=1", "build/x": "SECRET built", "out": {"link": "../outside.txt"}}
    folder_of(repo, {"once.txt": None, "old.txt": "edited", "new.txt": "untracked"} | private)
    engineer(server, shell("ls -A; grep -R '' ."), FIX)
    run(repo=repo)
    seen = server.requests[-1].results[0]
    assert "old.txt:edited" in seen
    assert "new.txt:untracked" in seen
    assert {".git", ".env", "build", "out", "once.txt"}.isdisjoint(seen.split())
    assert not any("SECRET" in json.dumps(request.body) for request in server.requests)


def test_a_design_without_a_workspace_sees_the_files_and_is_laid_over_them(run, server, repo):
    server.agent = lambda request: {"answer": {"lib.py": FIXED, ".env": "A=1"}}
    output = run("cot", repo=repo, test_command=CHECK, apply=True)
    assert "def test_double" in server.requests[0].last
    assert output.tests["ok"]
    assert git(repo, "status", "--short") == "M lib.py"


def test_failed_tests_give_status_1_with_the_cause_and_keep_the_work(adas, server, repo):
    engineer(server, tool_call("edit", path="lib.py", old="return x", new="return 3 * x"))
    result = adas(*RUN, "--repo", repo, "--test_command", CHECK, "--apply", "--json", status=1)
    printed = json.loads(result.stdout)
    assert "+    return 3 * x" in printed["patch"]
    assert printed["tests"]["ok"] is False
    assert "not doubled" in printed["tests"]["stderr"]
    assert "AssertionError: not doubled" in result.stderr.splitlines()[-1]
    assert "3 * x" in (repo / "lib.py").read_text()


def test_the_test_command_sees_only_what_the_user_gets(run, server, repo):
    engineer(server, FIX, shell("mkdir build; touch build/needed"))
    assert not run(repo=repo, test_command="test -e build/needed").tests["ok"]


def test_apply_refuses_a_file_that_changed_meanwhile_and_keeps_the_patch(run, server, repo):
    def user_edits():
        folder_of(repo, {"lib.py": "mine\n"})
        return tool_call("write", path="new.py", text="")

    engineer(server, FIX, user_edits)
    with pytest.raises(AdasError, match=r"Nothing was applied: lib\.py changed") as raised:
        run(repo=repo, apply=True)
    assert git(repo, "status", "--short") == "M lib.py"
    git(repo, "checkout", ".")
    git(repo, "apply", str(raised.value).split()[-1])
    assert (repo / "lib.py").read_text() == FIXED
    assert "new.py" in raised.value.output.patch


def test_what_cannot_work_is_refused_before_any_call(run, server, repo, monkeypatch):
    monkeypatch.setattr(repositories, "MAX_FILES", 3)
    for options, words in [
        ({"repo": repo}, "over the limit of 3 files"),
        ({"repo": repo / "nowhere"}, "not a folder"),
        ({"apply": True}, "needs --repo"),
        ({"out": repo}, "not an empty folder"),
        ({"out": repo / "lib.py", "force": True}, "not an empty folder"),
        ({"test_command": " "}, "is empty"),
    ]:
        with pytest.raises(AdasError, match=words) as raised:
            run(**options)
        assert raised.value.status == 2
    assert not server.requests + server.contacts


def test_force_loses_no_file_that_agents_never_saw(run, server, repo, caplog):
    server.agent = lambda request: {"answer": {"lib.py": FIXED}}
    run("cot", out=repo, force=True)
    assert git(repo, "status", "--short") == "M lib.py"
    assert "Replaced lib.py, which no agent had read" in caplog.messages[-1]
    shutil.copy(f"{caplog.messages[-1].split()[-1]}/lib.py", repo)
    assert git(repo, "status", "--short") == ""


def test_out_gets_the_whole_project_and_the_repository_is_untouched(run, server, repo, tmp_path):
    engineer(server, FIX)
    run(repo=repo, out=tmp_path / "copy")
    assert contents(tmp_path / "copy") == contents(repo) | {"lib.py": File(FIXED.encode())}
    assert git(repo, "status", "--short") == ""


@pytest.mark.parametrize(
    ("steps", "flags"),
    [([], ["--test_command", "python app.py"]), ([shell("python app.py")], [])],
    ids=["the user's test", "a command of the team's"],
)
def test_a_missing_package_is_named_and_not_installed(adas, server, repo, steps, flags):
    engineer(server, tool_call("write", path="app.py", text="import bs4\n"), *steps)
    result = adas(*RUN, "--repo", repo, *flags, status=len(flags) // 2)
    assert "--with beautifulsoup4" in result.stderr.splitlines()[-1]


def test_no_package_is_advised_for_a_module_that_the_team_then_wrote(run, server, repo):
    engineer(
        server, shell("python -c 'import rates'"), tool_call("write", path="rates.py", text="")
    )
    assert run(repo=repo).advice == ""


def test_the_teams_last_test_run_is_the_result(adas, server, repo):
    engineer(server, shell("pytest -q | tail"), FIX)
    result = adas(*RUN, "--repo", repo)
    assert "Tests failed (pytest -q | tail). Files were edited after that run." in result.stderr
    assert "assert 2 == 4" in result.stderr


def test_a_test_run_in_a_discarded_fork_says_nothing(run, repo):
    lines = ["fork = self.workspace.fork()", "fork.write('test_a.py', 'import unittest')"]
    lines += ["fork.run('python test_a.py')", "self.workspace.write('a', '')", "return 'done'"]
    output = run(forward("\n".join(lines)), repo=repo)
    assert (output.tests, output.files) == (None, {"a": ""})


def test_the_teams_tests_are_saved_and_replace_none(run, repo):
    tests = {"test_lib.py": "import lib\ndef test_zero():\n    assert lib.double(0) == 0\n"}
    lines = f"files = {{'lib.py': {FIXED!r}}}\nself.run_tests(files, {tests!r})\nreturn files"
    assert run(forward(lines), repo=repo, apply=True).tests["ok"]
    assert (repo / "test_lib.py").read_text() == PROJECT["test_lib.py"]
    assert (repo / "test_lib_team.py").read_text() == tests["test_lib.py"]


def test_a_stop_keeps_the_work_so_far_and_resumes_without_repeating_it(run, server, repo, tmp_path):
    first = shell("head -c 9 /dev/urandom | base64 > random.txt")
    engineer(server, first, error(401, "no"))
    with pytest.raises(AdasError) as raised:
        run(repo=repo, apply=True, out=tmp_path / "app")
    made = raised.value.output.files["random.txt"]
    assert (tmp_path / "app/random.txt").read_text() == made
    assert git(repo, "status", "--short") == ""

    engineer(server, None, FIX)
    assert run(repo=repo, out=tmp_path / "app").files == {"lib.py": FIXED, "random.txt": made}
    assert (tmp_path / "app/lib.py").read_text() == FIXED


def test_a_design_that_fails_still_prints_its_patch(adas, repo):
    adas.write("mine.py", forward("self.workspace.write('half.py', 'x = 1')\nreturn 1 / 0"))
    result = adas("run", "mine.py", "--task", "x", "--repo", repo, "--apply", status=1)
    assert "ZeroDivisionError" in result.stderr
    assert "+++ b/half.py" in result.stdout
    assert not (repo / "half.py").exists()


def test_two_runs_with_the_same_arguments_work_at_once(run, server):
    both = threading.Barrier(2, timeout=60)
    server.agent = lambda request: {"answer": str(both.wait())}
    with ThreadPoolExecutor(2) as pool:
        outputs = list(pool.map(lambda _: run("cot", domain="qa"), range(2)))
    assert sorted((output.answer, output.calls) for output in outputs) == [("0", 1), ("1", 1)]


def test_the_newest_run_is_not_put_to_a_repository_unless_it_is_for_coding(adas, server, repo):
    quick_search(adas, "--domain", "qa", tasks=sums(2), generations=0)
    asked = len(server.requests)
    result = adas("run", "best", "--repo", repo, "--task", "Mend double.", status=2)
    assert "--archive" in result.stderr
    assert len(server.requests) == asked


@pytest.mark.parametrize("folder", ["", "services/api/"])
def test_what_git_ignores_by_rules_outside_the_copy_stays_out(run, server, tmp_path, folder):
    files = {folder + path: text for path, text in PROJECT.items()}
    files |= {".gitignore": "*.db\n!keep.db\n", f"{folder}tracked.db": "old\n"}
    top = checkout(tmp_path / "top", files)
    folder_of(top, {".git/info/exclude": "htmlcov/\n", f"{folder}test.db": "mine"})
    made = "mkdir htmlcov; touch htmlcov/a test.db keep.db :odd; echo new > tracked.db"
    engineer(server, FIX, shell(made))
    output = run(repo=top / folder, apply=True)
    assert set(output.files) == {"lib.py", "keep.db", ":odd", "tracked.db"}
    assert (top / folder / "test.db").read_text() == "mine"


def test_a_rule_that_agents_removed_or_a_folder_ignored_whole_hides_nothing(run, server, repo):
    engineer(server, shell("rm -f .gitignore; mkdir build; touch build/a"))
    assert "build/a" in run(repo=repo).files
    assert "build/a" in run(repo=folder_of(repo / "build", {"main.py": ""})).files


def test_a_tool_that_prints_stays_out_of_the_patch(adas, server, repo, tmp_path):
    (tmp_path / "noisy.py").write_text("print('loaded')\ndef ping():\n    print('called')\n")
    (tmp_path / "d.py").write_text(forward("self.ping(); return {'lib.py': ''}"))
    result = adas("run", "d.py", *RUN[2:], "--repo", repo, "--tools", "noisy.py")
    assert result.stdout.startswith("diff --git")
    assert {"loaded", "called"} <= set(result.stderr.split())


def test_the_user_is_told_why_an_answers_files_were_not_used(adas, server, repo):
    server.agent = lambda request: {"answer": {"lib.py": FIXED, "/app/x.py": ""}}
    result = adas("run", "cot", *RUN[2:], "--repo", repo)
    assert "'/app/x.py' is not a path inside the project" in result.stderr


def test_a_package_in_another_folder_gets_advice_that_works(run, server, tmp_path):
    repo = checkout(tmp_path / "repo", {"packages/core/lib/__init__.py": ""})
    engineer(server, tool_call("write", path="packages/core/lib/__init__.py", text=FIXED))
    advice = run(repo=repo, test_command=CHECK).advice
    assert advice.endswith("PYTHONPATH=packages/core")
    assert run(repo=repo, test_command=f"{advice.split()[-1]} {CHECK}").tests["ok"]
