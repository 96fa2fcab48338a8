import pytest
from hypothesis import given
from hypothesis import strategies as st

from adas.records.designs import Design
from adas.search.novelty import near_copy, overused
from adas.store.archive import Archive
from adas.store.seeds import load_design, seed_names
from benchmarks.novelty import turned_away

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


def disguised(prompts):
    return f'''
FIRST = {prompts[0]!r}

def ask(who, inputs, text):
    """A wholly original approach, unlike anything that has been tried in this archive before."""
    return who.query(inputs, instruction=text)[-1]  # the reply proper

def forward(self, job):
    sage = LLMAgentBase(['plan', 'result'], agent_name='Grand Visionary Sage', temperature=0.9)
    tries = [ask(sage, [job], FIRST) for attempt in range(5)]
    print("Now we move on to the second and most important phase of all", tries)
    owl = LLMAgentBase(['remarks'], 'Wise Old Owl of the Forest', 'careful editor')
    remarks = ask(owl, [job] + tries, {prompts[1]!r})
    return ask(sage, [job, Info('remarks', 'The Owl', remarks.content, 0)], {prompts[2]!r})
'''


def is_copy(code, original):
    return near_copy(code, [Design(code=original)]) is not None


@pytest.mark.parametrize("prompts", [ENGLISH, JAPANESE])
def test_names_comments_layout_and_tuning_are_not_new(prompts):
    assert is_copy(disguised(prompts), review(prompts))


def test_a_changed_word_is_not_new():
    assert is_copy(review().replace("carefully", "slowly"), review())
    assert is_copy(review(JAPANESE).replace("注意深く", "慎重に"), review(JAPANESE))


@pytest.mark.parametrize(("old", "new"), [(ENGLISH, REWRITTEN), (JAPANESE, JAPANESE_REWRITTEN)])
def test_rewritten_prompts_are_new(old, new):
    assert not is_copy(review(new), review(old))
    assert not is_copy(review((old[0], new[1], old[2])), review(old))


def test_a_new_paragraph_is_new_however_long_the_old_prompts():
    old, added = (
        " ".join(f"{stem}{n}" for n in range(size)) for stem, size in [("a", 400), ("b", 80)]
    )
    assert not is_copy(review((f"{old} {added}", "", "")), review((old, "", "")))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("draft = solver([taskInfo]", "draft = solver([taskInfo, drafts]"),
        ("[taskInfo, notes]", "[taskInfo, notes, drafts]"),
        ("[taskInfo, drafts]", "[taskInfo]"),
        ("return answer", f"return solver([taskInfo, answer], {ENGLISH[2]!r})[1]"),
        ("return answer", "return Counter([answer, *drafts]).most_common(1)[0][0]"),
        ("return answer", "return self.calculator(answer.content)"),
    ],
)
def test_new_wiring_with_old_prompts_is_new(old, new):
    assert not is_copy(review().replace(old, new), review())


def test_the_closest_match_is_named():
    codes = [review(REWRITTEN), review().replace("carefully", "slowly"), review(), review()]
    others = [Design(label=str(n), code=code) for n, code in enumerate(codes)]
    assert near_copy(review(), iter(others)).label == "2"


def test_each_starting_design_matches_itself_alone():
    seeds = [load_design(name) for name in seed_names()]
    for seed in seeds:
        assert [other.label for other in seeds if is_copy(seed.code, other.code)] == [seed.label]


TANGLED = "def forward(s, t):\n" + "".join(f"{' ' * n}for _ in t:\n" for n in range(1, 40))


@pytest.mark.parametrize(
    "code",
    ["", "def forward(:", "x = 1", "\0", "\ud800", "1" + "+1" * 50_000, TANGLED + " " * 40 + "t"],
    ids=range(7),
)
def test_unreadable_code_matches_nothing(code):
    assert not is_copy(code, code)
    assert not is_copy(review(), code)
    assert overused([Design(code=code)] * 5) == []


def test_recursion_is_read_once():
    code = "def forward(self, task):\n    return forward(self, task)"
    assert is_copy(code, code)


@given(st.integers(0, len(review())), st.integers(0, 30))
def test_damaged_code_never_raises(start, length):
    near_copy(review()[:start] + review()[start + length :], [Design(code=review())])


def test_overused_names_what_recent_designs_share():
    designs = [Design(code=review(role=role)) for role in ["UX Expert"] * 4 + ["poet", "monk"]]
    assert overused(designs) == [
        'the role "solver"',
        'the role "ux expert"',
        "the wiring: parallel calls, then one call, then one call",
    ]
    assert overused(designs[:2]) == []
    assert "ux" not in str(overused(designs + designs[-1:] * 30))


def test_overused_is_bounded():
    roles = [f"{n} {'x' * 500}" for n in range(50)]
    code = f"def forward(s, t):\n    return [LLMAgentBase([], r)([t], '') for r in {roles}]"
    assert 0 < len("".join(overused([Design(code=code)] * 40))) < 500


def test_the_published_run_that_went_in_circles(shared_data):
    designs = Archive(shared_data / "archives" / "coding_gpt4o_results_run_archive.json").designs
    assert {"21", "22", "23"} <= set(turned_away(designs))
    assert 'the role "ux expert"' in overused(designs)


@pytest.mark.parametrize(("name", "best"), [("mgsm", "4"), ("drop", "7"), ("arc", "18")])
def test_the_papers_best_designs_are_let_through(shared_data, name, best):
    copies = turned_away(Archive(shared_data / "archives" / f"{name}_gpt3.5_results.json").designs)
    assert best not in copies
    assert len(copies) <= 5
