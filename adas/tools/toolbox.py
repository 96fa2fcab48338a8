"""Carries out one trial's tool calls, those on its workspaces included."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from adas.sandbox.program import Program, Result, Runner
from adas.tools.tool import Context, Tool

FORK = "workspace.fork"


@dataclass(frozen=True)
class Toolbox:
    tools: Mapping[str, Tool]
    task: str
    run: Runner
    workspaces: Any = None  # a Workspaces. It is not imported, so that an export can do without.
    has_start: bool = False
    packages: Sequence[str] = ()

    def use(
        self,
        step: int,
        tool: str,
        workspace: int,
        args: Sequence[Any],
        keywords: Mapping[str, Any],
        by_agent: bool = False,
    ) -> tuple[Any, dict[str, Any]]:
        """The result, and the changes that it made to the workspace."""
        if tool == FORK:
            try:
                if step not in self.workspaces.ids:  # it is, for a design that was started again
                    self.workspaces.fork(workspace, step)
            except ValueError as error:
                return str(error), {}
            return step, {}
        if tool.startswith("workspace."):
            operation = tool.removeprefix("workspace.")
            result, changes = self.workspaces.perform(
                workspace, operation, args, keywords, by_agent
            )
            return result, changes
        if tool not in self.tools:
            return f"Error: there is no tool called {tool}. Use one of {', '.join(self.tools)}.", {}
        return self.tools[tool].call(args, keywords, self._context(workspace)), {}

    def _context(self, workspace: int) -> Context:
        changes = self.workspaces.changes(workspace) if self.workspaces else {}

        def run(program: Program) -> Result:
            start = self.workspaces.start if self.has_start else None
            return self.run(replace(program, start=start, changes=changes, packages=self.packages))

        return Context(self.task, run, self.has_start or bool(changes))
