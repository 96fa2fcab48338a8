"""docs/recipes.md, block by block. Only the number of generations is cut."""

import os
import re
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from simulation.server import tool_call
from tests.conftest import ROOT

pytestmark = pytest.mark.slow
BLOCK = re.compile(r"(?m)(?:^`([\w.]+)`.*:\n\n)?^```(\w+)\n((?s:.*?))^```")


def follow(adas, title):
    """What the recipe's last block prints."""
    page = (ROOT / "docs/recipes.md").read_text("utf-8")
    (section,) = (part for part in page.split("\n## ") if part.startswith(title))
    for file, language, text in BLOCK.findall(re.sub(r"(n_generation.)10", r"\g<1>1", section)):
        if file:
            adas.write(file, text)
        elif language == "sh":
            for line in text.replace("\\\n", "").splitlines():
                adas(*shlex.split(line)[1:])
        else:
            options = {"cwd": adas.folder, "env": os.environ | adas.env, "text": True}
            printed = subprocess.check_output([sys.executable, "-c", text], **options)
    return printed.strip()


def test_route_tickets(adas, server):
    def agent(request):
        is_billing = re.search("(?i)charged|invoice", request.last.rpartition("# Task")[2])
        return {"answer": "Billing" if is_billing else "bugs"}

    server.agent = agent
    assert follow(adas, "Route tickets") == "billing"
    assert "the team that should answer it" in server.requests[-1].system
    assert "## subject\nWrong amount" in server.requests[-1].last


def test_turn_questions_into_sql(adas, server):
    with closing(sqlite3.connect(adas.folder / "shop.db")) as db, db:
        db.execute("CREATE TABLE orders(customer, total)")
        db.execute("INSERT INTO orders VALUES ('a', 5), ('a', 7), ('b', 30)")
    columns = {"largest": "max(total)", "smallest": "min(total)", "in all": "sum(total)"}
    columns |= {"average": "avg(total)", "customers": "count(DISTINCT customer)", "": "count(1)"}

    def agent(request):
        """Right only once it has seen the schema."""
        if "query" not in request.tools:
            return {"answer": "DROP TABLE orders"}
        if not request.results:
            return tool_call("query", sql="SELECT sql FROM sqlite_master")
        table = re.search(r"CREATE TABLE (\w+)", request.results[0])[1]
        question = re.search("# Task\n(.*)", request.text)[1]
        column = next(columns[word] for word in columns if word in question)
        return {"thinking": "", "answer": f"SELECT {column} FROM {table}"}

    server.agent = agent
    assert follow(adas, "Turn questions into SQL") == "[[3]]"


def test_extract_json(adas, server):
    server.agent = lambda request: {"answer": '{"seller": "Corner Deli", "total": 12.5}'}
    assert follow(adas, "Extract JSON") == "12.5"
    shape = server.requests[-1].schema["properties"]["answer"]
    assert list(shape["properties"]) == ["seller", "date", "total"]
