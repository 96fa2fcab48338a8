"""The tool loop on a real small model, through llama.cpp."""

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
# SmolLM2's own chat template drops tools. With this one, the server's own tool calls work.
WITH_TOOLS = """\
{%- for message in messages -%}
<|im_start|>{{ "user" if message.role == "tool" else message.role }}
{% if message.role == "tool" %}<tool_response>
{{ message.content }}
</tool_response>{% else %}{{ message.content or "" }}{% endif -%}
{%- if loop.first and tools %}

Tools: {{ tools | tojson }}
{%- endif -%}
{%- for call in message.tool_calls or [] -%}
<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>
{%- endfor -%}
<|im_end|>
{% endfor -%}
{%- if add_generation_prompt -%}
<|im_start|>assistant
{% endif -%}
"""


def stock(item: str) -> int:
    """Gives the number of an item that are in stock."""
    return 7319


def run(url, folder, steps, adjust=lambda body: body):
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
    with servers.llama_cpp(tmp_path, 2048) as url:
        outcome, sent = run(url, tmp_path, steps=3)
    assert "tools" in sent[0] and "tools" not in sent[-1]
    assert outcome.answer == 7319  # which only the tool knows


def test_with_the_servers_own_tool_calls(tmp_path):
    def insist(body):
        """This model was never trained to call a tool unless it is made to."""
        return {"tool_choice": "required", "parallel_tool_calls": False} | body

    (template := tmp_path / "tools.jinja").write_text(WITH_TOOLS)
    options = ["--jinja", "--chat-template-file", template]
    with servers.llama_cpp(tmp_path, 2048, more=options) as url:
        outcome, sent = run(url, tmp_path, steps=1, adjust=insist)
    assert all("tools" in body for body in sent)
    assert {"role": "tool", "tool_call_id": "c00001000", "content": "7319"} in sent[-1]["messages"]
    assert outcome.answer == 7319
