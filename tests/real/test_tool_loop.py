"""The tool loop on a real small model, through llama.cpp."""

import json

import pytest

from adas.assembly.environment import Environment
from adas.assembly.harness import open_harness
from adas.assembly.models import open_client
from adas.evaluation.running import DesignRunner
from adas.records.tasks import Task
from adas.settings import Settings
from adas.store.journal import Journal
from tests.designs import forward
from tests.real import servers

pytestmark = pytest.mark.real_model
DESIGN = """
    agent = LLMAgentBase({"count": int}, "Clerk", temperature=0, tools=[self.stock], max_steps=%d)
    return agent([taskInfo], "Call the stock tool, and then give the count.")[0]
"""


def stock(item: str) -> int:
    """Gives the number of an item that are in stock."""
    return 7319


def run(url, folder, steps, adjust):
    """The outcome, and the requests as the server got them."""
    options = {"base_url": url, "model": "smol", "max_tokens": 100, "call_timeout": 600}
    settings, sent = Settings(domain="qa", tools=[stock], **options), []
    client = open_client(settings, Journal(folder / "j.jsonl"), Environment("", ""), ["agent"])
    model = client.model("agent")
    post = model.post
    vars(model)["post"] = lambda body, timeout: sent.append(body) or post(adjust(body), timeout)
    with open_harness(settings) as harness:
        task = Task(inputs="How many nails are in stock?")
        return DesignRunner(harness, client).run(forward(DESIGN % steps), task, "t", 0)[0], sent


def test_with_json_where_the_server_drops_the_tools(tmp_path):
    def insist(body):
        """Left to choose, so small a model may finish before it has called the tool."""
        body = json.loads(json.dumps(body))
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
        if action := schema.get("properties", {}).get("action"):
            del action["anyOf"][1:]
        return body

    with servers.llama_cpp(tmp_path, 2048) as url:
        outcome, sent = run(url, tmp_path, steps=2, adjust=insist)
    assert "tools" in sent[0] and "tools" not in sent[-1]
    assert outcome.answer == 7319  # which only the tool knows
