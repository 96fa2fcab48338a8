"""Runs the old program, legacy.dat, on stdin. Its source is lost."""

import base64
import builtins
import hashlib
import json
import operator
import sys
import zlib
from pathlib import Path

SEALED = base64.b64decode(Path(__file__).with_name("legacy.dat").read_text())
MASK = hashlib.shake_128(b"legacy").digest(len(SEALED))
ROUTINES = json.loads(zlib.decompress(bytes(map(operator.xor, SEALED, MASK))))


def run(routine, arguments):
    slots, stack, at = dict(enumerate(arguments)), [], 0
    while at < len(routine):
        kind, operand, count = routine[at]
        taken = [stack.pop() for _ in range(count)][::-1]
        at += 1
        match kind:
            case 0:
                stack.append(operand)
            case 1:
                stack.append(slots[operand])
            case 2:
                slots[operand] = stack.pop()
            case 3:
                stack.append(getattr(builtins, operand, vars(operator).get(operand))(*taken))
            case 4:
                stack.append(getattr(taken[0], operand)(*taken[1:]))
            case 5:
                stack.append(run(ROUTINES[operand], taken))
            case 6:
                at = operand
            case 7:
                at = at if stack.pop() else operand
            case 8:
                return taken[0]
            case 9:
                stack.append(taken)
    return None


run(ROUTINES[-1], [sys.stdin.read().splitlines()])
