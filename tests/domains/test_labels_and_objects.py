from collections import Counter

import pytest
from pydantic import BaseModel

from adas.assembly.tasks import load_tasks
from adas.errors import InputError
from tests.domains.opening import opened

LABELS = ["card_arrival", "card", "lost_or_stolen_card"]
INVOICE = {"total": 12.5, "payer": {"name": "Ann", "city": None}, "items": ["tea", "jam"]}


def prepared(metric, targets, **settings):
    domain = opened("qa", metric=metric, **settings)
    records = [{"inputs": f"Task {n}", "targets": target} for n, target in enumerate(targets)]
    return domain, load_tasks(domain, records)


def test_answers_are_held_to_the_labels_in_their_commonest_spelling():
    domain, _ = prepared("label", ["Sales", "sales ", "sales", "billing"])
    assert domain.fields["answer"]["enum"] == ["billing", "sales"]
    assert "billing, sales" in domain.description


@pytest.mark.parametrize(
    ("answer", "label"),
    [
        ("card_arrival", "card_arrival"),
        ("Card arrival.", "card_arrival"),
        ("**card-arrival**", "card_arrival"),
        ({"label": "card"}, "card"),
        ("It could be card. Label: lost_or_stolen_card", "lost_or_stolen_card"),
        ("The answer is `card_arrival`.", "card_arrival"),
        (r"\boxed{\text{card\_arrival}}", "card_arrival"),
        ("card_arrival or card", None),
        ("not card_arrival", None),
        ("The answer is card_arrival. Or maybe lost_or_stolen_card.", None),
        (["card", "card_arrival"], None),
        ("refund", None),
        (None, None),
    ],
)
def test_reading_a_label(answer, label):
    domain, tasks = prepared("label", LABELS, valid_size=3)
    right = [task.targets for task in tasks.valid if domain.score(task, answer).value]
    assert right == ([label] if label else [])
    assert bool(domain.unreadable(answer)) == (label is None)


def test_labels_that_differ_in_a_sign_stay_apart():
    labels = ["-1", "1", "A+", "A-", "A", "C++", "C#", "C"]
    domain, tasks = prepared("label", labels, valid_size=len(labels))
    for label in labels:
        assert [task.targets for task in tasks.valid if domain.score(task, label).value] == [label]


@pytest.mark.parametrize("seed", range(5))
def test_each_set_has_its_share_of_each_label(seed):
    sizes = {"valid_size": 10, "test_size": 20, "shuffle_seed": seed}
    _, tasks = prepared("label", ["a"] * 60 + ["b"] * 30 + ["c"] * 10, **sizes)
    assert Counter(task.targets for task in tasks.valid) == {"a": 6, "b": 3, "c": 1}
    assert Counter(task.targets for task in tasks.test) == {"a": 12, "b": 6, "c": 2}


def test_macro_f1_and_confusions():
    domain, tasks = prepared("label", "aaabbc", valid_size=6)
    figures = domain.figures(sorted(tasks.valid, key=lambda t: t.id), [*"abbbb", None])
    assert figures["macro_f1"] == pytest.approx((1 / 2 + 2 / 3 + 0) / 3)
    assert figures["confusions"] == [
        {"expected": "a", "answered": "b", "count": 2},
        {"expected": "c", "answered": "(no label)", "count": 1},
    ]


def test_targets_that_are_not_labels_are_refused():
    with pytest.raises(InputError, match="--metric json"):
        prepared("label", [{"a": 1}])
    with pytest.raises(InputError, match="--target_column"):
        prepared("label", range(1001))


@pytest.mark.parametrize(
    ("change", "value", "feedback"),
    [
        ({}, 1, ""),
        ({"total": "12.50", "items": ["Jam", "tea"], "payer": {"name": "ann"}}, 1, ""),
        ({"total": 13}, 3 / 4, "Wrong: total."),
        ({"payer": {"city": "Rome"}}, 2 / 4, "Missing: payer.name. Should be empty: payer.city."),
        ({"items": ["tea"]}, 3.5 / 4, "Wrong items in: items."),
        ({"items": ["tea", "tea", "jam", "jam"]}, 3.5 / 4, "Wrong items in: items."),
        ({"tax": 1}, 4 / 5, "Should be empty: tax."),
    ],
)
def test_each_field_earns_its_share_and_feedback_names_it(change, value, feedback):
    domain, tasks = prepared("json", [INVOICE])
    score = domain.score(tasks.valid[0], INVOICE | change)
    assert (score.value, score.feedback) == (value, feedback)


@pytest.mark.parametrize("text", ['{"a": 1}', '```json\n{"a": 1}\n```', 'Here it is: {"a": 1}.'])
def test_an_object_may_come_as_text(text):
    domain, tasks = prepared("json", ['{"a": 1}'])
    assert (domain.score(tasks.valid[0], text).value, domain.unreadable(text)) == (1, "")


@pytest.mark.parametrize("answer", ["a is 1", None, 1, '{"a": 1} or {"a": 2}'])
def test_anything_but_one_object_is_unreadable(answer):
    domain, tasks = prepared("json", [{"a": 1}])
    assert domain.score(tasks.valid[0], answer).value == 0
    assert "JSON object" in domain.unreadable(answer)


def test_the_shape_comes_from_the_targets_without_their_values():
    domain, tasks = prepared("json", [INVOICE, {"total": 3}], valid_size=2)
    fields = domain.fields["answer"]["properties"]
    assert fields["total"] == {"type": "number"}
    assert fields["items"]["anyOf"][1] == {"type": "null"}
    assert "Ann" not in domain.description + str(domain.fields)
    assert domain.figures(tasks.valid, [{"total": 3}] * 2)["fields"]["total"] == 0.5


def test_the_shape_may_come_from_a_pydantic_model():
    class Payer(BaseModel):
        name: str

    class Invoice(BaseModel):
        title: str
        payer: Payer

    target = Invoice(title="Tea", payer=Payer(name="Ann"))
    domain, tasks = prepared("json", [target], answer_schema=Invoice)
    fields = domain.fields["answer"]["properties"]
    assert (fields["title"], fields["payer"]["required"]) == ({"type": "string"}, ["name"])
    assert domain.score(tasks.valid[0], target.model_dump()).value == 1
    with pytest.raises(InputError, match="`total`"):
        prepared("json", [{"total": 1}], answer_schema=Invoice)
