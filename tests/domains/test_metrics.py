import json
import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adas.domains.metrics.base import Exact
from adas.domains.metrics.choices import read_choice
from adas.domains.metrics.f1 import F1, DropF1
from adas.domains.metrics.numbers import read_number
from adas.domains.metrics.numeric import Numeric
from adas.domains.metrics.objects import Objects
from adas.domains.metrics.text import accepted


def scorer(metric):
    return lambda answer, targets: metric.score(answer, accepted(targets))


NUMERIC = Numeric(run=None)
score_number, score_exact, score_f1 = map(scorer, (NUMERIC, Exact(), F1()))

FULL_WIDTH = str.maketrans("0123456789,.-", "０１２３４５６７８９，．－")
INTEGERS = st.integers(-(10**18), 10**18)
JSON = st.recursive(
    st.none() | st.booleans() | INTEGERS | st.floats() | st.text() | st.text("019,./-e =*"),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)
CONCLUSIONS = ["Answer: {}", "So the answer is {}.", "$\\boxed{{{}}}$", "**Final answer:** {}"]
FRAMES = ["{}", "${}", "The answer is {}.", "**{}** eggs", "\\boxed{{{}}}", "答えは{}個です。"]


@given(
    st.decimals(-(10**12), 10**12, places=2) | INTEGERS,
    st.sampled_from(["", ","]),
    st.sampled_from(FRAMES),
    st.sampled_from([{}, FULL_WIDTH]),
)
def test_a_number_reads_the_same_however_it_is_written(number, grouping, frame, width):
    assert read_number(frame.format(format(number, grouping).translate(width))) == Fraction(number)


@given(
    st.lists(INTEGERS, min_size=2, max_size=4, unique=True),
    st.sampled_from([" or ", ", ", "; ", "\n", " / "]),
    st.sampled_from(FRAMES),
)
def test_several_candidates_earn_nothing(numbers, joint, frame):
    assert score_number(frame.format(joint.join(map(str, numbers))), numbers).value == 0
    assert score_number(numbers, numbers).value == 0


@given(INTEGERS)
def test_a_neighbour_is_wrong(number):
    assert score_number(number, number).value == 1
    assert score_number(number + 1, number).value == 0


@given(JSON)
def test_any_json_value_can_be_scored_and_counted(answer):
    for score in (score_number, score_exact, score_f1):
        assert 0 <= score(answer, "18").value <= 1
    for ballot in (NUMERIC.ballot, Exact().ballot, F1().ballot):
        assert isinstance(ballot(answer), str)


@pytest.mark.parametrize(
    ("answer", "number"),
    [
        ("$18.00", 18),
        ("1,200", 1200),
        ("1 200", 1200),
        ("1,14,200", 114200),
        ("1.200,50", 1200.5),
        ("1 234 567,25", 1234567.25),
        ("2,5", 2.5),
        ("0,125", 0.125),
        ("১৮", 18),
        ("-$5", -5),
        ("−5", -5),
        (".5", 0.5),
        ("3/4", 0.75),
        ("18 m²", 18),
        ("9 * 2 = 18", 18),
        ("She sells 9 at $2. The answer is 18.", 18),
        ({"thinking": "9 * 2", "answer": [18.0]}, 18),
        ("17-18", None),
        ("The answer is 18. That is 3 more than 15.", 18),
        ("The answer is 17. Or maybe 18.", None),
        ("The answer is 17. Or the answer is 18.", None),
        ("1/0", None),
        ("9" * 101, None),
        (True, None),
        (None, None),
    ],
)
def test_number_forms(answer, number):
    assert read_number(answer) == number


@pytest.mark.parametrize(
    ("answer", "targets", "f1"),
    [
        ("The Broncos.", "broncos", 1),
        ("Jones", "Jacoby Jones", 0.67),
        ("54 yards", ["54", "54-yard"], 0.67),
        ("54 yard", ["54", "54-yard"], 1),
        ("53-yard", "54-yard", 0),
        (3552092.0, "3,552,092", 1),
        (["Ann", "Bob"], "Bob and Ann", 1),
        ("東京都", "東京", 0.8),
        ("", "A", 0),
        ("a", "A", 1),
    ],
)
def test_f1(answer, targets, f1):
    assert score_f1(answer, targets).value == scorer(DropF1())(answer, targets).value == f1


@pytest.mark.parametrize(
    ("answer", "targets", "value"),
    [
        (' "New  York." ', ["NYC", "new york"], 1),
        (144.0, "144", 1),
        ("True", True, 1),
        ({"b": 1, "a": 2}, {"a": 2, "b": 1}, 1),
        ("C", "C++", 0),
        ("5", ".5", 0),
        ("", "...", 0),
        (["NYC", "Rome"], ["NYC", "Rome"], 0),
    ],
)
def test_exact(answer, targets, value):
    assert score_exact(answer, targets).value == value


def test_ballots_join_equal_answers_and_feedback_keeps_the_target_secret():
    assert len(set(map(NUMERIC.ballot, [1200, "1,200", "$1200.00"]))) == 1
    for score in (score_number, score_exact, score_f1):
        assert "7731" not in score("12", "7731").feedback


@given(st.lists(INTEGERS, min_size=2, max_size=4), st.sampled_from(CONCLUSIONS))
def test_the_last_conclusion_counts(numbers, frame):
    text = "\nLet me check again.\n".join(map(frame.format, numbers))
    assert read_number(text) == numbers[-1]


@given(st.text("ABCD", min_size=1, max_size=4), st.sampled_from(CONCLUSIONS))
def test_the_last_choice_counts(letters, frame):
    text = "\nLet me check again.\n".join(map(frame.format, letters))
    assert read_choice(text, dict.fromkeys("ABCD", "")) == letters[-1]


@given(st.integers(-999, 999), st.integers(1, 999), st.sampled_from(CONCLUSIONS))
def test_a_fraction_has_its_value(top, bottom, frame):
    for written in (rf"\frac{{{top}}}{{{bottom}}}", f"{top}/{bottom}"):
        assert read_number(frame.format(written)) == Fraction(top, bottom)


OBJECTS = st.dictionaries(
    st.sampled_from("abc"),
    JSON.filter(lambda value: not re.search("NaN|Infinity", json.dumps(value))),
    min_size=1,
)


@given(OBJECTS, OBJECTS)
def test_an_object_earns_full_marks_against_itself_and_a_share_against_another(target, other):
    for metric in (Exact(), Objects({})):
        assert metric.score(json.dumps(target), [target]).value == 1
        assert 0 <= metric.score(other, [target]).value <= 1
