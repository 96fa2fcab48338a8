import json
import re
import textwrap
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adas.records.designs import Design
from adas.records.outcomes import Step
from adas.records.scores import Trial
from adas.store.run import Run
from adas.views.report.graphs import draw_wiring
from adas.views.wiring import Wiring, design_changes, wiring_changes, wiring_of
from tests.running import outcome_of
from tests.views.runs import scored

REVIEWED = """
    coder = LLMAgentBase(["answer"], "Coder")
    critics = [LLMAgentBase(["notes"], "Critic", role=role) for role in {roles}]
    (answer,) = coder([task], "Write it.")
    for _ in range({rounds}):
        notes = [critic([task, answer], "Read it.") for critic in critics]
        (answer,) = coder([task, notes], "Write it again.")
    return answer
"""


@pytest.fixture
def wire(harness):
    """The wiring of a body of `forward`, really run."""

    def ask(request):
        fields = request.shape["properties"]
        return json.dumps({field: f"{field} of step {request.step}." for field in fields}), False

    def wire(body):
        code = "def forward(self, task):\n" + textwrap.indent(textwrap.dedent(body), "    ")
        return Wiring.of(
            outcome_of(harness, code, "Add 2 and 2.", ask, lambda use: "four").steps, code
        )

    return wire


def test_copies_are_grouped_and_loops_folded(wire):
    wiring = wire(REVIEWED.format(roles=["security", "style"], rounds=3))
    assert wiring.summary == "Coder; 3 rounds of review and revision"
    assert wiring.calls == 10
    assert wiring.agents == ["Coder", "Critic (security)", "Critic (style)"]
    assert wiring.mermaid() == textwrap.dedent("""\
        flowchart TD
            n0(["task"])
            n1["Coder"]
            n2["review × 2<br>Critic (security)<br>Critic (style)"]
            n3["revision<br>Coder"]
            n4(["answer"])
            subgraph loop1["3 rounds"]
                n2
                n3
            end
            n0 --> n1
            n0 --> n2
            n0 --> n3
            n1 --> n2
            n2 --> n3
            n3 --> n2
            n3 --> n4""")


@pytest.mark.parametrize(
    ("body", "summary"),
    [
        ('return "4"', "no model call"),
        (
            'LLMAgentBase(["answer"], "Solver")([task], "Go.")\nraise ValueError',
            "Solver; no answer",
        ),
        (
            """
            solver = LLMAgentBase(["answer"], "Solver")
            return max(solver([task], f"Try way {n}.")[0].content for n in range(5))
            """,
            "5 samples from Solver",
        ),
        (
            """
            solver = LLMAgentBase(["answer"], "Solver")
            answers = [solver([task], "Go.")[0] for _ in range(5)]
            return max(answer.content for answer in answers)
            """,
            "5 samples from Solver; a choice by code",
        ),
        (
            """
            a = LLMAgentBase(["answer"], "Python Developer")([task], "Go.")
            b = LLMAgentBase(["answer"], "Rust Developer")([task], "Go.")
            return LLMAgentBase(["answer"], "Merger")([a, b], "Pick.")[0]
            """,
            "2 developers; a final decision",
        ),
        (
            """
            a = LLMAgentBase(["answer"], "Poet")([task], "Rhyme.")
            b = LLMAgentBase(["answer"], "Clerk")([task], "Count.")
            return LLMAgentBase(["answer"], "Editor")([a, b], "Pick.")[0]
            """,
            "Poet and Clerk side by side; Editor",
        ),
        (
            """
            solver, seen = LLMAgentBase(["sum"], "Solver"), []
            for _ in range(2):
                seen.append(self.calculator(solver([task, seen], "Next.")[0].content))
            return seen[-1]
            """,
            "2 rounds of Solver and calculator",
        ),
    ],
)
def test_summary(wire, body, summary):
    assert wire(body).summary == summary


def test_a_reply_that_only_steers_the_code_is_a_dashed_arrow(wire):
    wiring = wire("""
        (choice,) = LLMAgentBase(["choice"], "Router")([task], "Who?")
        name = "Chemist" if "acid" in choice.content else "Generalist"
        return LLMAgentBase(["answer"], name)([task], "Go.")[0]
    """)
    assert wiring.summary == "Router; Generalist"
    assert "n1 -.-> n2" in wiring.mermaid()


def test_changes_in_words(wire):
    plain = wire('return LLMAgentBase(["answer"], "Coder")([task], "Write it.")[0]')
    small = wire(REVIEWED.format(roles=["style"], rounds=2))
    large = wire(REVIEWED.format(roles=["style", "speed"], rounds=3))
    assert wiring_changes(small, small) == []
    assert wiring_changes(small, large) == [
        "Review: 2 side by side instead of 1.",
        "Review and revision: 3 rounds instead of 2.",
        "Review: now with Critic (speed).",
        "Makes 10 model calls instead of 5.",
    ]
    assert wiring_changes(small, plain) == [
        "Drops 2 rounds of review.",
        "Drops 2 rounds of revision.",
        "Answer: now fed by Coder.",
        "Makes 1 model call instead of 5.",
    ]


def test_calls_are_compared_by_their_means_and_a_rewording_changes_no_wiring(wire):
    long, short = (wire(REVIEWED.format(roles=["style"], rounds=rounds)) for rounds in (3, 1))
    parent, child = scored(1, 0.5, calls=2.5), scored(2, 0.5, calls=2, code="x = 1")
    changes = design_changes(parent, child, long, short)
    assert changes[-1] == "Makes 2 model calls a task on average, instead of 2.5."
    assert "Review and revision: 1 round instead of 3." in changes
    assert not [change for change in changes if "7" in change]
    # The two trials went different ways through the same code.
    reworded = scored(2, 0.5, calls=2.5, code=parent.code.replace("Solve it.", "Think."))
    assert design_changes(parent, reworded, long, short) == []


def test_an_agent_with_tools_is_drawn_as_a_loop():
    def wiring(**loop):
        step = Step(id=1, kind="call", name="Engineer", sources=[0], **loop)
        return Wiring.of([step, Step(id=2, kind="answer", sources=[1])])

    tools, used = ["workspace.run", "workspace.edit"], ["workspace.run", "calculator"] * 2
    looping = wiring(tools=[*tools, "calculator"], max_steps=9, used=used[:3], model="big")
    assert looping.summary == "Engineer with tools"
    lines = ["Engineer", "on big", "tool loop, up to 9 steps", "run × 2, calculator × 1"]
    assert draw_wiring(looping).boxes[1].lines == lines
    assert "<br>".join(lines) in looping.mermaid()
    assert wiring_changes(wiring(tools=tools, max_steps=5), looping) == [
        "Engineer: up to 9 steps instead of 5.",
        "Engineer: now on big.",
        "Engineer: can now use calculator.",
    ]


@pytest.mark.parametrize(
    "name", ["plan.content", "plan.content.title()", "plan.content.split()[0]"]
)
def test_stand_in_replies_never_name_an_agent(run, harness, name):
    code = f"""def forward(self, task):
    (plan,) = LLMAgentBase(["detailed_plan"], "Planner")([task], "Plan.")
    return LLMAgentBase(["answer"], {name}, role=f"an expert in {{{name}}}")([task], "Go.")[0]
"""
    wiring = wiring_of(run, Design(label="1", code=code), harness)
    assert wiring.agents[1].lower() == "name from detailed_plan (role from detailed_plan)"


def test_boxes_keep_their_order_and_never_overlap(wire):
    drawing = draw_wiring(wire(REVIEWED.format(roles=["security", "style"], rounds=3)))
    for upper, lower in pairwise(drawing.boxes):
        assert upper.y + upper.height < lower.y
    (frame,) = drawing.frames
    inside = [box.lines[0] for box in drawing.boxes if frame.y < box.y < frame.y + frame.height]
    assert inside == ["review × 2", "revision"]
    assert drawing.boxes[0].lines == ["task", "read by every agent"]


def test_a_recorded_trial_is_used_and_a_finished_one_preferred(tmp_path):
    run, design = Run(tmp_path / "run.json"), Design(label="1", code="not even Python")
    for key, name, fault in [("a", "Crashed", "ValueError"), ("b", "Finished", "")]:
        steps = [Step(id=1, kind="call", name=name, sources=[0])]
        figures = {"repeat": 0, "score": 0, "calls": 1, "tokens": 0, "cost_usd": None}
        outcome = {"steps": steps, "fault": fault, "feedback": ""}
        run.journal.add(Trial(scope=design.scope, key=key, task=key, **figures, **outcome))
    assert wiring_of(run, design, harness=None).agents == ["Finished"]


def test_published_designs_on_stand_in_replies(shared_data, harness):
    run = Run(shared_data / "archives" / "coding_gpt4o_results_run_archive.json")
    wirings = {number: wiring_of(run, run.find(number), harness) for number in (8, 12, 30)}
    assert wirings[8].summary == "4 experts; 4 revisions; a final decision"
    assert wirings[12].summary == "4 experts; 16 reviews; 4 revisions; a final decision"
    assert wirings[30].summary == "4 experts; 3 rounds of review and revision; a final decision"
    assert wirings[30].calls == 53
    assert "Review and revision: 3 rounds instead of 1." in wiring_changes(wirings[12], wirings[30])


numbers = st.lists(st.integers(-1, 9), max_size=3)
names = st.text(max_size=12) | st.sampled_from(
    ['"] --> x["<b>', "`a`", "review 2", "Critic", "task"]
)
any_steps = st.lists(
    st.builds(
        Step,
        id=st.integers(1, 8),
        kind=st.sampled_from(["call", "tool", "answer"]),
        name=names,
        role=names,
        agent_id=st.integers(0, 2),
        lines=st.lists(st.integers(-1, 3), max_size=1),
        sources=numbers,
        after=numbers,
        computed=st.booleans(),
    ),
    max_size=8,
)


@given(any_steps, any_steps)
def test_whatever_a_design_reports_is_drawn_and_stays_text(steps, others):
    wiring = Wiring.of(steps, "a = b\nreview = c")
    assert wiring.calls == sum(step.kind == "call" for step in steps)
    assert len({node.title for node in wiring.nodes}) == len(wiring.nodes)
    assert len(draw_wiring(wiring).boxes) == len(wiring.nodes)
    assert all(text.isprintable() for text in wiring_changes(Wiring.of(others), wiring))
    assert wiring.summary.isprintable()
    for line in wiring.mermaid().split("\n")[1 : len(wiring.nodes) + 1]:
        assert re.fullmatch(r' +n\d+[\[(]+"([\w ×().,-]|#\d+;|<br>)*"[\])]+', line)


def test_like_additions_are_told_together(wire):
    first = 'coder = LLMAgentBase(["answer"], "Coder")\n(answer,) = coder([task], "Write it.")\n'
    again = '(answer,) = coder([task, answer], "{}")\n'
    old = wire(f"{first}return answer")
    new = wire(f"{first}{again.format('Mend it.')}{again.format('Polish it.')}return answer")
    assert [c for c in wiring_changes(old, new) if "Adds" in c] == ["Adds a revision, twice."]
