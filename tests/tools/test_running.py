import pytest

from adas.sandbox.program import Result
from adas.tools import running
from adas.tools.tool import Context, Tool
from adas.views.export.carried.programs import execute

FILES = {"main.py": "def double(n): return 2 * n"}


def use(name, *args, run=execute):
    return Tool(getattr(running, name)).call(args, {}, Context("task", run))


def test_python_reads_its_input():
    assert use("run_python", "print(input()[::-1])", "abc") == {
        "ok": True,
        "stdout": "cba\n",
        "stderr": "",
    }


def test_a_project_may_be_markdown_and_its_command_a_string():
    answer = "main.py\n```python\nimport sys\nprint(sys.argv[1:])\n```"
    assert use("run_project", answer, "python main.py 'a b' $X")["stdout"] == "['a b', '$X']\n"
    assert list(use("read_files", answer)) == ["main.py"]


def test_long_output_keeps_its_ends_and_why_it_stopped():
    result = Result("a" + "x" * 10**5 + "z", "y" * 10**5, 0, "ran for more than 10 s")
    report = use("run_python", "", run=lambda _: result)
    assert len(report["stdout"]) <= 30_000 and len(report["stderr"]) <= 4_000
    assert report["stdout"][0] + report["stdout"][-1] == "az"
    assert not report["ok"] and report["stderr"].endswith("ran for more than 10 s.")


@pytest.mark.parametrize(
    ("tests", "ok"),
    [
        ({"checks.py": "from main import double\ndef test_it(): assert double(2) == 4"}, True),
        ("import main", False),
        ("import pytest\ndef test_it(): pytest.skip()", False),
        ("import os\nos._exit(0)", False),
    ],
)
def test_tests_must_run_and_pass(tests, ok):
    assert use("run_tests", FILES, tests)["ok"] == ok


def test_a_failure_reads_the_same_every_time():
    tests = "import os\ndef test_it(tmp_path):\n print(tmp_path, os.getcwd(), object())\n assert 0"
    report = use("run_tests", FILES, tests)
    assert not report["ok"] and report["stdout"].endswith("\n1 failed\n")
    assert report == use("run_tests", FILES, tests)


@pytest.mark.parametrize(
    "args", [(), ("no files", "python"), ({"../a.py": ""}, "python"), (FILES, ""), (FILES, None)]
)
def test_a_mistake_comes_back_as_a_report(args):
    report = use("run_project", *args)
    assert not report["ok"] and report["stderr"].startswith("Error: ")


def test_an_answer_without_files_has_none():
    assert use("read_files", "I would rather not.") == {}
