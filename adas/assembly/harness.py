"""Builds the sandbox, the tools and the domain."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import NoReturn

from adas.domains import Domain, Services, open_domain
from adas.domains.base import AskJudge
from adas.errors import AdasError
from adas.evaluation.harness import Harness
from adas.sandbox.pool import Sandbox
from adas.sandbox.program import Runner
from adas.settings import Settings
from adas.settings.models import is_local
from adas.tools import toolbox


def _no_judge(*_: object) -> NoReturn:
    raise AdasError("This command makes no model calls.")


@contextmanager
def open_harness(
    settings: Settings, ask_judge: AskJudge = _no_judge, domain: type[Domain] | None = None
) -> Iterator[Harness]:
    with ExitStack() as stack:
        sandbox = stack.enter_context(Sandbox(settings.sandbox))
        run_tests: Runner = sandbox.run
        if settings.cluster:
            from adas.sandbox.cluster import cluster_runner

            run_tests = stack.enter_context(cluster_runner(settings.cluster, settings.sandbox))
        # The client limits the calls in flight; the spare threads serve tools and replays.
        calls = ThreadPoolExecutor(settings.max_workers + 8)
        stack.callback(calls.shutdown, wait=False)
        services = Services(run_tests, ask_judge, is_local(settings.agent_model))
        tools = toolbox(settings, sandbox.run)
        opened = (domain or open_domain(settings.domain))(settings, services)
        yield Harness(settings, opened, sandbox, tools, calls)
