"""What a blueprint offers."""

import random

import pytest

from adas.assembly.search import build_strategy
from adas.search.briefing import Briefing
from adas.search.change import Plan
from adas.search.evidence import Evidence
from adas.search.offers import Offers, share_answered_by_examples
from adas.settings import Settings
from adas.store.seeds import load_design

CHANGES = {change.name: change for change in build_strategy(Settings(model="m")).changes}


@pytest.mark.parametrize(
    ("change", "archived", "should_help", "is_small", "counts", "most_steps"),
    [
        ("repair", ["cot"], True, True, [2, 4, 8], 1),
        ("rewire", ["cot"], True, True, [2, 4, 8], 1),
        ("repair", ["cot"], False, True, [0, 2, 4, 8], 1),
        ("rewire", ["cot", "few_shot"], True, True, [0, 2, 4, 8], 2),
        ("simplify", ["step_back"], False, True, [0, 2, 4, 8], 2),
        ("repair", ["cot"], True, False, [0, 2, 4, 8], 4),
    ],
)
def test_a_small_model_takes_one_small_step(
    change, archived, should_help, is_small, counts, most_steps
):
    designs = [load_design(name) for name in archived]
    briefing = Briefing(
        Plan(CHANGES[change], designs[:1], designs[:1], Evidence()), None, True, designs
    )
    form = Offers((0, 2, 4, 8), should_help, [], is_small).form(briefing)
    fields = form.model_json_schema()["properties"]
    assert fields["solved_examples"]["enum"] == counts
    assert fields["steps"]["maxItems"] == most_steps


@pytest.mark.parametrize("is_sorted", [True, False])
def test_examples_help_just_when_similar_tasks_share_an_answer(is_sorted):
    def examples(word):
        rows = [
            {"inputs": f"about {word(label, n)} case{n * 12 + label}", "targets": label}
            for label in range(12)
            for n in range(70)
        ]
        return rows if is_sorted else random.Random(1).sample(rows, len(rows))

    assert share_answered_by_examples(examples(lambda label, n: "abcdefghijkl"[label] * 6)) > 0.9
    assert share_answered_by_examples(examples(lambda label, n: f"topic{n}")) == 0
    assert share_answered_by_examples([]) == 0
