"""Run one of the tools: python main.py TOOL [ARGUMENT...]"""

import sys
from importlib import import_module

TOOLS = ("agenda", "diff", "regex", "script", "sheet", "sql")

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TOOLS:
        sys.exit(f"Usage: main.py {'|'.join(TOOLS)} [ARGUMENT...]")
    sys.exit(import_module(f"{sys.argv.pop(1)}.main").main())
