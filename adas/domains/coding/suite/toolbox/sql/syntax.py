"""Parse a statement into a Select whose expressions are tuples."""

import re
from dataclasses import dataclass, field

KEYWORDS = re.compile(
    "select|distinct|as|from|left|right|full|join|on|where|group|by|having|order|asc|desc|nulls"
    "|first|last|limit|offset|and|or|not|is|null|in|between|like|exists|case|when|then|else|end"
    "|count|sum|min|max|avg|coalesce"
)
TOKEN = re.compile(r"'(?:[^']|'')*'|\w+|<>|<=|>=|\|\||\S")


class QueryError(Exception):
    pass


@dataclass
class Select:
    distinct: bool = False
    items: list = field(default_factory=list)  # (expression, alias); none for *
    sources: list = field(default_factory=list)  # (join kind, table or Select, alias, condition)
    where: tuple = ("constant", True)
    group: list = field(default_factory=list)
    having: tuple | None = None
    order: list = field(default_factory=list)  # (expression, descending, nulls first)
    limit: int | None = None
    offset: int = 0
    has_aggregate: bool = False


class Parser:
    def __init__(self, text):
        self.tokens = [t if t[0] == "'" else t.lower() for t in TOKEN.findall(text)] + ["<end>"]
        self.current = None

    def accept(self, *wanted):
        return self.tokens.pop(0) if self.tokens[0] in wanted else None

    def expect(self, wanted):
        if not self.accept(wanted):
            raise QueryError("syntax")

    def take(self, pattern):
        if not re.fullmatch(pattern, self.tokens[0]) or KEYWORDS.fullmatch(self.tokens[0]):
            raise QueryError("syntax")
        return self.tokens.pop(0)

    def name(self):
        return self.take(r"[a-z_]\w*")

    def alias(self):
        return self.name() if self.accept("as") else None

    def several(self, item):
        found = [item()]
        while self.accept(","):
            found.append(item())
        return found

    def closed(self, node):
        self.expect(")")
        return node

    def statement(self):
        query = self.select()
        self.expect("<end>")
        return query

    def select(self):
        query = Select()
        outer, self.current = self.current, query
        self.expect("select")
        query.distinct = bool(self.accept("distinct"))
        if not self.accept("*"):
            query.items = self.several(lambda: (self.expression(), self.alias()))
        self.expect("from")
        query.sources.append(("join", *self.source(), ("constant", True)))
        while kind := self.accept("join", "left", "right", "full"):
            if kind != "join":
                self.expect("join")
            source = self.source()
            self.expect("on")
            query.sources.append((kind, *source, self.expression()))
        if self.accept("where"):
            query.where = self.expression()
        if self.accept("group"):
            self.expect("by")
            query.group = self.several(self.column)
        if self.accept("having"):
            query.having = self.expression()
        if self.accept("order"):
            self.expect("by")
            query.order = self.several(self.sort_key)
        if self.accept("limit"):
            query.limit = int(self.take(r"\d+"))
            query.offset = int(self.take(r"\d+")) if self.accept("offset") else 0
        self.current = outer
        return query

    def source(self):
        if self.accept("("):
            query = self.closed(self.select())
            self.expect("as")
            return query, self.name()
        name = self.name()
        return name, self.alias() or name

    def sort_key(self):
        node, descending = self.expression(), self.accept("asc", "desc") == "desc"
        if not self.accept("nulls"):
            return node, descending, descending
        if self.accept("first"):
            return node, descending, True
        self.expect("last")
        return node, descending, False

    def column(self):
        name = self.name()
        return ("column", name, self.name()) if self.accept(".") else ("column", None, name)

    def chain(self, operand, *symbols):
        node = operand()
        while symbol := self.accept(*symbols):
            node = "apply", symbol, node, operand()
        return node

    def expression(self):
        return self.chain(lambda: self.chain(self.condition, "and"), "or")

    def condition(self):
        if self.accept("not"):
            return "apply", "not", self.condition()
        node = self.sum()
        if symbol := self.accept("=", "<>", "<", "<=", ">", ">="):
            return "apply", symbol, node, self.sum()
        is_test, negated = self.accept("is"), self.accept("not")
        if is_test:
            self.expect("null")
            node = "apply", "is null", node
        elif self.accept("like"):
            node = "apply", "like", node, self.sum()
        elif self.accept("between"):
            low = "apply", ">=", node, self.sum()
            self.expect("and")
            node = "apply", "and", low, ("apply", "<=", node, self.sum())
        elif self.accept("in"):
            self.expect("(")
            if self.tokens[0] == "select":
                options = "values", self.select()
            else:
                options = "apply", "list", *self.several(self.expression)
            node = self.closed(("apply", "in", node, options))
        elif negated:
            raise QueryError("syntax")
        return ("apply", "not", node) if negated else node

    def sum(self):
        return self.chain(lambda: self.chain(self.operand, "*", "/"), "+", "-", "||")

    def operand(self):
        if self.accept("-"):
            return "apply", "-", ("constant", 0), self.operand()
        if self.accept("null"):
            return "constant", None
        if self.tokens[0].isdecimal():
            return "constant", int(self.tokens.pop(0))
        if self.tokens[0][0] == "'":
            return "constant", self.take("'.*'")[1:-1].replace("''", "'")
        if self.accept("("):
            if self.tokens[0] == "select":
                return self.closed(("apply", "scalar", ("values", self.select())))
            return self.closed(self.expression())
        if self.accept("case"):
            self.expect("when")
            return self.case()
        if name := self.accept("exists", "coalesce", "count", "sum", "min", "max", "avg"):
            self.expect("(")
            return self.closed(self.call(name))
        return self.column()

    def case(self):
        test = self.expression()
        self.expect("then")
        then = self.expression()
        if self.accept("when"):
            return "case", test, then, self.case()
        otherwise = self.expression() if self.accept("else") else ("constant", None)
        self.expect("end")
        return "case", test, then, otherwise

    def call(self, name):
        if name == "exists":
            return "exists", self.select()
        if name == "coalesce":
            return "apply", name, *self.several(self.expression)
        self.current.has_aggregate = True
        if name == "count" and self.accept("*"):
            return "aggregate", name, False, ("constant", 1)
        return "aggregate", name, bool(self.accept("distinct")), self.expression()
