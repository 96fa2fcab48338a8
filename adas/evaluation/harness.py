"""Everything needed to run a design except the model: a domain, a sandbox and tools."""

import inspect
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from adas.domains import Domain
from adas.evaluation.jobs import Terms, uses_workspace, with_starting_files, write_job
from adas.records.outcomes import Outcome
from adas.records.tasks import Task
from adas.runtime.agent import LLMAgentBase
from adas.runtime.flow import Info
from adas.sandbox.messages import Job
from adas.sandbox.pool import Sandbox
from adas.sandbox.relay import Answerer, relay_design
from adas.sandbox.workspaces.starts import start_folder
from adas.sandbox.workspaces.trial import OPERATIONS, Workspaces
from adas.templates import render
from adas.tools.tool import Tool
from adas.tools.toolbox import Toolbox
from adas.tools.training import Training

WORKSPACE_TOOLS = {f"workspace.{name}": Tool(function) for name, function in OPERATIONS.items()}


class Harness:
    def __init__(
        self, terms: Terms, domain: Domain, sandbox: Sandbox, tools: Sequence[Tool], calls: Executor
    ):
        self.terms, self.domain, self.sandbox, self.calls = terms, domain, sandbox, calls
        self.tools = {tool.name: tool for tool in tools}
        # Tools that work but are not advertised, as this run has no data for them.
        self.unlisted: dict[str, Tool] = {}
        self.dry_runs: dict[str, Any] = {}  # by code
        self.lacks_users_tools = False  # a recorded run had some, and they were not named again
        self.train = ()

    @property
    def train(self) -> Sequence[Task]:
        """The tasks that `self.similar_examples` draws on. Set it once the domain is prepared."""
        return self._train

    @train.setter
    def train(self, tasks: Sequence[Task]) -> None:
        self._train, examples = tasks, self.domain.solved_examples(tasks)
        tool = Tool(Training(examples).similar_examples)
        self.tools.pop(tool.name, None)
        self.unlisted.pop(tool.name, None)
        (self.tools if examples else self.unlisted)[tool.name] = tool
        self.dry_runs.clear()

    def add_tool(self, function: Callable[..., Any]) -> None:
        self.tools[function.__name__] = Tool(function)
        self.dry_runs.clear()

    def tool(self, name: str) -> Tool | None:
        return self.tools.get(name) or self.unlisted.get(name) or WORKSPACE_TOOLS.get(name)

    def job(self, code: str, task: str, seed: int = 0, installed: str = "") -> Job:
        parts = (self.terms, self.domain, self.tools, self.unlisted, installed)
        return write_job(code, task, seed, *parts)

    def installed(self, code: str, packages: Sequence[str] = ()) -> str:
        """What a design's agents are told that programs can use, if they may write any."""
        matters = self.domain.builds_projects or "tools" in code
        return self.sandbox.installed(packages) if matters else ""

    def open_workspaces(self, task: Task) -> Workspaces:
        return Workspaces(lambda: start_folder(task), lambda: self.sandbox.shell(task.requirements))

    def run(
        self, workspaces: Workspaces, code: str, task: Task, answerer: Answerer, seed: int
    ) -> Outcome:
        text = task.inputs
        if task.has_start and not uses_workspace(code):
            text = with_starting_files(text, workspaces, self.terms.starting_chars)
        installed = self.installed(code, task.requirements)
        answerer = replace(answerer, changes=workspaces.changes, unreadable=self.domain.unreadable)
        return relay_design(
            self.sandbox, self.job(code, text, seed, installed), answerer, self.calls
        )

    def toolbox(self, task: Task, workspaces: Workspaces) -> Toolbox:
        tools, run = self.unlisted | self.tools, self.sandbox.run
        return Toolbox(tools, task.inputs, run, workspaces, task.has_start, task.requirements)

    def describe_api(self, tasks: Sequence[Task], models: Sequence[Any] = ()) -> str:
        """The design API for the meta agent, built from the code's own docstrings."""
        members = {"Info": Info, "LLMAgentBase": LLMAgentBase, "agent.query": LLMAgentBase.query}
        helpers = vars(self.domain.helpers) if self.domain.helpers else {}
        with_files = sum(task.has_start for task in tasks)
        operations = WORKSPACE_TOOLS if with_files or self.domain.builds_projects else {}
        needs = [set(task.requirements) for task in tasks] or [set()]
        installed = self.sandbox.installed(sorted(set.intersection(*needs)))
        if more := sorted(set.union(*needs) - set.intersection(*needs)):
            installed += f" Some tasks also have {', '.join(more[:40])}."
        return render(
            "agent/api",
            members=[_document(name, member) for name, member in members.items()],
            models=models,
            tools=[tool.typed_description for tool in self.tools.values()],
            helpers=[_document(name, member) for name, member in helpers.items() if name[0] != "_"],
            operations=[tool.typed_description for tool in operations.values()],
            tasks=len(tasks),
            with_files=with_files,
            shown_chars=self.terms.starting_chars,
            installed=installed,
            max_calls=self.terms.max_calls,
            timeout=self.terms.timeout,
        )


def _document(name: str, member: Any) -> str:
    if callable(member):
        parameters = inspect.signature(member).parameters.values()
        bare = (each.replace(annotation=each.empty) for each in parameters if each.name != "self")
        name += str(inspect.Signature(list(bare)))
    return f"`{name}`\n{inspect.getdoc(member)}"
