import pytest
from hypothesis import given
from hypothesis import strategies as st

from adas.errors import ServiceError
from adas.tools.calculator import calculator
from adas.tools.tool import Tool
from adas.tools.toolbox import Toolbox


def calculate(*args):
    return Tool(calculator).call(args, {}, None)


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("(3 + 4) * 2 ** 5 / sqrt(16)", "56"),
        ("0.1 + 0.2", "0.3"),
        (" 2^10 × 3 ", "3072"),
        ("10 ** 20 + 1", "100000000000000000001"),
        ("round(pi, 2)", "3.14"),
        ("round(5, -999999999)", "0"),
        (12, "12"),
    ],
)
def test_arithmetic(expression, result):
    assert calculate(expression) == result


@pytest.mark.parametrize(
    "expression",
    [
        *("", "1 / 0", "two plus two", "1,200 + 3", "x = 3", "sqrt", "(-8) ** 0.5", "1+" * 900),
        *("9 ** 9 ** 9", "3999999 ** 3999999", "factorial(10 ** 9)", "1 << 10 ** 10"),
        *("'a' * 9", "(1).real", "open(0)"),
    ],
)
def test_anything_else_is_an_observation(expression):
    assert calculate(expression).startswith("Error: ")


@given(st.integers(), st.integers(), st.integers())
def test_whole_numbers_stay_exact(a, b, c):
    assert calculate(f"{a} * {b} - {c}") == str(a * b - c)


def test_wrong_arguments_and_names_are_answered_with_the_right_ones():
    assert Tool(calculator).description.startswith("calculator(expression): Works out")
    assert Tool(calculator).description in calculate("1", "2")
    toolbox = Toolbox({"calculator": Tool(calculator)}, "task", None)
    assert "Use one of calculator" in toolbox.use(1, "abacus", 0, [], {})[0]


def test_a_broken_service_is_no_observation():
    def broken() -> str:
        raise ServiceError("The sandbox is gone.")

    with pytest.raises(ServiceError):
        Tool(broken).call([], {}, None)
