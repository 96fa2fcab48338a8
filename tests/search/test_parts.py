"""A new part is one file, and its name in one list. For tools, see tools/test_custom.py."""

import sys
from importlib import import_module

import pytest

from adas.assembly import search as assembly
from tests.search.scripts import ALL_RULES, adding

STRATEGY = """
from adas.search.changes import rewrite
from adas.search.strategy import Strategy


def strategy(changes):
    return Strategy(lambda history, rng: history.designs[-1:], [rewrite.CHANGE])
"""
CHANGE = """
from adas.search.change import Change

CHANGE = Change("glossary", "Add a glossary to the parent's prompt.", odds=10_000)
"""
LISTENER = """
heard = []


def listen(event):
    heard.append(type(event).__name__)
"""
SMALL = {"train_size": 8, "valid_size": 8}


@pytest.fixture
def add_file(tmp_path, monkeypatch):
    """Puts a module in one of our packages, without writing to the checkout."""
    added = []

    def add(package, name, text):
        (folder := tmp_path / package).mkdir()
        (folder / f"{name}.py").write_text(text)
        module = import_module(package)
        monkeypatch.setattr(module, "__path__", [*module.__path__, str(folder)])
        added.append(f"{package}.{name}")

    yield add
    for name in added:
        sys.modules.pop(name, None)


def test_a_new_strategy(search, server, add_file, monkeypatch):
    add_file("adas.search.strategies", "chain", STRATEGY)
    monkeypatch.setattr(assembly, "STRATEGIES", [*assembly.STRATEGIES, "chain"])
    server.meta = lambda request: adding("Hm.")
    designs = search(strategy="chain", n_generation=3, **SMALL).designs[1:]
    assert [design.parents for design in designs] == [["router"], ["1"], ["2"]]
    assert {design.strategy for design in designs} == {"chain"}


def test_a_new_kind_of_change(search, server, add_file, monkeypatch):
    add_file("adas.search.changes", "glossary", CHANGE)
    monkeypatch.setattr(assembly, "CHANGES", [*assembly.CHANGES, "glossary"])
    server.meta = lambda request: adding(ALL_RULES)
    assert search(**SMALL).best.change == "glossary"
    assert "Add a glossary to the parent's prompt." in server.of("meta")[0].last


def test_a_new_listener(search, add_file, monkeypatch):
    add_file("adas.search", "ears", LISTENER)
    ears = import_module("adas.search.ears")
    monkeypatch.setattr(assembly, "LISTENERS", [*assembly.LISTENERS, ears.listen])
    search(**SMALL)
    assert (ears.heard[0], ears.heard[-1]) == ("SearchStarted", "SearchEnded")
    assert ears.heard.count("DesignArchived") >= 2
