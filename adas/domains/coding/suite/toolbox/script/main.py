"""Run the program on stdin."""

import sys

from script.evaluator import Evaluator
from script.syntax import ParseError, Parser
from script.values import Thrown, show


def main():
    sys.setrecursionlimit(200_000)
    sys.set_int_max_str_digits(0)
    try:
        Evaluator().run(Parser(sys.stdin.read()).statements("end"))
    except ParseError as error:
        print(f"syntax error: line {error}")
        return 2
    except Thrown as thrown:
        print(f"error: line {thrown.line}: {show(thrown.value)}")
        return 1
    return 0
