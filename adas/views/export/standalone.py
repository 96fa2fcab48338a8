"""Talks to the model, and runs the design from the command line."""

import argparse
import ast
import json
import os
import sys
import threading
from contextlib import redirect_stdout
from typing import Any

import openai

from adas.errors import AdasError
from adas.models.dialect import Dialect
from adas.runtime.session import DESIGN_FILE, CallLimit, Session
from adas.tools.calling import call_tool


class DirectHost:
    def __init__(self, model: str, options: dict[str, Any], tools: dict[str, Any]):
        self.client = openai.OpenAI(
            base_url=os.environ.get("OPENAI_BASE_URL") or options["base_url"],
            api_key=os.environ.pop("OPENAI_API_KEY", "") or "none",  # out of the design's sight
            max_retries=6,
        )
        self.model, self.tools = model, tools
        self.dialect = Dialect(options["max_tokens"])
        self.slots = threading.Semaphore(options["max_workers"])

    def note(self, step: dict[str, Any]) -> None:
        """No trace is kept."""

    def ask(self, request: dict[str, Any]) -> tuple[str, bool]:
        dialect = self.dialect
        body = dialect.request(
            self.model, request["messages"], request["shape"], request["temperature"]
        )
        try:
            with self.slots:
                choices = self.client.chat.completions.create(**body).choices
        except openai.APIStatusError as error:
            if not (change := dialect.after(error.response.text)):
                raise
            self.dialect = change[0]
            return self.ask(request)
        if not choices:
            return "", False
        return str(choices[0].message.content or ""), choices[0].finish_reason == "length"

    def use(self, request: dict[str, Any]) -> Any:
        return call_tool(self.tools, request["tool"], request["args"], request["keywords"])


def program_environment() -> dict[str, str]:
    """As in the sandbox, a program inherits neither the user's secrets nor their options."""
    needed = ("PATH", "HOME", "TMPDIR", "PYTHONPATH", "LD_LIBRARY_PATH", "SYSTEMROOT")
    inherited = {name: os.environ[name] for name in needed if name in os.environ}
    return inherited | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}


def main(job: dict[str, Any], options: dict[str, Any], tools: list[Any]) -> None:
    parser = argparse.ArgumentParser(description="Run the design, without a sandbox.")
    parser.add_argument("task")
    parser.add_argument("--model", default=options["model"], help="default: %(default)s")
    arguments = parser.parse_args()
    host = DirectHost(arguments.model, options, {tool.__name__: tool for tool in tools})
    try:
        with redirect_stdout(sys.stderr):  # standard output is for the answer alone
            session = Session(job | {"task": arguments.task}, host)
            answer = session.run(ast.parse(job["code"], DESIGN_FILE))
    except (openai.OpenAIError, AdasError, CallLimit) as error:
        sys.exit(f"{type(error).__name__}: {error}")
    print(answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False, indent=2))
