"""Writes what a design and its agents are told: the Job that enters the sandbox."""

import ast
import inspect
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from adas.domains import Domain
from adas.sandbox.messages import Job
from adas.sandbox.workspaces.trial import Workspaces
from adas.templates import render
from adas.tools.tool import Tool

SET_MESSAGES = ("go_on", "cut_off", "hand_in", "steps_left", "too_many", "unreadable")
# The first release's wording, kept for its runs because a design may put self.tools in a prompt.
FIRST_RELEASE = {
    "run_tests": "run_tests(files, tests): Runs pytest on an answer's files. `tests` is Python "
    "source or a dict from path to source. Gives {ok, stdout, stderr}; ok means that tests ran "
    "and none failed."
}


@dataclass(frozen=True)
class Terms:
    """The limits and the wording that all of a run's designs get."""

    timeout: float
    max_calls: int
    language: str = ""
    description: str = ""  # the user's, of the tasks
    conditions: int = 2
    history_chars: int = 160_000  # of a tool loop's steps, before old ones are shortened
    starting_chars: int = 60_000  # of starting files, shown to a design that uses no workspace


def write_job(
    code: str,
    task: str,
    seed: int,
    terms: Terms,
    domain: Domain,
    tools: Mapping[str, Tool],
    unlisted: Mapping[str, Tool],
    installed: str,
) -> Job:
    current = terms.conditions > 1

    def system(instructions: str, has: str = "") -> str:
        runs_programs = has in ("programs", "workspace") or (current and domain.builds_projects)
        told = installed if runs_programs else ""
        if current:  # the runtime fills in a Template, which must leave this text as it is
            instructions, told = instructions.replace("$", "$$"), told.replace("$", "$$")
        return _render(
            "agent", instructions=instructions, installed=told, language=terms.language, has=has
        )

    editing: dict[str, Any] = {"system": system(domain.agent_instructions, "workspace")}
    if domain.builds_projects:  # the domain's own instructions ask for whole files
        summary = {"answer": {"type": "string", "description": _render("agent/summary")}}
        editing = {"system": system(terms.description, "workspace"), "fields": summary}
    helpers = domain.helpers and inspect.getmodule(domain.helpers)
    descriptions = {name: tool.description for name, tool in tools.items()}
    return Job(
        code=code,
        task=task,
        seed=seed,
        timeout=terms.timeout,
        max_calls=terms.max_calls,
        tools=descriptions if current else descriptions | FIRST_RELEASE,
        helpers=inspect.getsource(helpers) if helpers else "",
        fields=domain.fields,
        system=system(domain.agent_instructions),
        correction=_render("correction"),
        conditions=terms.conditions,
        checks_answer=current and type(domain).unreadable is not Domain.unreadable,
        unlisted_tools=list(unlisted),
        see_workspace=[name for name, tool in tools.items() if tool.takes_context],
        run_programs=[name for name, tool in tools.items() if tool.runs_programs],
        wording={name: _render(f"agent/{name}") for name in SET_MESSAGES},
        for_loops={
            "tools": {"system": system(domain.agent_instructions, "tools")},
            "programs": {"system": system(domain.agent_instructions, "programs")},
            "workspace": editing,
        },
        history_chars=terms.history_chars,
    )


def uses_workspace(code: str) -> bool:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):  # running it reports these
        return any(getattr(node, "attr", "") == "workspace" for node in ast.walk(ast.parse(code)))
    return False


def with_starting_files(task: str, workspaces: Workspaces, limit: int) -> str:
    files, left_out = workspaces.starting_text(limit)
    shown = [(path, text.removesuffix("\n"), _fence(text)) for path, text in files.items()]
    return render("agent/starting_files", task=task, shown=shown, left_out=left_out, limit=limit)


def _fence(text: str) -> str:
    return "`" * (1 + max(map(len, re.findall("`+", f"`` {text}"))))


_render = lru_cache(64)(render)  # every trial needs the same few
