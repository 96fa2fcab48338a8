"""Runs a design on made-up replies and tool results: no model, no network, the same each time.

This is the one analysis of a design's structure. The check, diagrams and the search all read it.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from adas.evaluation.harness import Harness
from adas.evaluation.madeup import MadeUp, schema_of
from adas.records.base import digest
from adas.records.outcomes import Outcome
from adas.runtime.loop import WORKSPACE_WRITERS
from adas.runtime.watch import FILLED, MARK
from adas.sandbox.messages import Ask, Use
from adas.sandbox.relay import Answerer, relay_design
from adas.tools import OPTIONAL
from adas.tools.tool import Tool
from adas.tools.toolbox import FORK

# The grids give ARC's helpers an example to work on.
TASK = "<the task>\nInput: [[1]]\nOutput: [[2]]\nTest input: [[3]]"
SECONDS = 10  # nothing is waited for, so a design that needs longer is stuck
MOST_CACHED = 500
OPTIONAL_TOOLS = {function.__name__: Tool(function) for function in OPTIONAL}
# Published designs use an untyped field as an object, as in `plan.content.get("actions", [])`.
READ_AS_OBJECT = re.compile(r"""\b(\w+)\.content\.get\(['"](\w+)['"], \[\]""")
# Matches a made-up value such as "<answer 3>", or either half if the design splits it.
MADE_UP = re.compile(r"<([\w.]*)[ _-]\d+>|<(?:the )?([\w.]+)(?:(?<=task)>|$)|^\d+>", re.I)
NAMES = ("name", "role", "model")


def mixed(choice: str) -> float:
    return int(digest(choice), 16) % 101 / 100


# Each decides a made-up value: 1 means true, a pass or the first option, and 0 the opposite.
CHOOSERS: tuple[Callable[[str], float], ...] = (mixed, lambda _: 1, lambda _: 0)


@dataclass
class DryRun:
    outcome: Outcome = field(default_factory=Outcome)
    requests: dict[int, Ask] = field(default_factory=dict)  # each step's first
    misuses: dict[int, str] = field(default_factory=dict)  # by step: a tool's wrong arguments


def dry_run(harness: Harness, code: str) -> Outcome:
    """The design's steps, with its choices going the way that shows the most of it."""
    outcomes = [run.outcome for run in dry_runs(harness, code)]
    outcome = max(outcomes, key=lambda outcome: (not outcome.fault, len(outcome.steps)))
    outcome = Outcome.model_validate_json(FILLED.sub("", MARK.sub("", outcome.model_dump_json())))
    steps = [
        step.model_copy(update={key: _for_readers(getattr(step, key), key) for key in NAMES})
        for step in outcome.steps
    ]
    return outcome.model_copy(update={"steps": steps})


def _for_readers(text: str, what: str) -> str:
    """Replace a name that came from a made-up reply with a note of where it came from."""
    found = MADE_UP.search(text)
    return f"{what} from {found[1] or found[2] or 'an earlier step'}" if found else text


def dry_runs(harness: Harness, code: str) -> list[DryRun]:
    """One run for each way of choosing, or just one if the code reads no reply. They are cached."""
    if not (runs := harness.dry_runs.get(code)):
        runs = [_run_once(harness, code, CHOOSERS[0])]
        first = runs[0].outcome
        if first.fault or any(any(step.after) for step in first.steps):  # step 0 is the task
            runs += [_run_once(harness, code, choose) for choose in CHOOSERS[1:]]
        if len(harness.dry_runs) >= MOST_CACHED:
            harness.dry_runs.clear()
        harness.dry_runs[code] = runs
    return list(runs)


def _run_once(harness: Harness, code: str, choose: Callable[[str], float]) -> DryRun:
    run, objects = DryRun(), dict(READ_AS_OBJECT.findall(code))
    changes: dict[str, Any] = {}

    def ask(request: Ask) -> tuple[str, bool]:
        """An agent with tools answers at once, as if it had used them."""
        run.requests.setdefault(request.step, request)
        if not set(request.tools).isdisjoint(WORKSPACE_WRITERS):
            changes["main.py"] = "<changed>"
        reply = MadeUp(request.step, request.shape, choose).value(request.shape)
        for name in objects.keys() & (reply if isinstance(reply, dict) else ()):
            if isinstance(text := reply[name], str):
                reply[name] = {objects[name]: [f"{text} {letter}" for letter in "ab"]}
        return json.dumps(reply), False

    def use(request: Use) -> Any:
        if request.tool == FORK:
            return request.step
        if not (tool := harness.tool(request.tool) or OPTIONAL_TOOLS.get(request.tool)):
            return f"<{request.tool} {request.step}>"
        if request.tool in WORKSPACE_WRITERS:
            changes["main.py"] = "<changed>"
        if problem := tool.wrong_arguments(request.args, request.keywords):
            run.misuses[request.step] = f"TypeError: {request.tool}(): {problem}"
        # One choice, so the result's fields agree.
        choice = choose(f"<{request.tool} {request.step}>")
        schema = schema_of(tool.types.get("return", str))
        return MadeUp(request.step, schema, lambda _: choice).value(schema, request.tool)

    job = harness.job(code, TASK)
    job = replace(
        job,
        timeout=min(job.timeout, SECONDS),
        watch=True,
        checks_answer=False,
        unlisted_tools=[*job.unlisted_tools, *OPTIONAL_TOOLS, *_absent_tools(harness, code)],
    )
    answerer = Answerer(ask, use, lambda _: changes)
    run.outcome = relay_design(harness.sandbox, job, answerer, harness.calls)
    return run


def _absent_tools(harness: Harness, code: str) -> list[str]:
    """The methods that a design of a recorded run takes from the user's tools, if not loaded."""
    if not harness.lacks_users_tools:
        return []
    names = set(re.findall(r"\bself\.([^\W\d_]\w*)", code))
    return sorted(name for name in names if not hasattr(harness.domain.helpers, name))
