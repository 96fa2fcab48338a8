"""Run a parsed program."""

from script.library import LIBRARY
from script.values import BUILTINS, Thrown, binary, checked_index, require, truthy

MAX_DEPTH = 500


class Scope:
    def __init__(self, parent, names=()):
        self.parent = parent
        self.names = dict(names)

    def holder(self, name):
        scope = self
        while scope and name not in scope.names:
            scope = scope.parent
        if not scope:
            raise Thrown(f"undefined variable {name}")
        return scope.names


class Jump(Exception):
    """A break, continue or return on its way out."""

    def __init__(self, kind, value):
        self.kind = kind
        self.value = value


class Evaluator:
    def __init__(self):
        self.depth = 0

    def run(self, program):
        self.block(program, Scope(None, BUILTINS | LIBRARY))

    def block(self, statements, parent, names=()):
        scope = Scope(parent, names)
        for line, node in statements:
            try:
                self.execute(node, scope)
            except Thrown as thrown:
                thrown.line = thrown.line or line
                raise

    def iterate(self, body, scope, names=()):
        """Run a loop's body once, and say whether the loop goes on."""
        try:
            self.block(body, scope, names)
        except Jump as jump:
            if jump.kind == "return":
                raise
            return jump.kind == "continue"
        return True

    def execute(self, node, scope):
        match node:
            case "let", name, source:
                value = self.evaluate(source, scope)
                if name in scope.names:
                    raise Thrown(f"{name} already declared")
                scope.names[name] = value
            case "assign", ("name", name), source:
                scope.holder(name)[name] = self.evaluate(source, scope)
            case "assign", ("index", *parts), source:
                items, index, value = (self.evaluate(part, scope) for part in [*parts, source])
                items[checked_index(require(items, list), index)] = value
            case "evaluate", source:
                self.evaluate(source, scope)
            case "block", body:
                self.block(body, scope)
            case "if", test, then, otherwise:
                self.block(then if truthy(self.evaluate(test, scope)) else otherwise, scope)
            case "while", test, body:
                while truthy(self.evaluate(test, scope)):
                    if not self.iterate(body, scope):
                        break
            case "for", name, source, body:
                for item in list(require(self.evaluate(source, scope), list, str)):
                    if not self.iterate(body, scope, {name: item}):
                        break
            case "jump", kind, source:
                raise Jump(kind, self.evaluate(source, scope))
            case "throw", source:
                raise Thrown(self.evaluate(source, scope))
            case "try", body, handler, cleanup:
                try:
                    self.block(body, scope)
                except Thrown as thrown:
                    if not handler:
                        raise
                    self.block(handler[1], scope, {handler[0]: thrown.value})
                finally:
                    self.block(cleanup, scope)

    def evaluate(self, node, scope):
        match node:
            case "constant", value:
                return value
            case "name", name:
                return scope.holder(name)[name]
            case "list", items:
                return [self.evaluate(item, scope) for item in items]
            case "fn", parameters, body:
                return self.closure(parameters, body, scope)
            case "not", operand:
                return not truthy(self.evaluate(operand, scope))
            case "binary", ("and" | "or") as symbol, left, right:
                value = self.evaluate(left, scope)
                return value if truthy(value) == (symbol == "or") else self.evaluate(right, scope)
            case "binary", symbol, left, right:
                return binary(symbol, self.evaluate(left, scope), self.evaluate(right, scope))
            case "index", source, position:
                items, index = self.evaluate(source, scope), self.evaluate(position, scope)
                return items[checked_index(require(items, list, str), index)]
            case "call", source, arguments:
                function, *values = (self.evaluate(part, scope) for part in [source, *arguments])
                if not callable(function):
                    raise Thrown("type error")
                return function(*values)

    def closure(self, parameters, body, scope):
        def call(*arguments):
            if len(arguments) != len(parameters):
                raise Thrown("wrong argument count")
            if self.depth >= MAX_DEPTH:
                raise Thrown("stack overflow")
            self.depth += 1
            try:
                self.block(body, scope, zip(parameters, arguments, strict=True))
            except Jump as jump:
                return jump.value
            finally:
                self.depth -= 1
            return None

        return call
