"""Talks to the model, and runs the design from the command line."""

import argparse
import ast
import json
import os
import random
import sys
import threading
from contextlib import ExitStack, closing, redirect_stdout
from typing import Any

import httpx2
import openai

from adas.errors import AdasError, PromptTooLong
from adas.models.dialects import Dialect
from adas.models.failures import Refusal
from adas.models.negotiation import Negotiator
from adas.models.prompt import Prompt
from adas.models.streams import read_body
from adas.runtime.conversation import Reply
from adas.runtime.session import DESIGN_FILE, CallLimit, Session
from adas.sandbox.program import execute
from adas.tools.tool import Tool
from adas.tools.toolbox import Toolbox


class DirectModel:
    def __init__(self, spec: dict[str, Any]):
        is_usual = spec["key_env"] == "OPENAI_API_KEY"
        self.client = openai.OpenAI(
            base_url=(is_usual and os.environ.get("OPENAI_BASE_URL")) or spec["base_url"],
            api_key=os.environ.get(spec["key_env"]) or "none",
            default_headers={k: os.path.expandvars(v) for k, v in spec["headers"].items()},
            max_retries=6,
        )
        self.negotiator = Negotiator(Dialect(spec["name"], spec["max_tokens"], spec["extra"]))
        self.slots = threading.Semaphore(spec["max_workers"])

    def complete(self, prompt: Prompt) -> Reply:
        try:
            reply = self.negotiator.complete(prompt, lambda way: way.exchange(prompt, self._post))
        except Refusal as refusal:
            raise (PromptTooLong if refusal.is_too_long else AdasError)(str(refusal)) from refusal
        return Reply(reply.text, reply.cut_off, reply.tool_calls)

    def _post(self, body: dict[str, Any]) -> Any:
        send = self.client.post
        try:
            with self.slots:
                response = send(
                    "/chat/completions", body=body, cast_to=httpx2.Response, stream=True
                )
                with closing(response):
                    return read_body(response.iter_bytes())
        except openai.APIStatusError as error:
            if error.status_code not in (400, 413, 422):
                raise
            raise Refusal(error.status_code, error.response.text) from error


class DirectHost:
    def __init__(self, models: dict[str, DirectModel], toolbox: Toolbox, known: dict[str, Tool]):
        self.models, self.toolbox, self.known = models, toolbox, known

    def note(self, step: dict[str, Any]) -> None:
        """No trace is kept."""

    def ask(self, request: dict[str, Any]) -> Reply:
        model = self.models.get(request["model"]) or next(iter(self.models.values()))
        tools = [self.known[name].schema for name in request.get("tools", ())]
        asked = (request["messages"], request["shape"], request["temperature"], tools)
        must_answer = request["must_answer"] and bool(tools)
        return model.complete(Prompt("agent", *asked, must_answer, request["attempt"]))

    def use(self, request: dict[str, Any]) -> Any:
        arguments = {name: value for name, value in request.items() if name != "place"}
        return self.toolbox.use(**{"args": [], **arguments})[0]

    def unreadable(self, answer: Any, workspace: int) -> str:
        """An export has no domain to ask."""
        return ""


def program_environment() -> dict[str, str]:
    """As in the sandbox, a program inherits neither the user's secrets nor their options."""
    needed = ("PATH", "HOME", "TMPDIR", "PYTHONPATH", "LD_LIBRARY_PATH", "SYSTEMROOT")
    inherited = {name: os.environ[name] for name in needed if name in os.environ}
    return inherited | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}


def main(
    job: dict[str, Any],
    specs: dict[str, dict[str, Any]],
    tools: list[Tool],
    loop: Any = None,
    folder: Any = None,
) -> None:
    first = next(iter(specs))
    parser = argparse.ArgumentParser(description="Run the design, without a sandbox.")
    parser.add_argument("task")
    parser.add_argument("--model", default=specs[first]["name"], help="default: %(default)s")
    arguments = parser.parse_args()
    specs = specs | {first: specs[first] | {"name": arguments.model}}
    models = {name: DirectModel(spec) for name, spec in specs.items()}
    for spec in specs.values():
        os.environ.pop(spec["key_env"], None)  # out of the design's sight
    random.seed(job["seed"])
    if "numpy" in job["code"] or "np." in job["code"]:
        __import__("numpy").random.seed(job["seed"])
    by_name, environment = {tool.name: tool for tool in tools}, program_environment()
    # Standard output is for the answer alone.
    with ExitStack() as stack, redirect_stdout(sys.stderr):
        local = folder and folder(stack, environment)
        run = local.run if local else lambda program: execute(program, environment)
        toolbox = Toolbox(by_name, arguments.task, run, local and local.workspaces)
        host = DirectHost(models, toolbox, by_name | (local.tools if local else {}))
        session = Session(job | {"task": arguments.task}, host, local and local.handle, loop)
        try:
            answer = session.run(ast.parse(job["code"], DESIGN_FILE))
        except (openai.OpenAIError, AdasError, CallLimit) as error:
            sys.exit(f"{type(error).__name__}: {error}")
        if local and (changes := local.workspaces.changes(session.handed_in)):
            answer = changes | (answer if isinstance(answer, dict) else {})
        elif answer is None and session.loop_errors:
            sys.exit(str(session.loop_errors[min(session.loop_errors)]))
    print(answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False, indent=2))
