"""Answers as models write them: the last conclusion counts, and a doubtful one earns nothing."""

import pytest

from adas.domains.metrics import expressions
from adas.domains.metrics.choices import read_choice
from adas.errors import InputError
from adas.sandbox.program import Result
from tests.domains.opening import opened


def scored(metric, target, answer, **options):
    domain = opened("qa", metric=metric, **options)
    (task,) = domain.task_reader.from_python([{"inputs": "?", "targets": target}], domain.read_task)
    return domain.score(task, answer).value


@pytest.mark.parametrize(
    ("target", "answer"),
    [
        (0.2, r"\boxed{\frac{1}{5}}"),
        (0.5, r"$\dfrac12$"),
        (-0.75, r"\boxed{-\frac{3}{4}}"),
        (-0.75, r"\frac{-3}{4}"),
        (2.5, "2½"),
        (2.5, r"2\frac{1}{2}"),
        (42000, r"42,\!000"),
        (42000, r"\$42{,}000"),
        (42000, r"42\,000"),
        (42000, r"4.2 \times 10^4"),
        (8_000_000, "8 million"),
        (1_500_000_000, "$1.5 billion"),
        (36, r"36 \text{ m}^2"),
        (36, r"\boxed{36\,\mathrm{cm}^{3}}"),
        (36, "36 square feet"),
        (90, r"90^\circ"),
        (90, "90°"),
        (25, r"25\%"),
        (5, "x = 5"),
        (5, "5 m"),
        (60, "60 km/h"),
        (-9, "–9"),
        (-9, "The answer is −9."),
        (-9, "negative 9"),
        (r"\frac{1}{5}", "0.2"),
        (r"\dfrac{3}{2}", "1.5"),
        ("1/3", "0.3333333"),
        ("4 (pears)", "4"),
        ("$1,200", 1200),
        (r"90^\circ", "90 degrees"),
        (r"10{,}000", "10000"),
        (r"\$18.90", "18.9"),
        (31, r"April gives \boxed{30}, and May has 1 more: \boxed{31}"),
        (31, "Answer: 30\nWait, May is longer.\nAnswer: 31"),
        (31, "The answer is 30. No, I miscounted. The answer is 31."),
        (31, "30 + 1 = 31\n#### 31"),
        (31, "**Final Answer**\n\n31"),
        (31, "There are 30 and 1.\n\n**Answer:** 31 days"),
        (31, "<think>30?</think><answer>31</answer>"),
        (31, r"\boxed{31}. To check: 31 - 1 = 30."),
        (31, r"\boxed{31}. We can also verify that 31 - 1 = 30."),
        (31, "The answer is 31. She may take 2 days off."),
        (31, "The answer is 31. The answer would be 30 if it were April."),
        (31, "With 1 more day, the answer to the question is 31."),
        (31, "April has 30 days and May has 1 more, so May has 31 days."),
        (31, "April has 30 days, and May has 1 more.\n\n31"),
        (31, "Total = 30 + 1 = 31"),
        (31, r"\boxed{\color{red}{31}}"),
        (2_000_000, r"\boxed{2\text{ million}}"),
    ],
)
def test_a_right_number_scores_without_any_extra(target, answer):
    assert scored("numeric", target, answer) == 1


@pytest.mark.parametrize(
    ("target", "answer"),
    [
        (6, r"\boxed{6\pi}"),
        (6, "6π"),
        (6, "6 pi"),
        (11, r"\sqrt{11}"),
        (11, "√11"),
        (11, "sqrt(11)"),
        (11, "the square root of 11"),
        (2, "2½"),
        (2, "2 and a half"),
        (2, "2^2"),
        (2, "2²"),
        (2, r"\ln 2"),
        (2, "log(2)"),
        (2, "2x"),
        (2, "2i"),
        (2, "e^2"),
        (2, r"\frac{x}{2}"),
        (2, r"\pm 2"),
        (5, r"\boxed{5!}"),
        (8, "8 million"),
        (8, "8k"),
        (8, "8万"),
        (9, "–9"),
        (9, "—9"),
        (9, "not 9"),
        (9, "more than 9"),
        (9, "at least 9"),
        (9, "The answer is over 9."),
        (9, "just under $9"),
        (9, "x > 9"),
        (0.3, r"0.\overline{3}"),
        (30, r"April gives \boxed{30}, and May has 1 more: \boxed{31}"),
        (31, r"\boxed{30} or \boxed{31}"),
        (31, r"\boxed{30}, \boxed{31}"),
        (31, r"\boxed{30, 31}"),
        (30, "The answer is 30. Actually, it is 31."),
        (30, "Answer: 30\nOn checking, that fails."),
        (30, "Answer: 30\nAnswer: I can't tell"),
        (30, "Answer: 30\nSorry, I meant 31."),
        (30, r"\boxed{30}. Oops, I forgot a day. It is 31."),
        (30, "Answer: 30\nHowever, the correct total is 31."),
        (31, "It is 30 or 31, so 31."),
        (2, "18. There are 9 children, so each gets 2."),
        (2, r"\boxed{2\text{ million}}"),
        (8, "8 millones"),
        (8, "half of 8"),
        (3, "3 and a quarter"),
        (9, "‒9"),
        (4.5, r"\boxed{(4,5)}"),
        (30, r"\boxed{30} was my guess, but \boxed{\text{none}}"),
    ],
)
def test_another_or_a_doubtful_number_earns_nothing(target, answer):
    assert scored("numeric", target, answer) == 0


@pytest.mark.parametrize("target", ["many", "17 or 18", "2 million", "40-", "(40)", ""])
def test_a_target_that_is_not_clearly_one_value_is_refused(target):
    with pytest.raises(InputError, match="Task 1"):
        scored("numeric", target, 1)


@pytest.mark.parametrize(
    ("target", "answer", "value"),
    [
        (r"6\pi", r"The area is \boxed{6 \pi}.", 1),
        (r"\frac{\sqrt{3}}{2}", r"$\dfrac{\sqrt3}{2}$", 1),
        ("(1, 2)", r"\boxed{\left(1,2\right)}", 1),
        ("(1, 2)", "(2, 1)", 0),
        (r"\sqrt{11}", "11", 0),
        (r"\sqrt{11}", r"\sqrt11", 0),
        (r"2\sqrt{2}", r"\sqrt{8}", 0),
    ],
)
def test_a_plain_install_compares_expressions_as_written(monkeypatch, target, answer, value):
    monkeypatch.setattr(expressions, "is_installed", lambda: False)
    assert scored("numeric", target, answer) == value


def test_a_plain_install_says_so_and_its_scores_are_not_mixed_with_the_extras(monkeypatch, caplog):
    monkeypatch.setattr(expressions, "is_installed", lambda: True)
    with_extra = opened("mgsm").scorer_id
    monkeypatch.setattr(expressions, "is_installed", lambda: False)
    domain = opened("mgsm")
    domain.metric.infer_schema(["3"])
    assert not caplog.text
    domain.metric.infer_schema([r"\sqrt{2}"])
    assert "adas-search[math]" in caplog.text
    assert domain.scorer_id != with_extra


def test_the_math_extra_compares_expressions_by_value(sandbox):
    pytest.importorskip("math_verify")
    assert scored("numeric", r"2\sqrt{2}", r"So it is \boxed{\sqrt{8}}.", run=sandbox.run) == 1
    assert scored("numeric", r"\sqrt{11}", "11", run=sandbox.run) == 0


@pytest.mark.slow
def test_an_expression_that_takes_for_ever_is_stopped(sandbox, monkeypatch):
    pytest.importorskip("math_verify")
    monkeypatch.setattr(expressions, "SECONDS", 4)
    assert scored("numeric", r"\sqrt{2}", r"9^{9^{9^{9}}}!", run=sandbox.run) == 0


def test_a_comparison_that_was_stopped_earns_nothing():
    assert scored("numeric", r"\sqrt{2}", "x", run=lambda _: Result(stopped="ran too long")) == 0


@pytest.mark.parametrize(
    ("answer", "letter"),
    [
        ("Answer: B\nOn checking, that fails.\nAnswer: D", "D"),
        ("The answer is (B). Wait, no. The answer is (D).", "D"),
        ("(A) can't be right, so the answer is (C)", "C"),
        ("A is wrong. B is wrong. C is correct.", "C"),
        (r"\boxed{\text{C}}", "C"),
        (r"$\boxed{\textbf{(C)}}$", "C"),
        (r"\boxed{\mathrm{C}}", "C"),
        ("C is correct", "C"),
        ("Option C is the right one.", "C"),
        ("The correct option is **C**.", "C"),
        ("**Answer: C) Rome**", "C"),
        ("The answer is Rome.", "C"),
        ("I would choose C.", "C"),
        ("I'll go with (C).", "C"),
        ("It's C.", "C"),
        ("Answer: C. Option A is tempting, but it is in France.", "C"),
        ("答えはCです。", "C"),
        ("（Ｃ）", "C"),
        ("The answer is C, not A.", "C"),
        ("The correct answer to this question is most likely C.", "C"),
        ("(A) looks tempting, but (C) is correct.", "C"),
        ("It is in Italy, which corresponds to option (C).", "C"),
        ("Only one is in Italy. Therefore, C.", "C"),
        ("Only one is in Italy.\n\nC", "C"),
        ("I think it's C", "C"),
        ("(A) doesn't work", None),
        ("(A) must be wrong", None),
        ("(B) is in Norway, so (A) is out", None),
        ("Option A: Paris\nOption B: Oslo", None),
        ("The answer is B. Sorry, I meant D.", None),
        ("Answer: B\nAnswer: E", None),
        ("(A) can't be right", None),
        ("A is incorrect", None),
        ("Not A", None),
        ("The answer is not A.", None),
        ("Answer: B\nOn checking, that fails.", None),
        ("The answer is B or C.", None),
        ("Answer: B, C", None),
        ("The answer is B. Or maybe C.", None),
        ("Neither A nor B is correct", None),
        ("I would not choose C.", None),
        ("The answer is a city.", None),
        ("A city in Italy", None),
        ("Answer: E", None),
    ],
)
def test_choices(answer, letter):
    assert read_choice(answer, {"A": "Paris", "B": "Oslo", "C": "Rome", "D": "Bern"}) == letter


@pytest.mark.parametrize(
    ("target", "answer", "value"),
    [
        ("41.5", "41.5%", 1),
        ("415", "41.5%", 0),
        ("3.5", "$3.50", 1),
        ("35", "(3.5)", 0),
        ("5", "-5", 0),
        ("1200", "1,200.", 1),
        ("1200.5", "1,200.50", 1),
        ("415", "41,5", 0),
        ("123", "1.2.3", 0),
        ("1/2", "2/1", 0),
        ("10:30", "10:45", 0),
        ("10:30", "(10:30)", 1),
        ("D'Arcy", "D’Arcy", 1),
    ],
)
def test_f1_keeps_a_numbers_point_and_sign(target, answer, value):
    assert scored("f1", target, answer) == value


def test_drop_keeps_its_published_rule():
    assert [opened("drop").metric.score("41.5%", [n]).value for n in ("41.5", "415")] == [0, 1]


@pytest.mark.parametrize(
    ("target", "answer", "value"),
    [
        ({"refund": True}, {"escalate": True}, 0),
        ({"refund": True}, True, 0),
        ({"refund": True}, {"refund": 1}, 0),
        ({"refund": True}, {"refund": True, "escalate": True}, 0),
        ({"question": "why", "answer": "yes"}, {"question": "other", "answer": "yes"}, 0),
        ({"question": "why", "answer": "yes"}, {"answer": "yes", "question": "why"}, 1),
        ({"steps": [1, 2]}, {"steps": [2, 1]}, 0),
        ({"zip": "01234"}, {"zip": 1234}, 0),
        ('{"a": 1, "b": [2]}', {"b": [2], "a": 1}, 1),
        ("{'a': None}", {"a": None}, 1),
        ({"a": 1}, '```json\n{"a":1}\n```', 1),
        ({"a": 1}, {"answer": {"a": 1}}, 1),
        ({"a": 1}, {"result": [{"a": 1}]}, 1),
        ({"city": "Rome"}, {"billing": {"city": "Rome"}}, 0),
        ("D'Arcy", "D´Arcy", 1),
        ({"total": 12.0}, {"total": 12}, 1),
        ({"items": [{"price": 1.50}]}, '{"items": [{"price": 1.500}]}', 1),
        ("D'Arcy", "D’Arcy", 1),
        ("café", "cafe\u0301", 1),
        ("1914-18", "1914–18", 1),
        ("1.1", "1.10", 0),
        ("x2", "x²", 0),
    ],
)
def test_exact_compares_objects_as_objects(target, answer, value):
    assert scored("exact", target, answer) == value


def test_different_objects_are_different_votes():
    votes = [{"refund": True}, '{"Refund": true}', {"escalate": True}]
    first, same, other = map(opened("qa").ballot, votes)
    assert first == same != other


@pytest.mark.parametrize(
    ("answer", "letter"),
    [("(C) Oslo", None), ("Answer: C. oslo", None), ("**C)** Rome", "C"), ("C) the capital", "C")],
)
def test_a_letter_with_another_options_words_picks_neither(answer, letter):
    assert read_choice(answer, {"A": "Paris", "B": "Oslo", "C": "Rome"}) == letter
