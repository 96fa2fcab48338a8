"""Run the stockroom commands on stdin, one a line. Try `login ann`, then `help`."""

import sys

from commands import COMMANDS
from core import Session

if __name__ == "__main__":
    session = Session(COMMANDS)
    for line in sys.stdin:
        if line.strip():
            session.run(line.split())
    sys.exit(session.status)
