"""The tool loop on a real small model, through llama.cpp."""

import logging

import pytest

import adas as api
from tests.designs import forward
from tests.real import servers

pytestmark = pytest.mark.real_model
DESIGN = """
    agent = LLMAgentBase({"count": int}, "Clerk", None, None, 0, tools=[self.stock], max_steps=3)
    return agent([taskInfo], "Call the stock tool, and then give the count.")[0]
""".replace("None, None", '"clerk", None')


def test_an_agent_calls_the_users_tool_and_hands_in(tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "adas")
    asked = []

    def stock(item: str) -> int:
        """Gives the number of an item that are in stock."""
        asked.append(item)
        return 7319

    (design := tmp_path / "clerk.py").write_text(forward(DESIGN))
    with servers.llama_cpp(tmp_path, context=2048) as url:
        model = {"model": f"smol@{url}", "max_tokens": 100, "call_timeout": 600}
        task = "How many nails are in stock?"
        output = api.run_design(str(design), task, domain="qa", tools=[stock], **model)
    print(caplog.text, asked, output)
    assert asked
    assert output.answer == 7319  # which only the tool knows
