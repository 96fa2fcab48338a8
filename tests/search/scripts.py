"""Scripted meta agents for the search on support tickets."""

import re

from simulation.tickets import QUEUES, rule

INSTRUCTION = "Name the queue for this ticket."
ALL_RULES = " ".join(map(rule, QUEUES))


def adding(sentence):
    edit = {"old": INSTRUCTION, "new": f"{INSTRUCTION} {sentence}"}
    return {"name": "One more sentence", "thought": sentence, "edits": [edit], "code": ""}


def briefing(request):
    return request.messages[1]["content"]


def failures(request):
    """The number and the topic of each ticket that the meta agent is shown failing."""
    shown = briefing(request).partition(" fails\n")[2].partition("\n# ")[0]
    return re.findall(r"Ticket (\d+): I am writing about my (\w+)", shown)


def learning(request):
    """Adds the rule for the first failure."""
    shown = failures(request)
    return adding(rule(shown[0][1]) if shown else "Take care.")


def calls_with(server, text):
    return sum(text in request.text for request in server.of("agent"))
