"""The designs that write files and run tests."""

import pytest

from adas.sandbox.program import Program
from adas.tools.tool import Context

TESTS = """\
from main import double
def test_zero(): assert double(0) == 0
def test_three(): assert double(3) == 6
"""
RIGHT, HALF_RIGHT, WRONG = ({"main.py": f"def double(n): return {e}"} for e in ("2 * n", "n", "1"))


def writes(*projects):
    return [{"thinking": "", "answer": files} for files in projects]


def test_test_driven_repairs_from_the_real_failure(play):
    agents = {"Tester": {"test.py": TESTS}, "Developer": writes(HALF_RIGHT, RIGHT)}
    run = play("test_driven", "Double it.", agents)
    assert run.answer == RIGHT
    assert len(run.prompts["Developer"]) == 2
    assert "assert 3 == 6" in run.prompts["Developer"][1]


def test_test_driven_hands_in_its_best_version_at_the_limit(play):
    agents = {"Tester": {"test.py": TESTS}, "Developer": writes(WRONG, HALF_RIGHT, WRONG)}
    assert play("test_driven", "Double it.", agents).answer == HALF_RIGHT


def backlog(*titles):
    return {"backlog": [{"title": title, "story": f"I want {title}."} for title in titles]}


def team(**changes):
    return {
        "Product Owner": [backlog("Doubling"), backlog()],
        "Planner": {"tasks": ["Write double"]},
        "Scrum Master": {"in_scope": True, "reason": "It is fine.", "side": "author"},
        "Tester": {"test.py": TESTS},
        "Developer": writes(RIGHT),
        "Reviewer": {"comment": "Good.", "agree": True},
    } | {name.replace("_", " "): replies for name, replies in changes.items()}


def run_tests(files, tests, *, context: Context) -> dict:
    """Spares pytest's start-up where a test is about something else."""
    source = context.run(Program({}, ["cat", "main.py"])).stdout
    return {"ok": source == RIGHT["main.py"], "stdout": "failed", "stderr": ""}


def test_scrum_carries_a_task_over_until_its_tests_pass(play):
    run = play("scrum", "Double it.", team(Developer=writes(WRONG, HALF_RIGHT, RIGHT)))
    _, first_review, second_review = run.prompts["Product Owner"]
    assert '# carried_over\n["Write double"]' in first_review and "# done" not in first_review
    assert '# done\n["Write double"]' in second_review and "carried_over" not in second_review
    assert len(run.prompts["Planner"]) == 1  # no model listed the task again
    assert "assert 3 == 6" in run.prompts["Developer"][2]
    assert run.changes == RIGHT | {"test_task_1.py": TESTS}


def test_scrum_master_turns_away_work_outside_the_goal(play):
    agents = team(
        Planner={"tasks": ["Add a logo", "Write double"]},
        Scrum_Master=lambda prompt: {"in_scope": "logo" not in prompt},
    )
    run = play("scrum", "Double it.", agents, run_tests=run_tests)
    assert not any("logo" in prompt for prompt in run.prompts["Developer"])
    assert '# turned_away\n["Add a logo"]' in run.prompts["Product Owner"][1]


@pytest.mark.parametrize(("side", "rewritten"), [("reviewer", True), ("author", False)])
def test_scrum_master_settles_a_disagreement(play, side, rewritten):
    agents = team(
        Reviewer={"comment": "Use a shift.", "agree": False},
        Scrum_Master={"in_scope": True, "reason": "So be it.", "side": side},
    )
    run = play("scrum", "Double it.", agents, run_tests=run_tests)
    assert ("Use a shift." in run.prompts["Developer"][-1]) == rewritten


def test_scrum_lets_the_person_refine_the_backlog(play):
    questions, wishes = [], iter(["Triple too.", ""])

    def ask_user(question: str) -> str:
        questions.append(question)
        return next(wishes)

    agents = team(Product_Owner=[backlog("Doubling"), backlog("Doubling", "Tripling")])
    run = play("scrum", "Double it.", agents, run_tests=run_tests, ask_user=ask_user)
    assert "Write double" in questions[0]
    assert "Triple too." in run.prompts["Product Owner"][1]
    assert '"number": 2, "title": "Tripling"' in run.prompts["Planner"][1]
    assert len(run.prompts["Product Owner"]) == 2  # an empty reply changes nothing


def test_scrum_hands_in_what_it_has_when_nothing_goes_right(play):
    agents = team(
        Product_Owner=backlog(*"ABCDEF"),
        Planner={"tasks": list("abcdef")},
        Developer=writes(WRONG),
        Reviewer={"comment": "No.", "agree": False},
    )
    run = play("scrum", "Double it.", agents, run_tests=run_tests)
    assert run.changes == WRONG
    assert len(run.sizes) < 70


def test_scrum_builds_a_project_larger_than_one_reply(play):
    modules = RIGHT | {f"part{n}.py": f"# {'x' * 9000}\nVALUE = {n}\n" for n in range(24)}
    writes = [("write", {"path": path, "text": text}) for path, text in modules.items()]
    steps = [step for n in range(0, 25, 7) for step in (*writes[n : n + 7], {"answer": "Done."})]
    agents = team(
        Product_Owner=[backlog("A", "B"), backlog("B"), backlog()],
        Planner={"tasks": ["First half", "Second half"]},
        Developer=steps,
    )
    run = play("scrum", "Build it.", agents, run_tests=run_tests)
    assert run.changes.items() >= modules.items()


def test_scrum_hands_in_before_its_calls_run_out(play):
    every_step = [("write", {"path": "main.py", "text": WRONG["main.py"]})] * 9
    agents = team(
        Product_Owner=backlog(*"ABCDEF"),
        Planner={"tasks": list("ab")},
        Developer=[*every_step, {"answer": ""}] * 12,
        Reviewer={"comment": "No.", "agree": False},
    )
    run = play("scrum", "Double it.", agents, run_tests=run_tests)
    assert run.changes == WRONG
    assert 80 < len(run.sizes) <= 100
