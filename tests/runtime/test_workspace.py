"""`self.workspace`, and designs that have never heard of it."""

import dataclasses
import threading

from adas.domains.coding import builtin
from adas.records.tasks import Task
from simulation.server import tool_call
from tests.designs import asking, by_turn

START = {
    "shapes.py": "def area(side):\n    return side + side\n",
    "test_shapes.py": "from shapes import area\ndef test_area():\n    assert area(3) == 9\n",
}
FIXED = "def area(side):\n    return side * side\n"
TASK = Task(
    inputs="Mend area.", start=START, tests={"test_hidden.py": START["test_shapes.py"] + "# secret"}
)


def test_files_last_across_calls_and_commands(trial):
    body = """
        w = self.workspace
        w.write("notes/a.txt", "one\\n")
        w.edit("shapes.py", "side + side", Info("new", "", "side * side"))
        ran = w.run("cat notes/a.txt > b.txt; rm test_shapes.py; cat b.txt; exit 3")
        return [w.files(), w.read("b.txt"), ran, "+    return side * side" in w.diff()]
    """
    run = trial(body, TASK)
    ran = {"ok": False, "exit_code": 3, "stdout": "one\n", "stderr": ""}
    assert run.answer == [["b.txt", "notes/a.txt", "shapes.py"], "one\n", ran, True]
    texts = {"b.txt": "one\n", "notes/a.txt": "one\n", "shapes.py": FIXED}
    assert run.changes == texts | {"test_shapes.py": None}


def test_a_fork_that_is_returned_is_what_is_graded(trial, harness):
    body = f"""
        forks = [self.workspace.fork() for _ in range(2)]
        self.workspace.write("first.txt", "")
        forks[0].write("other.txt", "")
        forks[1].write("shapes.py", {FIXED!r})
        return max(forks, key=lambda fork: self.run_tests(fork)["ok"])
    """
    run = trial(body, TASK)
    assert (run.fault, run.changes) == (None, {"shapes.py": FIXED})
    assert harness.domain.score_outcome(TASK, run).value == 1


def test_code_waits_for_the_agent_that_is_changing_the_workspace(trial, server):
    server.latency = 0.05
    server.agent = by_turn(tool_call("write", path="a.txt", text="written"), '{"said": ""}')
    body = """
        LLMAgentBase(["said"], "A", tools=[self.workspace])([taskInfo], "Go.")
        return self.workspace.read("a.txt")
    """
    assert trial(body).answer == "written"


def test_agents_on_different_forks_overlap(trial, server):
    together = threading.Barrier(3, timeout=20)
    server.agent = lambda _: (together.wait(), '{"said": ""}')[1]
    body = """
        for _ in range(3):
            LLMAgentBase(["said"], "A", tools=[self.workspace.fork()])([taskInfo], "Go.")
        return "done"
    """
    assert len(trial(body).calls) == 3


def test_reading_files_is_not_held_to_the_limit_on_commands(trial, harness, monkeypatch):
    monkeypatch.setattr(harness, "terms", dataclasses.replace(harness.terms, max_calls=2))
    assert not trial('return [self.workspace.read("shapes.py") for _ in range(5)]', TASK).fault
    fault = trial('while True: self.workspace.run("true")').fault
    assert "more than 2 tool calls (--max_calls)" in fault.message


def test_a_workspace_is_not_data(trial):
    fault = trial("return [self.workspace]").fault
    assert "pass on its diff()" in fault.message


def test_an_old_design_sees_the_starting_files_and_its_own_go_over_them(trial, server, harness):
    server.agent = lambda _: {"answer": {"shapes.py": FIXED}}
    run = trial(asking("Go."), TASK)
    (request,) = server.requests
    assert all(text in request.last for text in START.values())
    assert "secret" not in request.text
    assert harness.domain.score_outcome(TASK, run).value == 1


def test_it_sees_them_up_to_a_stated_size(trial, harness, monkeypatch):
    monkeypatch.setattr(harness, "terms", dataclasses.replace(harness.terms, starting_chars=1000))
    task = Task(inputs="Go.", start={"README.md": "```\nfenced\n```", "big.py": "x" * 2000})
    shown = trial("return taskInfo", task).answer
    assert "````\n```\nfenced\n```\n````" in shown and "xxx" not in shown
    assert "1,000 characters of text fit: big.py" in shown


def test_a_design_that_uses_the_workspace_gets_the_task_alone(trial):
    assert trial("self.workspace\nreturn taskInfo", TASK).answer == TASK.inputs


def test_run_tests_without_new_tests_runs_the_projects_own(trial):
    body = f"""
        before, after = self.run_tests(), self.run_tests({{"shapes.py": {FIXED!r}}})
        return [before["ok"], "assert 6 == 9" in before["stdout"], after["ok"]]
    """
    run = trial(body, TASK)
    assert (run.answer, run.changes) == ([False, True, True], {})


def test_a_provided_module_is_there_for_a_designs_own_tests(trial):
    (task,) = (task for task in builtin.suite() if "forecast_service" in task.inputs)
    body = """
        files = {"main.py": "from forecast_service import get_forecast"}
        return self.run_tests(files, "import main\\ndef test_it(): assert main.get_forecast")
    """
    assert trial(body, task).answer["ok"]


def test_python_and_pytest_run_by_name(trial):
    body = """
        self.workspace.edit("shapes.py", "+", "*")
        lines = "python -c 'import shapes' && pytest -q"
        return [self.workspace.run(lines)["ok"], self.run_project({}, "pytest -q")["ok"]]
    """
    assert trial(body, TASK).answer == [True, True]
