import pytest
from hypothesis import given
from hypothesis import strategies as st

from adas.assembly.harness import open_harness
from adas.assembly.search import build_structure
from adas.records.designs import Design, Effect
from adas.search.gates import Submission
from adas.search.gates.copies import no_copies
from adas.search.gates.new_starts import new_starts_are_new
from adas.search.gates.same_wiring import same_wiring
from adas.search.syntax import normalised
from adas.settings import Settings
from adas.store.archive import Archive
from adas.store.seeds import load_design, seed_names

ENGLISH = (
    "Work through the problem carefully and then give your answer.",
    "List every mistake that you can find in these drafts.",
    "Write the final answer, taking the review into account.",
)
REWRITTEN = (
    "Restate each quantity with its unit, then set up equations before solving them.",
    "Substitute the results back into the story and say which conditions fail.",
    "Keep only a result that survived substitution; reply with the bare number.",
)
JAPANESE = (
    "問題を注意深く考えてから、答えを出してください。",
    "これらの下書きにある誤りをすべて挙げてください。",
    "レビューを踏まえて、最終的な答えを書いてください。",
)
JAPANESE_REWRITTEN = (
    "数量を単位とともに整理し、方程式を立てて解いてください。",
    "結果を元の条件に代入し、成り立たない箇所を示してください。",
    "検算に通った値だけを残し、数字のみで回答してください。",
)


def review(prompts=ENGLISH, role="careful editor"):
    return f"""
def forward(self, taskInfo):
    solver = LLMAgentBase(["thinking", "answer"], "Solver")
    critic = LLMAgentBase(["review"], "Critic", role={role!r})
    drafts = []
    for _ in range(3):
        thinking, draft = solver([taskInfo], {prompts[0]!r})
        drafts.append(draft)
    (notes,) = critic([taskInfo, drafts], {prompts[1]!r})
    thinking, answer = solver([taskInfo, notes], {prompts[2]!r})
    return answer
"""


def helped(prompts, helper="ask", job="taskInfo", remark=""):
    return f"""
def {helper}(who, inputs, text):{remark}
    return who(inputs, text)[-1]

def forward(self, {job}):
    solver = LLMAgentBase(["answer"], "Solver")
    return {helper}(solver, [{job}, {helper}(solver, [{job}], {prompts[0]!r})], text={prompts[2]!r})
"""


@pytest.fixture(scope="module")
def structure():
    with open_harness(Settings(domain="qa")) as harness:
        yield build_structure(harness)


@pytest.fixture
def refusal(structure):
    def reason(code, *others, is_new_start=False, gates=(no_copies, new_starts_are_new)):
        earlier = [Design(label=str(n), generation=n, code=c) for n, c in enumerate(others, 1)]
        design = Design(code=code, parents=[] if is_new_start else ["1"])
        submission = Submission(design, earlier[:1], lambda: earlier, structure)
        return "".join(gate(submission) for gate in gates)

    return reason


@pytest.mark.parametrize("prompts", [ENGLISH, JAPANESE])
@pytest.mark.parametrize(
    "disguise",
    [{"helper": "consult"}, {"job": "job"}, {"remark": '  # new\n\n    """Wholly original."""'}],
)
def test_names_comments_and_layout_are_refused_unseen(refusal, prompts, disguise):
    assert "generation 2" in refusal(helped(prompts, **disguise), review(), helped(prompts))


def test_a_name_that_two_functions_use_may_be_renamed_in_one(refusal):
    assert refusal(helped(ENGLISH).replace("who", "solver"), helped(ENGLISH))
    assert refusal(helped(ENGLISH).replace("text", "order"), helped(ENGLISH))


def test_the_name_of_a_field_in_a_schema_is_no_mere_name(refusal):
    code = f"class Review(BaseModel):\n    praise: str\n{review()}".replace(
        '["review"]', '{"review": Review}'
    )
    assert not refusal(code.replace("praise", "mistakes"), code)


REWIRINGS = [
    ("draft = solver([taskInfo]", "draft = solver([taskInfo, drafts]"),
    ("[taskInfo, notes]", "[taskInfo, notes, drafts]"),
    ("[taskInfo, drafts]", "[taskInfo]"),
    ("range(3)", "range(2)"),
    ("return answer", f"return solver([taskInfo, answer], {ENGLISH[2]!r})[1]"),
    ("return answer", "return self.calculator(answer.content)"),
]
REWORDINGS = [
    ("carefully", "slowly"),
    ("your answer.", "your answer. Mind the units."),
    ("careful editor", "harsh editor"),
]
OTHER_CHANGES = [
    ("return answer", "return draft if 'none' in notes.content else answer"),
    ("return answer", "return Counter([answer, *drafts]).most_common(1)[0][0]"),
    ('"Solver"', '"Solver", temperature=0.1'),
    ('["review"]', '["answer"]'),
]


@pytest.mark.parametrize(("old", "new"), REWIRINGS + REWORDINGS + OTHER_CHANGES)
def test_any_other_edit_is_tried(refusal, old, new):
    assert not refusal(review().replace(old, new), review())


@pytest.mark.parametrize(("old", "new"), REWIRINGS + REWORDINGS + OTHER_CHANGES)
def test_only_prompts_lets_nothing_else_through(refusal, old, new):
    reason = refusal(review().replace(old, new), review(), gates=[same_wiring])
    assert bool(reason) == ((old, new) not in REWORDINGS)


def test_a_near_copy_is_no_new_start(refusal):
    assert refusal(review().replace("carefully", "slowly"), review(), is_new_start=True)
    reworded = review(JAPANESE).replace("注意深く", "慎重に")
    assert refusal(reworded, review(JAPANESE), is_new_start=True)


@pytest.mark.parametrize(("old", "new"), [(ENGLISH, REWRITTEN), (JAPANESE, JAPANESE_REWRITTEN)])
def test_rewritten_prompts_are_a_new_start(refusal, old, new):
    assert not refusal(review(new), review(old), is_new_start=True)
    assert not refusal(review((old[0], new[1], old[2])), review(old), is_new_start=True)


@pytest.mark.parametrize(("old", "new"), REWIRINGS)
def test_new_wiring_with_old_prompts_is_a_new_start(refusal, old, new):
    assert not refusal(review().replace(old, new), review(), is_new_start=True)


def test_a_design_that_was_dropped_after_a_few_trials_gets_one_more_chance(structure):
    dropped = Design(code=review(), effect=Effect(outcome="dropped", reason=""))
    assert not no_copies(Submission(Design(code=review()), [], lambda: [dropped], structure))
    assert no_copies(Submission(Design(code=review()), [], lambda: [dropped] * 2, structure))


def test_each_starting_design_matches_itself_alone():
    assert len({normalised(load_design(name).code) for name in seed_names()}) == len(seed_names())


@pytest.mark.parametrize(
    "code", ["def forward(:", "\0", "\ud800", "1" + "+1" * 50_000], ids=range(4)
)
def test_unreadable_code_matches_nothing(refusal, code):
    assert not refusal(code, code, is_new_start=True)
    assert not refusal(review(), code, is_new_start=True)


@given(st.integers(0, len(review())), st.integers(0, 30))
def test_damaged_code_never_raises(start, length):
    normalised(review()[:start] + review()[start + length :])


def test_overused_names_what_recent_designs_share(structure):
    designs = [Design(code=review(role=role)) for role in ["UX Expert"] * 4 + ["poet", "monk"]]
    assert structure.overused(designs) == [
        'the role "solver"',
        'the role "ux expert"',
        "the wiring: parallel calls, then one call, then one call",
    ]
    assert structure.overused(designs[:2]) == []
    assert "ux" not in str(structure.overused(designs + designs[-1:] * 30))
    assert structure.overused([Design(code="def forward(:")] * 5) == []


def test_overused_is_bounded(structure):
    roles = [f"{n} {'x' * 500}" for n in range(50)]
    code = f"def forward(s, t):\n    return [LLMAgentBase(['a'], r)([t], '') for r in {roles}]"
    assert 0 < len("".join(structure.overused([Design(code=code)] * 40))) < 500


@pytest.mark.slow
def test_the_published_run_that_went_in_circles(structure, shared_data):
    designs = Archive(shared_data / "archives" / "coding_gpt4o_results_run_archive.json").designs
    assert 'the role "ux expert"' in structure.overused(designs)


@pytest.mark.parametrize(("name", "best"), [("mgsm", "4"), ("drop", "7"), ("arc", "18")])
def test_the_papers_best_designs_are_let_through(shared_data, name, best):
    designs = Archive(shared_data / "archives" / f"{name}_gpt3.5_results.json").designs
    place = [design.label for design in designs].index(best)
    with open_harness(Settings(domain=name)) as harness:
        submission = Submission(
            designs[place], [], lambda: designs[:place], build_structure(harness)
        )
        assert not no_copies(submission) + new_starts_are_new(submission)
