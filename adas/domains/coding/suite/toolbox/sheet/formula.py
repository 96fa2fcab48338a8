"""Parse formulas into tuples."""

import re
from fractions import Fraction
from functools import cache

from sheet.references import AREA

NUMBER = r"[0-9]+(?:\.[0-9]+)?"
TOKEN = re.compile(rf'"(?:[^"]|"")*"|{AREA}|{NUMBER}|#REF!|[A-Z]+|<>|<=|>=|\S')
LEVELS = [("=", "<>", "<", "<=", ">", ">="), ("&",), ("+", "-"), ("*", "/"), ("^",)]
AGGREGATES = ("SUM", "AVG", "MIN", "MAX", "COUNT")
ARITY = {"IF": 3, "IFERROR": 2, "LOOKUP": 3}


class Parser:
    def __init__(self, text):
        self.tokens = [*TOKEN.findall(text), "", ""]
        self.areas = []

    def accept(self, *wanted):
        return self.tokens.pop(0) if self.tokens[0] in wanted else None

    def expect(self, wanted):
        if self.accept(wanted) is None:
            raise ValueError(f"expected {wanted!r}")

    def expression(self, level=0):
        if level == len(LEVELS):
            return self.operand()
        node = self.expression(level + 1)
        while symbol := self.accept(*LEVELS[level]):
            node = "binary", symbol, node, self.expression(level + 1)
        return node

    def operand(self):
        token = self.tokens.pop(0)
        if token == "-":
            return "binary", "-", ("constant", Fraction(0)), self.operand()
        if token == "(":
            node = self.expression()
            self.expect(")")
            return node
        if token == "#REF!":
            return "error", token
        if re.fullmatch(NUMBER, token):
            return "constant", Fraction(token)
        if len(token) > 1 and token[0] == '"':
            return "constant", token[1:-1].replace('""', '"')
        if re.fullmatch(AREA, token) and ":" not in token:
            self.areas.append(token)
            return "cell", token
        if token in AGGREGATES or token in ARITY:
            return self.call(token)
        raise ValueError(f"unexpected {token!r}")

    def call(self, name):
        self.expect("(")
        arguments = []
        while not arguments or self.accept(","):
            needs_range = name == "LOOKUP" and len(arguments) == 1
            token = self.tokens[0]
            if ":" in token and re.fullmatch(AREA, token) and (needs_range or name in AGGREGATES):
                self.areas.append(self.tokens.pop(0))
                arguments.append(("range", token))
            elif needs_range:
                self.expect("#REF!")
                arguments.append(("error", token))
            else:
                arguments.append(self.expression())
        self.expect(")")
        if len(arguments) != ARITY.get(name, len(arguments)):
            raise ValueError("wrong number of arguments")
        return name, *arguments


@cache
def parse(content):
    """Give the tree of a cell's content and the areas that it mentions."""
    if not content.startswith("="):
        is_number = re.fullmatch(f"-?{NUMBER}", content)
        return ("constant", Fraction(content) if is_number else content), []
    parser = Parser(content[1:])
    try:
        node = parser.expression()
        parser.expect("")
    except ValueError:
        return ("error", "#SYNTAX!"), []
    return node, parser.areas
