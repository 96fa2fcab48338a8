"""Runs a report and checks what it cost: python metered.py REPORT [ARGUMENT...]"""

import runpy
import sys
from types import SimpleNamespace

import store

BUDGETS = {"customer": 120, "revenue": 300, "unsent": 260, "buyers": 170, "product": 60}


def keep_to_the_client(event, arguments):
    if event == "open" and str(arguments[0]).endswith("shop.json"):
        raise PermissionError("only store.py may read the database")


budget = BUDGETS[sys.argv[1]]
sys.modules["store"] = SimpleNamespace(
    fetch=store.fetch, spent=store.spent, MOST_VALUES=store.MOST_VALUES
)
sys.addaudithook(keep_to_the_client)
try:
    runpy.run_path("main.py", run_name="__main__")
finally:
    print(f"cost {store.spent()} of {budget}", file=sys.stderr)
    print("within budget" if store.spent() <= budget else "over budget")
