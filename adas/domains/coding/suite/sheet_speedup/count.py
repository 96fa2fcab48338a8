"""Runs the spreadsheet and counts the lines of the project that it executes.

Usage: python count.py [BUDGET] < WORKLOAD
"""

import os
import runpy
import sys
from pathlib import Path

LIBRARY = (str(Path(os.__file__).parent), "<frozen")
BUDGET = int(sys.argv.pop()) if sys.argv[1:] else 400_000
steps = 0


def count(frame, event, argument):
    global steps
    steps += event == "line"
    if steps > BUDGET:
        print(f"over the budget of {BUDGET} steps", flush=True)
        os._exit(3)
    return count


def enter(frame, event, argument):
    return None if frame.f_code.co_filename.startswith(LIBRARY) else count


sys.argv[1:] = ["sheet"]
sys.settrace(enter)
try:
    runpy.run_path("main.py", run_name="__main__")
finally:
    if sys.gettrace() is not enter:
        print("the count was switched off")
    print(f"{steps} steps", file=sys.stderr)
