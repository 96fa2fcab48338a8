"""Answer the requests on stdin."""

import json
import sys

from regex.commands import COMMANDS, BadTemplate
from regex.matcher import Matcher
from regex.syntax import BadPattern


def main():
    sys.setrecursionlimit(10_000)
    status = 0
    for line in sys.stdin:
        command, pattern, text, *rest = json.loads(line)
        try:
            print(COMMANDS[command](Matcher(pattern, text), *rest))
        except BadPattern:
            print("error: bad pattern")
            status = 1
        except BadTemplate:
            print("error: bad template")
            status = 1
    return status
