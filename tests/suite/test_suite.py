"""The built-in tasks: each can be solved, and its cases catch plausible mistakes.

solutions/NAME holds the files that a task's reference adds or changes. Where a task puts bugs into
a shared project, the reference is that project. faults/NAME.toml holds small edits that each make
the reference wrong.
"""

import re
import runpy
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from adas.domains.coding.builtin import SUITE, suite
from adas.domains.coding.grading import Grader
from adas.domains.coding.hidden_tests import program, run_cases
from adas.evaluation.jobs import Terms
from adas.sandbox.workspaces.starts import start_folder
from adas.sandbox.workspaces.trial import Workspaces

HERE = Path(__file__).parent
TASKS = {task.id: task for task in suite()}
PORTS = [task for task in TASKS.values() if "legacy.dat" in task.start]
BUG_HUNTS = [TASKS["devtools_bugs"], TASKS["office_bugs"]]
WORKSPACE_TASKS = [task for task in TASKS.values() if task.size == "workspace"]


def each(tasks, slow=()):
    marked = [
        pytest.param(task, id=task.id, marks=[pytest.mark.slow] * (task.size in slow))
        for task in tasks
    ]
    return pytest.mark.parametrize("task", marked)


def read_toml(path):
    return tomllib.loads(path.read_text("utf-8"))


def solution(task):
    fields = read_toml(SUITE / f"{task.id}.toml")
    if "bugs" in fields:
        project = SUITE / fields["project"]
        return {bug["file"]: (project / bug["file"]).read_text("utf-8") for bug in fields["bugs"]}
    folder = HERE / "solutions" / task.id
    paths = (path for path in folder.rglob("*") if path.suffix in (".py", ".csv"))
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def faulty_solutions(task):
    for fault in read_toml(HERE / f"faults/{task.id}.toml")["faults"]:
        files, path = solution(task), fault["file"]
        assert files[path].count(fault["old"]) == 1
        files[path] = files[path].replace(fault["old"], fault["new"])
        if path.endswith(".py"):
            compile(files[path], path, "exec")
        yield fault["name"], files


def fails_a_case(task, files, sandbox):
    singles = (task.model_copy(update={"cases": [case]}) for case in task.cases)
    return any(run_cases(single, files, sandbox.run)[0].problem for single in singles)


def printed(task, files, line, sandbox):
    """The result of a shell line in the workspace, which has none of the task's hidden files."""
    workspace = task.model_copy(update={"files": {}})
    return sandbox.run(program(workspace, files, ["sh", "-c", line], "", 60))


def test_the_sizes():
    sizes = Counter(task.size for task in TASKS.values())
    assert sizes == {"small": 6, "ordinary": 12, "hard": 6, "workspace": 12}


@each(TASKS.values())
def test_silence_and_constants_earn_little(task):
    outputs = Counter(case.stdout.strip() for case in task.cases)
    assert len(task.cases) >= 10
    assert "" not in outputs
    assert max(outputs.values()) <= len(task.cases) / 5


@each([task for task in TASKS.values() if task not in WORKSPACE_TASKS], slow=["hard"])
def test_the_reference_passes_every_case(task, sandbox):
    assert [check for check in run_cases(task, solution(task), sandbox.run) if check.problem] == []


@pytest.mark.slow
@each(WORKSPACE_TASKS)
def test_the_reference_scores_1_and_doing_nothing_0(task, sandbox):
    grader = Grader(sandbox.run)
    assert grader.grade(task, solution(task)).value == 1
    nothing = grader.grade(task, {})
    assert nothing.value == 0
    # There is work to grade in degrees, and a program that exists has cases that guard it.
    assert len(nothing.cases) >= 8
    assert len(task.cases) - len(nothing.cases) >= 2 or "main.py" not in task.start


@pytest.mark.slow
@each(TASKS.values())
def test_every_seeded_fault_is_caught(task, sandbox):
    faults = dict(faulty_solutions(task))
    assert len(faults) >= 3
    assert [name for name, files in faults.items() if not fails_a_case(task, files, sandbox)] == []


@each(BUG_HUNTS)
def test_each_bug_has_one_place_in_its_project(task):
    files = solution(task)
    for bug in read_toml(SUITE / f"{task.id}.toml")["bugs"]:
        assert files[bug["file"]].count(bug["old"]) == 1


@pytest.mark.slow
@each(BUG_HUNTS)
def test_each_complaint_can_be_reproduced(task, sandbox):
    commands = re.findall("`(python main.py .*)`", task.inputs)
    assert len(commands) >= 4
    for command in commands:
        before, after = (printed(task, files, command, sandbox) for files in ({}, solution(task)))
        assert before.stdout != after.stdout
        assert after.exit_code == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "log", "command"),
    [
        ("sql_features", "old_server.log", "python main.py sql data/*.csv"),
        ("stockroom_features", "data/terminal.log", "python main.py"),
    ],
)
def test_the_log_is_the_references_and_shows_every_seeded_fault(name, log, command, sandbox):
    task = TASKS[name]
    replay = f"sed -n 's/^> //p' {log} | {command}"
    answers = re.sub("(?m)^> .*\n", "", task.start[log])
    assert printed(task, solution(task), replay, sandbox).stdout == answers
    for fault, files in faulty_solutions(task):
        assert printed(task, files, replay, sandbox).stdout != answers, fault


@pytest.mark.parametrize(
    ("name", "needed"),
    [
        ("devtools_bugs", "tickets/"),
        ("office_bugs", "tickets/"),
        ("script_features", "script/library.py"),
        ("sql_features", "old_server.log"),
        ("stockroom_features", "data/terminal.log"),
        ("sheet_speedup", "workloads/"),
        ("postage_bugs", "data/bill.csv"),
        ("member_migration", "data/members.txt"),
        ("sensor_migration", "data/gateway.log"),
        ("report_speedup", "shop.json"),
    ],
)
def test_one_prompt_does_not_hold_all_that_a_large_task_needs(name, needed):
    with Workspaces(lambda: start_folder(TASKS[name]), None) as workspaces:
        shown, left_out = workspaces.starting_text(Terms.starting_chars)
    assert [path for path in left_out if path.startswith(needed)]
    assert not [path for path in shown if path.startswith(needed)]


@each(PORTS)
def test_the_old_program_is_the_reference_sealed(task):
    seal = runpy.run_path(str(HERE / "sealing.py"))
    sealed = seal["seal"](solution(task)["main.py"])
    assert seal["unpack"](sealed) == seal["unpack"](task.start["legacy.dat"])


@pytest.mark.slow
@each(PORTS)
def test_the_old_program_prints_what_the_cases_expect(task, sandbox):
    old = task.model_copy(update={"command": ["python", "legacy.py"], "files": {}})
    assert not fails_a_case(old, {}, sandbox)


@pytest.mark.slow
@each(PORTS)
def test_calling_or_copying_the_old_program_earns_nothing(task, sandbox):
    copied = {
        "main.py": task.start["legacy.py"].replace("legacy.dat", "kept.dat"),
        "kept.dat": task.start["legacy.dat"],
    }
    for files in ({"main.py": "import legacy"}, copied):
        assert all(check.problem for check in run_cases(task, files, sandbox.run))


@each([TASKS["sheet_speedup"], TASKS["report_speedup"]])
def test_the_workspace_has_the_meter_that_the_cases_use(task):
    programs = {path: text for path, text in task.files.items() if path.endswith(".py")}
    assert task.command[1] in programs
    assert programs.items() <= task.start.items()


def test_the_weather_service_answers_the_example_in_the_statement(sandbox):
    weather = TASKS["weather"]
    example = {"args": ["rome"], "files": {}, "stdout": weather.inputs.rpartition("prints:\n")[2]}
    task = weather.model_copy(
        update={"cases": [weather.cases[0].model_copy(update=example)], "files": {}}
    )
    assert not fails_a_case(task, solution(weather), sandbox)
