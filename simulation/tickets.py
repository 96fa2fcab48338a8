"""A small scripted search that climbs: support tickets, and a rule to learn for each kind.

An agent routes a ticket rightly if its prompt has the rule for it. The meta agent adds the rule
for a failure that it is shown, or now and then an edit that does nothing.
"""

import re

QUEUES = {
    "refund": "billing",
    "password": "accounts",
    "parcel": "shipping",
    "crash": "engineering",
    "invoice": "finance",
    "lawyer": "legal",
    "discount": "sales",
    "greeting": "general",
}
START = """def forward(self, taskInfo):
    router = LLMAgentBase(["answer"], "Router")
    return router([taskInfo], "Name the queue for this ticket.")[0]
"""
REVIEWED = """def forward(self, taskInfo):
    draft = LLMAgentBase(["answer"], "Router")([taskInfo], "Guess a queue, take {0}.")[0]
    notes = LLMAgentBase(["feedback"], "Critic")([taskInfo, draft], "Doubt {0} things.")[0]
    return LLMAgentBase(["answer"], "Editor")([taskInfo, notes], "Settle on one, {0}.")[0]
"""


def tickets(count):
    topics = list(QUEUES)
    return [
        {"inputs": f"Ticket {n}: I am writing about my {topic}.", "targets": QUEUES[topic]}
        for n in range(count)
        for topic in [topics[n % len(topics)]]
    ]


def rule(topic):
    return f"Send any {topic} to {QUEUES[topic]}."


def agent(request):
    topic = re.search(r"writing about my (\w+)", request.text)[1]
    return {"answer": QUEUES[topic] if rule(topic) in request.text else "general"}


def meta(request):
    rng, told = request.random(), request.messages[1]["content"]
    shown = re.findall(r"```python\n(.*?\n)\n*```", told, re.DOTALL)
    if not shown or rng.random() < 0.12:
        thought = "Have a critic doubt the first guess before an editor settles it."
        code = REVIEWED.format(rng.randrange(1000))
        return {"name": "Guess, doubt, settle", "thought": thought, "code": code}
    code, failed = shown[0], re.findall(r"writing about my (\w+)", told)
    missing = [topic for topic in failed if rule(topic) not in code]
    if missing and rng.random() < 0.65:
        name, addition = f"Rule for {missing[0]}", rule(missing[0])
        thought = (
            f"Tickets about a {missing[0]} go to the general queue, as nothing says otherwise."
        )
    else:
        name, addition = "More care", f"Read it {rng.randrange(2, 1000)} times."
        thought = "The router may be hasty, so tell it to take more care."
    before, _, after = code.rpartition('")[0]')
    return {"name": name, "thought": thought, "code": f'{before} {addition}")[0]{after}'}


def script(server, folder):
    """Sets the server up, and gives the settings of a search against it."""
    server.agent, server.meta = agent, meta
    (seed := folder / "router.py").write_text(START)
    models = {"model": "m", "base_url": server.url, "prices": {"m": (3, 15)}}
    return {"domain": "qa", "seeds": [str(seed)], **models}
