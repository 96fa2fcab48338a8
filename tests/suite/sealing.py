"""Compiles a port's reference into the program that its workspace can run but not read.

After changing such a reference, run `python tests/suite/sealing.py NAME`. Then copy three pieces of
the new legacy.dat into the task's PIECES. The result is code for the stack machine in the task's
legacy.py, without local names or structure. Only the Python that the references use is supported.
"""

import ast
import base64
import hashlib
import json
import operator
import sys
import textwrap
import zlib
from pathlib import Path

PUSH, LOAD, STORE, BUILTIN, METHOD, CALL, JUMP, JUMP_UNLESS, RETURN, PACK = range(10)
OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}


class Compiler:
    """Compiles one function. Each part of the syntax is rewritten in terms of simpler ones."""

    def __init__(self, function, functions):
        self.functions, self.code = functions, []
        self.slots = {argument.arg: slot for slot, argument in enumerate(function.args.args)}
        self.emit(*function.body)

    def add(self, operation, operand=None, count=0):
        self.code.append([operation, operand, count])
        return self.code[-1]

    def call(self, operation, name, *arguments):
        self.emit(*arguments)
        self.add(operation, name, len(arguments))

    def choose(self, test, then, otherwise):
        self.emit(test)
        skip = self.add(JUMP_UNLESS)
        self.emit(*then)
        end = self.add(JUMP)
        skip[1] = len(self.code)
        self.emit(*otherwise)
        end[1] = len(self.code)

    def emit(self, *nodes):
        for node in nodes:
            (self.statement if isinstance(node, ast.stmt) else self.expression)(node)

    def statement(self, node):
        match node:
            case ast.Assign([ast.Name(name)], value):
                self.emit(value)
                self.add(STORE, self.slots.setdefault(name, len(self.slots)))
            case ast.AugAssign(target, operator, value):
                self.emit(ast.Assign([target], ast.BinOp(target, operator, value)))
            case ast.Expr(value):
                self.emit(ast.Assign([ast.Name("_")], value))
            case ast.Return(value):
                self.call(RETURN, None, value)
            case ast.If(test, then, otherwise):
                self.choose(test, then, otherwise)
            case ast.For(target, items, body):
                rest = ast.Name(f"rest{len(self.code)}")
                self.emit(ast.Assign([rest], ast.Call(ast.Name("list"), [items], [])))
                top = len(self.code)
                self.emit(rest)
                leave = self.add(JUMP_UNLESS)
                first = ast.Call(ast.Attribute(rest, "pop"), [ast.Constant(0)], [])
                self.emit(ast.Assign([target], first), *body)
                self.add(JUMP, top)
                leave[1] = len(self.code)
            case _:
                raise NotImplementedError(ast.dump(node))

    def expression(self, node):
        match node:
            case None:
                self.add(PUSH, None)
            case ast.Constant(value):
                self.add(PUSH, value)
            case ast.Name(name):
                self.add(LOAD, self.slots[name])
            case ast.List(items) | ast.Tuple(items):
                self.call(PACK, None, *items)
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]) if (
                type(operator) in OPERATORS
            ):
                self.call(BUILTIN, OPERATORS[type(operator)], left, right)
            case ast.Compare(item, [ast.In()], [items]):
                self.call(BUILTIN, "contains", items, item)
            case ast.Compare(item, [ast.NotIn()], [items]):
                self.call(BUILTIN, "not_", ast.Compare(item, [ast.In()], [items]))
            case ast.UnaryOp(ast.Not() | ast.USub() as operator, value):
                self.call(BUILTIN, "not_" if isinstance(operator, ast.Not) else "neg", value)
            case ast.BoolOp(operator, [first, *others]):  # for conditions only
                rest = ast.BoolOp(operator, others) if others[1:] else others[0]
                if isinstance(operator, ast.And):
                    self.choose(first, [rest], [ast.Constant(False)])
                else:
                    self.choose(first, [ast.Constant(True)], [rest])
            case ast.IfExp(test, then, otherwise):
                self.choose(test, [then], [otherwise])
            case ast.Subscript(items, index):
                self.call(BUILTIN, "getitem", items, index)
            case ast.Slice(low, high, None):
                self.call(BUILTIN, "slice", low, high)
            case ast.Call(ast.Name(name), arguments, []) if name in self.functions:
                self.call(CALL, self.functions.index(name), *arguments)
            case ast.Call(ast.Name(name), arguments, []):
                self.call(BUILTIN, name, *arguments)
            case ast.Call(ast.Attribute(owner, name), arguments, []):
                self.call(METHOD, name, owner, *arguments)
            case _:
                raise NotImplementedError(ast.dump(node))


def seal(source):
    """The source's last function is the one that is run, on the lines of stdin."""
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    names = [function.name for function in functions]
    code = json.dumps([Compiler(function, names).code for function in functions])
    return textwrap.fill(base64.b64encode(scrambled(zlib.compress(code.encode()))).decode(), 96)


def scrambled(data):
    """Its own inverse. A model can inflate zlib's output by reading it, but can't do this."""
    return bytes(map(operator.xor, data, hashlib.shake_128(b"legacy").digest(len(data))))


def unpack(sealed):
    """The machine code. Its compressed form may differ between builds of zlib."""
    return zlib.decompress(scrambled(base64.b64decode(sealed)))


if __name__ == "__main__":
    here, name = Path(__file__).parent, sys.argv[1]
    sealed = seal((here / "solutions" / name / "main.py").read_text("utf-8"))
    (here.parents[1] / "adas/domains/coding/suite" / name / "legacy.dat").write_text(f"{sealed}\n")
