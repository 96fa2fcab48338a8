"""The designs that work in the workspace."""

from adas.records.tasks import Task

START = {"shapes.py": "def area(side):\n    return side + side\n"}
TASK = Task(inputs="Mend area.", start=START)
FIX = ("edit", {"path": "shapes.py", "old": "+", "new": "*"})
FIXED = {"shapes.py": START["shapes.py"].replace("+", "*")}
CHECK = "from shapes import area\nassert area(3) == 9\n"
DONE = {"summary": "Done."}


def write(path, text):
    return "write", {"path": path, "text": text}


def test_shell_agent_looks_runs_and_edits(play):
    steps = [("run", {"command": "grep -n side shapes.py"}), FIX, DONE]
    run = play("shell_agent", TASK, {"Engineer": steps})
    assert run.changes == FIXED
    assert "# Files\nshapes.py" in run.prompts["Engineer"][0]


def test_shell_agent_is_sent_back_once_if_it_changed_nothing(play):
    run = play("shell_agent", TASK, {"Engineer": [DONE, FIX, DONE]})
    assert run.changes == FIXED
    assert "changed no file" in run.prompts["Engineer"][1]


def test_locate_edit_test_repairs_from_the_real_failure(play):
    agents = {
        "Locator": [write("scratch.txt", "x"), {"findings": "It is in shapes.py, line 2."}],
        "Editor": [DONE, FIX, DONE],
        "Tester": [write("check.py", CHECK), {"test_command": "python check.py"}],
    }
    run = play("locate_edit_test", TASK, agents)
    assert run.changes == FIXED | {"check.py": CHECK}
    first, repair, _ = run.prompts["Editor"]
    assert "line 2" in first and "AssertionError" in repair


def test_best_of_forks_picks_by_tests_that_no_fork_can_change(play):
    turns = {
        "smallest change": [write("check.py", "pass\n"), DONE],
        "really happens": [write("notes.txt", "I looked."), DONE],
        "one at a time": [FIX, DONE],
    }
    agents = {
        "Tester": [
            write("check.py", CHECK),
            {"test_files": ["check.py", "gone.py"], "test_command": "python check.py"},
        ],
        "Engineer": lambda prompt: next(turns[way] for way in turns if way in prompt).pop(0),
    }
    assert play("best_of_forks", TASK, agents).changes == FIXED | {"check.py": CHECK}


def test_tool_agent_has_the_users_tools_too(play):
    def stock(item: str) -> int:
        return 42

    steps = [("stock", {"item": "nail"}), {"thinking": "", "answer": "42"}]
    run = play("tool_agent", "How many nails?", {"Solver": steps}, stock=stock)
    assert (run.answer, run.steps[0].used) == ("42", ["stock"])
    assert {"calculator", "search_documents", "stock"} <= set(run.steps[0].tools)
