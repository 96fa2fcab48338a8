"""Builds the sandbox, the tools and the domain."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from typing import NoReturn

from adas.assembly.configure import is_embedded
from adas.assembly.parsing import make_parsing_thread_safe
from adas.domains import Domain, Services, open_domain
from adas.domains.base import AskJudge
from adas.errors import AdasError, InputError
from adas.evaluation.harness import Harness
from adas.evaluation.jobs import Terms
from adas.sandbox.pool import Sandbox
from adas.sandbox.program import Runner
from adas.settings import Settings
from adas.tools import BUILT_IN
from adas.tools.documents import Documents
from adas.tools.tool import Tool
from adas.tools.web import Web

# For a small model, whose context is a few thousand tokens.
SMALL_SIZES = {"history_chars": 8_000, "starting_chars": 6_000}


def _no_judge(*_: object) -> NoReturn:
    raise AdasError("This command makes no model calls.")


@contextmanager
def open_harness(
    settings: Settings, ask_judge: AskJudge = _no_judge, domain: type[Domain] | None = None
) -> Iterator[Harness]:
    make_parsing_thread_safe()
    with ExitStack() as stack:
        sandbox = stack.enter_context(Sandbox(settings.sandbox, settings.packages, settings.python))
        run_tests: Runner = sandbox.run
        if settings.cluster:
            from adas.sandbox.cluster import cluster_runner

            run_tests = stack.enter_context(cluster_runner(settings.cluster, sandbox))
        # The client limits the calls in flight; the spare threads serve tools and replays.
        calls = ThreadPoolExecutor(settings.max_workers + 8)
        stack.callback(calls.shutdown, wait=False)
        small = is_embedded(settings, "agent")
        services = Services(run_tests, ask_judge, small)
        opened = (domain or open_domain(settings.domain))(settings, services)
        terms = Terms(
            settings.timeout,
            settings.max_calls,
            settings.language,
            settings.description,
            settings.conditions,
            **(SMALL_SIZES if small else {}),
        )
        tools = [*_our_tools(settings), *_users_tools(settings, stack)]
        yield Harness(terms, opened, sandbox, tools, calls)


def _our_tools(settings: Settings) -> list[Tool]:
    functions = list(BUILT_IN)
    if settings.documents:
        functions.append(Documents(settings.documents).search_documents)
    if settings.searxng_url:
        functions.append(Web(settings.searxng_url).search_web)
    return [Tool(function) for function in functions]


def _users_tools(settings: Settings, stack: ExitStack) -> list[Tool]:
    """The tools from --tools. One that has a built-in tool's name replaces it."""
    if not settings.tools:
        return []
    from adas.tools.custom import CustomTools, functions_in

    custom = stack.enter_context(closing(CustomTools(settings.tool_timeout)))
    given = (functions_in(each) if isinstance(each, str) else [each] for each in settings.tools)
    tools = [custom.tool(function) for functions in given for function in functions]
    names = [tool.name for tool in tools]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two tools are called {twice[0]}. Rename one.")
    return tools
