"""All that running a design takes, but for the model: a domain, a sandbox and tools."""

import inspect
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

from adas.domains import Domain
from adas.records.outcomes import Outcome
from adas.records.tasks import Task
from adas.sandbox.pool import Sandbox
from adas.sandbox.relay import Asker, Job, ToolCaller, Use, relay_design
from adas.settings import Settings
from adas.templates import render
from adas.tools.calling import call_tool, describe


@dataclass
class Harness:
    settings: Settings
    domain: Domain
    sandbox: Sandbox
    tools: dict[str, Callable[..., Any]]
    calls: Executor
    train: Sequence[Task] = ()
    dry_runs: dict[str, Any] = field(default_factory=dict)

    def describe_api(self, tasks: Sequence[Task], models: Sequence[Any] = ()) -> str:
        return "\n\n".join(describe(tool) for tool in self.tools.values())

    def job(self, code: str, task: str, seed: int = 0, watch: bool = False) -> Job:
        domain, settings = self.domain, self.settings
        helpers = domain.helpers and inspect.getmodule(domain.helpers)
        return Job(
            code=code,
            task=task,
            seed=seed,
            timeout=settings.timeout,
            max_calls=settings.max_calls,
            tools={name: describe(tool) for name, tool in self.tools.items()},
            helpers=inspect.getsource(helpers) if helpers else "",
            fields=domain.fields,
            system=render("agent", instructions=domain.instructions, language=settings.language),
            correction=render("correction"),
            watch=watch,
        )

    def run(
        self,
        code: str,
        task: str,
        ask: Asker,
        use: ToolCaller | None = None,
        *,
        seed: int = 0,
        watch: bool = False,
    ) -> Outcome:
        job = self.job(code, task, seed, watch)
        return relay_design(self.sandbox, job, ask, use or self.use_tool, self.calls)

    def use_tool(self, request: Use) -> Any:
        return call_tool(self.tools, request.tool, request.args, request.keywords)
