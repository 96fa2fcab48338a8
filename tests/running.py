"""Runs a design with no model and no journal."""

from adas.records.tasks import Task
from adas.sandbox.relay import Answerer


def outcome_of(harness, code, task, ask, use=None, *, seed=0):
    """`ask` answers in place of the model, and `use` in place of the real tools."""
    task = Task(inputs=task) if isinstance(task, str) else task
    with harness.open_workspaces(task) as workspaces:

        def use_tool(request):
            return harness.toolbox(task, workspaces).use(**request.arguments)[0]

        return harness.run(workspaces, code, task, Answerer(ask, use or use_tool), seed)
