"""Tests one HumanEval answer, and prints the job's proof if it passes.

Standard library only: it runs in the sandbox. The job comes on standard input, which is used up
before the answer runs, so neither the proof nor the tests are in a file, argument or variable
of the environment.
"""

import ast
import io
import json
import re
import sys
import textwrap
from contextlib import redirect_stderr, redirect_stdout, suppress
from types import CodeType, ModuleType
from typing import Any

DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
SET_UP = (ast.Assign, ast.AnnAssign, ast.For, ast.Try)


def compiled(prompt: str, name: str, code: str) -> CodeType:
    """The answer as a whole function, or else as a body at whatever indentation fits."""
    flush = textwrap.dedent(code)
    readings = [flush] if re.search(rf"(?m)^(def {name}\b|{name} = lambda)", flush) else []
    bodies = [code] if code.lstrip("\r\n")[:1].isspace() else []
    bodies += [textwrap.indent(flush, "    "), f"    {code}"]
    readings += [f"{prompt.rstrip()}\n{body}" for body in bodies]
    for source in readings:
        with suppress(SyntaxError):
            return compile(source, "answer.py", "exec")
    return compile(readings[0], "answer.py", "exec")  # raises the likeliest reading's error


def define(prompt: str, name: str, blocks: list[str], namespace: dict[str, Any]) -> None:
    """Run the last block with the function or its body, and the helpers in the other blocks."""
    defining = [n for n, code in enumerate(blocks) if re.search(rf"(?m)^ *def {name}\b", code)]
    bodies = [n for n, code in enumerate(blocks) if is_body(code)]
    # A block with no `return` only repeats the signature.
    whole = [n for n in defining if re.search(r"(?m)(^|:)[ \t]*(return|yield)\b", blocks[n])]
    main = (whole or bodies or defining or [len(blocks) - 1])[-1]
    for number, code in enumerate(blocks):
        if number == main:
            exec(compiled(prompt, name, code), namespace)
            continue
        # Calls, and values set after the function, only show how it is used.
        kinds = (*DEFINITIONS, *SET_UP) if number < main else DEFINITIONS
        for node in statements(code):
            if isinstance(node, kinds) and not binds(node, name):
                with suppress(Exception):
                    exec(ast.unparse(node), namespace)


def statements(code: str) -> list[ast.stmt]:
    with suppress(SyntaxError, ValueError):
        return ast.parse(textwrap.dedent(code)).body
    return []


def is_body(code: str) -> bool:
    outer = (node for node in statements(code) if not isinstance(node, DEFINITIONS))
    return any(isinstance(inner, ast.Return) for node in outer for inner in ast.walk(node))


def binds(node: ast.stmt, name: str) -> bool:
    return any(getattr(each, "name", "") == name for each in [node, *getattr(node, "names", [])])


def grade(prompt: str, test: str, entry_point: str, blocks: list[str]) -> None:
    # The tests get their own copy of the prompt's helpers, which the answer can't replace.
    sys.modules["answer"] = module = ModuleType("answer")  # dataclasses look their module up
    answer = vars(module)
    tests: dict[str, Any] = {"__name__": "tests"}
    exec(prompt, tests)
    exec(prompt, answer)
    define(prompt, entry_point, blocks, answer)

    def candidate(*args: Any, **kwargs: Any) -> Any:
        result = answer[entry_point](*args, **kwargs)
        if (result == object()) is True:
            raise TypeError("the result claims to equal anything")
        return result

    tests[entry_point] = candidate
    exec(test, tests)
    tests["check"](candidate)


def main() -> None:
    job = json.load(sys.stdin)
    proof = job.pop("proof")
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            grade(**job)
    except AssertionError:  # its message may hold the expected value
        sys.exit("A test failed.")
    except SystemExit:
        sys.exit("The code exited before the tests had finished.")
    except Exception as error:
        sys.exit(" ".join(f"{type(error).__name__}: {error}".split()))
    print(proof, flush=True)


if __name__ == "__main__":
    main()
