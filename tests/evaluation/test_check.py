import ast
import json
import textwrap

import pytest

from adas.assembly.harness import open_harness
from adas.evaluation.check import check, never_saw_task
from adas.evaluation.standins import dry_run
from adas.runtime.watch import watch_empties
from adas.settings import Settings
from adas.store.seeds import load_design, seed_names

EDITOR = 'LLMAgentBase(["summary"], "Editor", tools=[self.workspace])'


@pytest.fixture(scope="module")
def harness():
    with open_harness(Settings()) as harness:
        yield harness


@pytest.fixture(scope="module")
def arc_harness():
    with open_harness(Settings(domain="arc")) as harness:
        yield harness


def design(body):
    """The body starts on line 3."""
    agent = 'agent = LLMAgentBase(["answer"], "Solver")'
    return "def forward(self, taskInfo):\n" + textwrap.indent(f"{agent}\n{body}", "    ")


def found(harness, body):
    return [(finding.kind, finding.line) for finding in check(harness, design(body))]


@pytest.mark.parametrize("name", seed_names())
def test_starting_designs_are_clean(harness, arc_harness, name):
    harness, code = arc_harness if name.startswith("arc_") else harness, load_design(name).code
    assert check(harness, code) == []
    assert not dry_run(harness, code).fault


@pytest.mark.parametrize(
    "use",
    [
        '[taskInfo], f"Answer using this information: {info}."',
        '[taskInfo], "Use {}.".format(info)',
        '[taskInfo], "Use {it}.".format(it=info)',
        '[taskInfo], "Use %s." % (info,)',
        '[taskInfo], f"Use {info!r}."',
        '[taskInfo, info], "Go."',
        '[taskInfo, Info("weather", "Tool", info)], "Go."',
    ],
)
@pytest.mark.parametrize("value", ['""', "None"])
def test_an_empty_value_in_a_prompt(harness, use, value):
    assert found(harness, f"info = {value}\nreturn agent({use})[0]") == [("empty", 4)]


def test_a_prompt_built_too_early_is_blamed_where_it_was_built(harness):
    body = """info = ""
prompt = f"Answer using this information: {info}."
info = self.calculator("1 + 1")
return agent([taskInfo], prompt)[0]"""
    (finding,) = check(harness, design(body))
    assert (finding.kind, finding.line) == ("empty", 4) and "`info`" in finding.message
    assert dry_run(harness, design(body)).steps[1].instruction == "Answer using this information: ."


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('agent([taskInfo], "Plan.")\nreturn agent([taskInfo], "Go.")[0]', [("unread", 3)]),
        ('return agent([], "Go.")[0]', [("ignores_task", 3)]),
        ('agent([taskInfo], "Go.")\nreturn "42"', [("unread", 3), ("ignores_task", 4)]),
        (
            'a = agent([taskInfo], "Go.")\nb = agent(a, "Mark.")\nreturn agent(b, "Go.")[0]',
            [("second_hand", 5)],
        ),
        ('info = ""\nreturn agent([taskInfo], "Use " + info + ".")[0]', [("empty", 4)]),
        ('text, info = "Use ", ""\ntext += info\nreturn agent([taskInfo], text)', [("empty", 4)]),
        ("while True: pass", [("endless", 3)]),
        ('while agent([taskInfo], "Go.")[0].content != "done": pass', [("endless", 3)]),
        ('while not self.run_python("1")["ok"]: pass\nreturn taskInfo', [("endless", 3)]),
        ("return (", [("crash", 3)]),
        ("return agent([taskInfo])[0].content", [("crash", 3)]),
        ('return agent([taskInfo], "Go.")[1]', [("crash", 3)]),
        ('a, b = agent([taskInfo], "Go.")\nreturn b.content', [("crash", 3)]),
        ('return agent([taskInfo], "Go.").content', [("crash", 3)]),
        ("return self.browse(taskInfo.content)", [("crash", 3)]),
        ("return self.calculator(taskInfo, 2)", [("crash", 3)]),
        ('agent([taskInfo], "Go.")', [("crash", 0)]),
        (
            'def ask(text):\n    return agent([taskInfo], text)[0]\nask("A")\nreturn ask("B")',
            [("unread", 5)],
        ),
        (
            "def ask(text):\n    return agent([taskInfo], text)[0].content\n"
            'plan = ask("A")\nreturn ask("B")',
            [("unread", 5)],
        ),
        ('files = {}\nreturn agent([taskInfo, files], "Go.")[0]', [("empty", 4)]),
        ("return self.workspace.edit(taskInfo)", [("crash", 3)]),
        (f'{EDITOR}([], "Go.")\nreturn self.workspace', [("ignores_task", 3)]),
        (
            f'{EDITOR.replace("workspace", "workspace.fork()")}([taskInfo], "Try.")\n'
            f'{EDITOR}([taskInfo], "Go.")\nreturn self.workspace',
            [("unread", 3)],
        ),
    ],
)
def test_findings_and_their_lines(harness, body, expected):
    assert found(harness, body) == expected


def test_code_without_forward(harness):
    (finding,) = check(harness, "x = 1")
    assert finding.kind == "crash" and "forward" in finding.message


SOUND = [
    """files = {}
for _ in range(2):
    files.update(agent([taskInfo, files], f"You have {list(files)}.")[0].content)
return files""",
    """marks = []
def mark(text):
    marks.append(len(agent([taskInfo], text)[0].content))
mark("A")
mark("B")
return sum(marks)""",
    'return agent([taskInfo, self.search_web(taskInfo.content)[:500]], "Go.")[0]',
    'return agent([taskInfo, self.ask_user("Which one?").strip()], "Go.")[0]',
    'return agent([taskInfo, self.search_documents(taskInfo)], "Go.")[0]',
    """files = {}
for _ in range(2):
    files = files | self.read_files(agent([taskInfo], f"So far: {files}. Go on.")[0])
return files""",
    """files = {}
for _ in range(2):
    (answer,) = agent([taskInfo, Info("files", "", files)], "Go on.")
    files.update(self.read_files(answer))
return files""",
    """for _ in range(2):
    (answer,) = agent([taskInfo], f"The files: {self.workspace.files()}")
    self.workspace.write("main.py", answer)
return self.workspace""",
    f'{EDITOR}([taskInfo], "Go.")\nreturn self.workspace',
    'return agent([], f"Solve {taskInfo.content}")[0]',
    'return agent([taskInfo.content.upper()[:5]], "Go.")[0]',
    'return agent(agent([taskInfo], "Plan."), "Go.")[0]',
    'return "yes" if "y" in agent([taskInfo], "Go.")[0].content else "no"',
    'return self.calculator(agent([taskInfo], "Go.")[0])',
    'return LLMAgentBase(["answer"], "A", role=taskInfo.content)([], "Go.")[0]',
    'notes = ""\nnotes = notes + "Go."\nnotes += "!"\nreturn agent([taskInfo], notes)[0]',
    'hint = None\nprint(f"hint: {hint}")\nreturn agent([taskInfo], "Go." + (hint or ""))[0]',
    'return json.loads(agent([taskInfo], "Go.")[0].content)["x"]',
    'return eval(agent([taskInfo], "Go.")[0].content)',
    """(spare,) = agent([taskInfo], "Go.")
(first,) = agent([taskInfo], "Go.")
if "unsure" in first.content:
    return spare
return first""",
    """(draft,) = agent([taskInfo], "Go.")
for _ in range(2):
    answer, (draft,) = draft, agent([taskInfo, draft], "Again.")
return answer""",
]


@pytest.mark.parametrize("body", SOUND)
def test_sound_designs_are_left_alone(harness, body):
    assert found(harness, body) == []
    assert not never_saw_task(dry_run(harness, design(body)).steps)


def test_the_task_may_arrive_through_a_domains_helpers(arc_harness):
    steps = dry_run(arc_harness, design('return agent([self.examples], "Go.")[0]')).steps
    assert not never_saw_task(steps)


def test_stand_ins_fit_typed_fields_and_never_change(harness):
    code = """
from typing import Annotated, Literal
from pydantic import BaseModel, Field

class Node(BaseModel):
    mark: Annotated[int, Field(ge=3, lt=6)]
    code: Annotated[str, Field(min_length=40, max_length=41)]
    children: list["Node"]

def forward(self, taskInfo):
    fields = {"tree": Node, "pair": tuple[float, bool], "files": dict[str, str],
              "pick": Literal["a", "b"], "note": str | None}
    return LLMAgentBase(fields, "Typed")([taskInfo], "Go.")
"""
    outcome = dry_run(harness, code)
    assert not outcome.fault
    assert outcome == dry_run(harness, code)


def test_watching_leaves_other_code_as_it_was():
    code = """
from __future__ import annotations
empty, items, n = "", [1], 2
items += []
match 1 + 2j:
    case 1 + 2j: n += 1
result = (empty + empty, items + [], f"n={n:>{n}}", "%d" % n, n % 2, "{0}{x}".format(*[1], x=n))
"""
    plain, watched = {}, {}
    exec(code, plain)
    exec(compile(watch_empties(ast.parse(code)), "<design>", "exec"), watched)
    assert watched["result"] == plain["result"]


def test_the_flaw_in_the_top_published_design(harness, shared_data):
    path = shared_data / "archives/coding_gpt4omini_results_run_archive_v0.5.json"
    (top,) = (entry for entry in json.loads(path.read_bytes()) if entry["generation"] == 4)
    (finding,) = check(harness, top["code"])
    assert "79" in top["fitness"]
    assert finding.kind == "second_hand" and "never saw the task" in finding.message
    assert "consensus_agent(" in top["code"].split("\n")[finding.line - 1]
