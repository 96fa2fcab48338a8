import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adas.replies import read_object

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)
WRAPPINGS = [
    "%s",
    "```json\n%s\n```",
    "Let me think {about it}. Here:\n%s\nDone.",
    '<think>Perhaps {"answer": "a draft"}</think>%s',
    'First {"answer": "a draft"}, but finally %s',
]


@given(VALUES, st.sampled_from(WRAPPINGS), st.sampled_from([None, 2]))
def test_a_whole_object_is_read_however_it_is_wrapped(value, wrapping, indent):
    text = wrapping % json.dumps({"answer": value}, indent=indent, ensure_ascii=False)
    assert read_object(text, ["answer"]) == {"answer": value}


@given(VALUES, st.data())
def test_a_cut_off_object_is_never_completed(value, data):
    text = json.dumps({"thinking": {"answer": "inner"}, "answer": value})
    with pytest.raises(ValueError, match="it "):
        read_object(text[: data.draw(st.integers(0, len(text) - 1))], ["answer"])


@given(st.text('{}[]":,\\ aud80N1e9'))
def test_noise_is_refused_or_can_be_stored(text):
    found = None
    with suppress(ValueError):
        found = read_object('{"a":' + text, ["a"])
    assert json.dumps(found, allow_nan=False, ensure_ascii=False).encode()


@pytest.mark.parametrize(
    "text",
    [
        '<think>{"answer": 1}',
        '{"answer":' * 100_000,
        '{"answer": %s}' % ("[" * 60 + "]" * 60),
        '{"answer": %s}' % ("9" * 10_000),
        '{"answer": 1e999}',
    ],
    ids=len,
)
def test_what_is_not_a_reply_is_refused(text):
    with pytest.raises(ValueError, match=r"JSON|nested|float"):
        read_object(text, ["answer"])


def test_half_a_surrogate_pair_is_made_storable():
    assert read_object('{"answer": "a\\ud800"}', ["answer"]) == {"answer": "a?"}


@pytest.mark.parametrize(
    "written",
    [
        r"\(30 + 1\)",
        r"30 + 1 \to \boxed{31}",
        r"\frac{1}{5} \times 2 \neq \beta",
        r"36 \text{ m}^2",
        r"\left( \sqrt{2} \right) \cdot \underline{3}",
        r"C:\Users\Ann",
        r"\bf x \backslash \framebox{3} \blacksquare",
        r"x\to 0, 2\tan x \ngeq \textcolor{red}{5}",
        r"\d+\.\w",
    ],
)
def test_backslashes_left_unescaped_are_read_as_written(written):
    assert read_object(f'{{"answer": "{written}"}}', ["answer"]) == {"answer": written}


@pytest.mark.parametrize(
    "text",
    [
        "if x:\n\treturn y\n\ttimes = 2",
        "a\ne = 2\nu = 3",
        "\\boxed{1}\n",
        "x = 1\nnotin = 2",
        "x = 1\neq = 2",
    ],
)
def test_real_escapes_keep_their_meaning(text):
    assert read_object(json.dumps({"answer": text}), ["answer"]) == {"answer": text}


@pytest.mark.parametrize("wrapping", ['{"result": %s}', '{"a": {"b": [%s]}}', "[%s]"])
def test_fields_inside_a_wrapper_are_read(wrapping):
    fields = {"thinking": "Hm.", "answer": 1}
    assert read_object(wrapping % json.dumps(fields), list(fields)) == fields


def test_a_schema_that_is_echoed_is_not_a_reply():
    with pytest.raises(ValueError, match="lacked answer"):
        read_object('{"type": "object", "properties": {"answer": {"type": "string"}}}', ["answer"])
