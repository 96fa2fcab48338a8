"""The meta agent's edits, and carrying an edit over to another design."""

import pytest
from pydantic import ValidationError

from adas.search.merging import merge
from adas.search.proposal import Proposal
from simulation.tickets import START
from tests.designs import asking
from tests.search.scripts import ALL_RULES, INSTRUCTION, adding, briefing


def edited(*pairs, parent="a = 1\nb = 1\n", latest="", **fields):
    edits = [{"old": old, "new": new} for old, new in pairs]
    return Proposal(thought="", name="n", edits=edits, **fields).as_code(parent, latest)


def test_edits_apply_in_order_and_whole_code_always_wins():
    assert edited(("a = 1", "a = 2"), ("a = 2\nb", "c")) == "c = 1\n"
    assert edited(("a = 1", "a = 2"), code=None) == "a = 2\nb = 1\n"
    assert edited(("missing", ""), code=f"```python\n{START}```") == START


@pytest.mark.parametrize(
    "fields",
    [
        {"edits": [{"old_string": "a = 1", "new_string": "a = 2"}]},
        {"edits": [{"search": "a = 1", "replace": "a = 2"}]},
        {"edits": {"old": "a = 1", "new": "a = 2"}},
        {"edits": '[{"old": "a = 1", "new": "a = 2"}]'},
        {"edits": [{"old": "a = 1", "new": "a = 2"}], "code": "(see edits)"},
        {"edits": [{"old": "a = 1", "new": "a = 2"}], "code": "def forward(): a = 1"},
        {"edits": [{"old": "", "new": ""}], "code": "def forward(): a = 2"},
        {"edits": "none", "code": "def forward(): a = 2"},
        {"edits": {}, "code": "def forward(): a = 2"},
    ],
)
def test_a_reply_in_another_shape_is_read_as_it_was_meant(fields):
    proposal = Proposal(thought="", name="n", **fields)
    assert proposal.as_code("def forward(): a = 1", "") == "def forward(): a = 2"


def test_a_repair_may_edit_the_design_that_failed():
    assert edited(("1 / 0", "1"), latest="a = 1 / 0") == "a = 1"


@pytest.mark.parametrize(
    ("old", "told"),
    [("= 1", "occurs 2 times"), ("b = 11", "nearest line is:\nb = 1"), ("", "not in")],
)
def test_an_edit_that_does_not_fit_is_explained(old, told):
    with pytest.raises(ValueError, match=told):
        edited((old, "x"))


def test_a_reply_needs_edits_or_code():
    with pytest.raises(ValidationError, match="either"):
        Proposal(thought="", name="n", python=START)


def test_a_meta_agent_that_would_change_nothing_does_not_end_the_run(search, server):
    server.meta = lambda request: {"edits": [], "code": ""}
    run = search(changes=["repair"], n_generation=2)
    assert [design.effect.outcome for design in run.designs[1:]] == ["refused"] * 2


def test_a_reflection_edits_the_new_start_or_leaves_it(search, server):
    imports = {"edits": [{"old": "def forward", "new": "import re\ndef forward"}], "code": ""}
    replies = [{"code": asking(ALL_RULES)}, imports, {"edits": [], "code": ""}]
    server.meta = lambda request: replies[len(server.of("meta")) - 1]
    assert search(changes=["anew"]).best.code == f"import re\n{asking(ALL_RULES)}"


@pytest.mark.parametrize("change", ["repair", "rewrite", "rewire"])
def test_an_edit_takes_one_meta_call(search, server, change):
    server.meta = lambda request: adding(ALL_RULES)
    best = search(changes=[change]).best
    (request,) = server.of("meta")
    assert f"```python\n{START}" in briefing(request)
    assert best.code == START.replace(INSTRUCTION, f"{INSTRUCTION} {ALL_RULES}")
    assert (best.parents, best.change, best.evaluation.score) == (["router"], change, 1)


@pytest.mark.parametrize("settings", [{"changes": ["anew"]}, {"strategy": "classic"}])
def test_a_new_architecture_is_reflected_on_twice(search, server, settings):
    server.meta = lambda request: {"code": asking(ALL_RULES)}
    assert search(**settings).best.parents == []
    assert [request.last[:9] for request in server.of("meta")[1:]] == ["Reflect o", "Now check"]


def test_a_bad_edit_is_sent_back(search, server):
    bad = adding("") | {"edits": [{"old": "Name the line", "new": "x"}]}
    server.meta = lambda request: (
        adding(ALL_RULES) if "could not be applied" in request.last else bad
    )
    assert search(changes=["repair"]).best.evaluation.score == 1
    assert len(server.of("meta")) == 2


def test_prompts_that_have_grown_are_pruned(search, server):
    padding = "Mind the tone of the customer. " * 60

    def meta(request):
        if "Prune them" in request.last:
            return {"edits": [{"old": padding, "new": ""}], "code": ""}
        return adding(padding + ALL_RULES)

    server.meta = meta
    run = search(changes=["repair", "prune"], n_generation=2)
    assert [(d.change, d.effect.outcome) for d in run.designs[1:]] == [
        ("repair", "kept"),
        ("prune", "kept"),
    ]
    assert padding not in run.best.code
    assert run.best.evaluation.score == 1


def test_two_edits_of_one_prompt_merge_unless_they_clash():
    base = asking("Read it. Answer it.")
    added = asking("Read it. Answer it. Be brief.")
    assert merge(base, asking("Skim it. Answer it."), added) == added.replace("Read", "Skim")
    both = merge(base, asking("Read it. Answer it. Check units."), added)
    assert both == asking("Read it. Answer it. Be brief. Check units.")
    assert merge(base, asking("Skim it. Answer it."), asking("Study it. Answer it.")) is None
    assert merge(base, added, added) is None
