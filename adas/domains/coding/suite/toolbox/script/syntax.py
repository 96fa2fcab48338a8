"""Parse tokens into tuples. A statement is a pair of its line and such a tuple."""

from script.lexer import tokenize, unquote

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
CONSTANTS = {"true": True, "false": False, "nil": None}


class ParseError(Exception):
    """Its argument is the line of the offending token."""


class Parser:
    def __init__(self, source):
        self.tokens = tokenize(source)
        self.at = 0
        self.in_loop = self.in_function = False

    def accept(self, *kinds):
        token = self.tokens[self.at]
        if token.kind not in kinds:
            return None
        self.at += 1
        return token

    def expect(self, *kinds):
        if token := self.accept(*kinds):
            return token
        raise ParseError(self.tokens[self.at].line)

    def statements(self, closer):
        found = []
        while not self.accept(closer):
            found.append((self.tokens[self.at].line, self.statement()))
        return found

    def block(self):
        self.expect("{")
        return self.statements("}")

    def loop_body(self):
        outer, self.in_loop = self.in_loop, True
        body = self.block()
        self.in_loop = outer
        return body

    def items(self, item, closer):
        if self.accept(closer):
            return []
        found = [item()]
        while self.expect(",", closer).kind == ",":
            found.append(item())
        return found

    def name(self):
        return self.expect("name").text

    def function(self):
        self.expect("(")
        parameters = self.items(self.name, ")")
        outer = self.in_loop, self.in_function
        self.in_loop, self.in_function = False, True
        body = self.block()
        self.in_loop, self.in_function = outer
        return "fn", parameters, body

    def statement(self):
        kind = self.tokens[self.at].kind
        if kind == "{":
            return "block", self.block()
        if kind == "fn" and self.tokens[self.at + 1].kind == "name":
            self.expect("fn")
            return "let", self.name(), self.function()
        if self.accept("if"):
            test, then = self.expression(), self.block()
            if not self.accept("else"):
                return "if", test, then, []
            # An `else if` is part of this statement, so it has no line of its own.
            chained = self.tokens[self.at].kind == "if"
            otherwise = [(None, self.statement())] if chained else self.block()
            return "if", test, then, otherwise
        if self.accept("while"):
            return "while", self.expression(), self.loop_body()
        if self.accept("for"):
            name = self.name()
            self.expect("in")
            return "for", name, self.expression(), self.loop_body()
        if self.accept("try"):
            body = self.block()
            if self.expect("catch", "finally").kind == "finally":
                return "try", body, None, self.block()
            handler = self.name(), self.block()
            return "try", body, handler, self.block() if self.accept("finally") else []
        node = self.simple_statement()
        self.expect(";")
        return node

    def simple_statement(self):
        if self.accept("let"):
            name = self.name()
            self.expect("=")
            return "let", name, self.expression()
        if self.in_loop and (token := self.accept("break", "continue")):
            return "jump", token.kind, ("constant", None)
        if self.in_function and self.accept("return"):
            bare = self.tokens[self.at].kind == ";"
            return "jump", "return", ("constant", None) if bare else self.expression()
        if self.accept("throw"):
            return "throw", self.expression()
        node = self.expression()
        bracketed = self.tokens[self.at - 1].kind == ")"
        if node[0] in ("name", "index") and not bracketed and self.accept("="):
            return "assign", node, self.expression()
        return "evaluate", node

    def chain(self, operand, *operators):
        node = operand()
        while token := self.accept(*operators):
            node = "binary", token.kind, node, operand()
        return node

    def expression(self):
        return self.chain(lambda: self.chain(self.negation, "and"), "or")

    def negation(self):
        if self.accept("not"):
            return "not", self.negation()
        node = self.sum()
        if token := self.accept(*COMPARISONS):
            return "binary", token.kind, node, self.sum()
        return node

    def sum(self):
        return self.chain(lambda: self.chain(self.unary, "*", "/", "%"), "+", "-")

    def unary(self):
        if self.accept("-"):
            return "binary", "-", ("constant", 0), self.unary()
        node = self.primary()
        while token := self.accept("(", "["):
            if token.kind == "(":
                node = "call", node, self.items(self.expression, ")")
            else:
                node = "index", node, self.expression()
                self.expect("]")
        return node

    def primary(self):
        token = self.expect("int", "string", "name", "[", "(", "fn", *CONSTANTS)
        match token.kind:
            case "int":
                return "constant", int(token.text)
            case "string":
                return "constant", unquote(token.text)
            case "name":
                return "name", token.text
            case "[":
                return "list", self.items(self.expression, "]")
            case "fn":
                return self.function()
            case "(":
                node = self.expression()
                self.expect(")")
                return node
        return "constant", CONSTANTS[token.kind]
