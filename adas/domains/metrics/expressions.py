"""Compares mathematical expressions: as they are written, and then by value with math-verify.

That library is an extra. It runs in the sandbox, because SymPy evaluates what it parses, and a
thread can't be stopped in time.
"""

import json
import re
from functools import lru_cache
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from adas.domains.metrics.conclusions import final_statement
from adas.domains.metrics.text import spell, unwrap
from adas.errors import AdasError
from adas.sandbox.program import Program, Runner

INSTALL = "pip install 'adas-search[math]'"
MODULES = ("math_verify", "latex2sympy2_extended", "antlr4", "sympy", "mpmath")
PARSER = "antlr4_python3_runtime"
MAX_CHARS = 1000
SECONDS = 20
# LaTeX; a pair, a list or an interval; a ratio; one letter; or algebra in single letters.
EXPRESSION = re.compile(
    r"""(?x) .*[\\^√π].* | [(\[].*,.*[)\]] | -?\d+(?:,[ ]-?\d+|,-\d+)+ | \d+:\d+ | -?[A-Za-z]
    | (?!.*[A-Za-z]{4}) (?=.*[a-z]) (?:.*[-+=<>*].* | -?\d+[a-jln-z]{1,2})"""
)
LAYOUT = [
    (r"\\(?:text|mbox|mathrm) ?\{([^{}]*)\}", r"\1"),
    (r"\\left|\\right|\\[,;!]|\s|\^\{?\\circ\}?|\.\Z", ""),
    (r"\\[dt]frac", r"\\frac"),
    (r"\{(\w)\}", r"\1"),  # \sqrt{2} is \sqrt2
]
# Its own time limits go by the clock, so a busy machine would change scores. The sandbox's don't.
COMPARE = """\
import json, sys
from math_verify import parse, verify

pair = [parse("\\\\boxed{%s}" % text, parsing_timeout=None) for text in json.load(sys.stdin)]
print(verify(*pair, timeout_seconds=None))
"""


def is_expression(text: str) -> bool:
    return len(text) <= MAX_CHARS and bool(EXPRESSION.fullmatch(text))


def is_installed() -> bool:
    return find_spec("math_verify") is not None


class Comparer:
    def __init__(self, run: Runner):
        self._run = run
        self._verified = lru_cache(4096)(self._verify)

    def equal(self, answer: Any, target: str) -> bool:
        given, target = _bare(spell(unwrap(answer))), _bare(target)
        if not given or len(given) > MAX_CHARS:
            return False
        if _as_typed(given) == _as_typed(target):
            return True
        return is_installed() and self._verified(target, given)

    def _verify(self, target: str, given: str) -> bool:
        # The parser picks its grammar by this package's version, which lending leaves out.
        about = f"Name: {PARSER}\nVersion: {version(PARSER)}\n"
        files = {"compare.py": COMPARE, f"{PARSER}-0.dist-info/METADATA": about}
        command, pair = ["python", "compare.py"], json.dumps([target, given])
        result = self._run(Program(files, command, pair, SECONDS, lent=MODULES))
        if re.search(r"(?m)^(ModuleNotFound|Import)Error", result.stderr):
            raise AdasError(f"The sandbox can't import math-verify: {result.stderr[-200:].strip()}")
        return result.stdout.strip() == "True"


def _bare(text: str) -> str:
    statement = final_statement(
        text, lambda part: set(re.findall(r"\d+|\\[a-z]{2,}|\b[b-z]\b", part))
    )
    return re.sub(r"\\[()\[\]]|(?<!\\)\$", "", statement).strip(" .\n")


def _as_typed(text: str) -> str:
    """The expression without layout, so that most right answers match without starting SymPy."""
    for pattern, replacement in LAYOUT:
        text = re.sub(pattern, replacement, text)
    return text
