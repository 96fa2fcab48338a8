"""The user's scorer: what it may give back, and how to tell that it has changed."""

import asyncio
import inspect
import re
import sysconfig
import threading
from collections.abc import Awaitable, Mapping
from functools import cache, partial
from pathlib import Path
from types import CodeType
from typing import Any

from adas.records.tasks import Score

NOT_THE_USERS = (f"{Path(__file__).parents[1]}/", sysconfig.get_path("stdlib"))
CONSTANT = (str, bytes, int, float, tuple, frozenset, re.Pattern, type(None))
ROUNDING = 1e-6  # a cosine or a sum of weights may pass 1 by this much
_STARTING_LOOP = threading.Lock()


def as_score(result: Any) -> Score:
    """From a number, a (number, feedback) pair, or anything with `score` and `feedback`."""
    if inspect.isawaitable(result):
        with _STARTING_LOOP:
            loop = _event_loop()
        result = asyncio.run_coroutine_threadsafe(_awaited(result), loop).result()
    if isinstance(result, Score):
        return result
    if isinstance(result, Mapping):
        result = result["value" if "value" in result else "score"], result.get("feedback")
    elif hasattr(result, "score"):
        result = result.score, getattr(result, "feedback", "")
    value, feedback = result if isinstance(result, tuple | list) else (result, "")
    value = float(value)
    if -ROUNDING < value < 1 + ROUNDING:
        value = min(max(value, 0.0), 1.0)
    return Score(value=value, feedback=str(feedback or ""))


async def _awaited(result: Awaitable[Any]) -> Any:
    return await result


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """One loop for all calls, as a scorer's client or semaphore can work in only one."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="async scorers", daemon=True).start()
    return loop


def fingerprint(*scorers: Any, owner: Any = None) -> list[Any]:
    """The user's code in these functions, with the helpers and constants that it names, as JSON.

    Compiled code is used, so comments and the rest of the file don't count, and a notebook's
    functions work too. `owner` is the class or the object in which `self.name` is looked up.
    """
    seen: set[int] = set()

    def of(value: Any, owner: Any) -> Any:
        if isinstance(value, CodeType):
            return [value.co_code.hex(), value.co_names, of(value.co_consts, owner)]
        if isinstance(value, tuple | list):
            return [of(item, owner) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(str(of(item, owner)) for item in value)
        if isinstance(value, CONSTANT):
            return value.pattern if isinstance(value, re.Pattern) else repr(value)
        if id(value) in seen:
            return None
        if isinstance(value, dict):
            return [of(pair, owner) for pair in value.items()]
        if isinstance(value, partial):
            return of((value.func, value.args, value.keywords), owner)
        if isinstance(value, classmethod):
            return of(value.__func__, owner)
        if inspect.ismethod(value):
            return of(value.__func__, value.__self__)
        if inspect.isfunction(function := inspect.unwrap(value) if callable(value) else None):
            seen.add(id(value))
            return of_function(function, owner)
        is_callable_object = callable(value) and inspect.isfunction(type(value).__call__)
        return of(type(value).__call__, value) if is_callable_object else None

    def of_function(function: Any, owner: Any) -> Any:
        code = function.__code__
        if code.co_filename.startswith(NOT_THE_USERS):
            return None
        names = _names(code)
        named = {name: inspect.getattr_static(owner, name, None) for name in names if owner}
        named |= {name: function.__globals__[name] for name in names & function.__globals__.keys()}
        named |= inspect.getclosurevars(function).nonlocals
        own = of((code, function.__defaults__, function.__kwdefaults__, _used(named)), owner)
        return [own, *(of_members(value, names) for _, value in sorted(named.items()))]

    def of_members(value: Any, names: set[str]) -> Any:
        """For `helpers.check` or `Grader().check`: those names in a module or a class."""
        holder = value if inspect.ismodule(value) or inspect.isclass(value) else type(value)
        file = str(getattr(inspect.getmodule(holder), "__file__", ""))
        if file.startswith(NOT_THE_USERS) or "-packages/" in file:
            return None
        members = {name: inspect.getattr_static(holder, name, None) for name in names}
        return of(_used({k: v for k, v in members.items() if v is not None}), holder)

    return [of(scorer, owner) for scorer in scorers]


def _used(named: dict[str, Any]) -> list[tuple[str, Any]]:
    """The values that scores depend on. A list or dict counts only under an upper-case name."""
    return [
        (name, value)
        for name, value in sorted(named.items())
        if isinstance(value, (*CONSTANT, classmethod)) or callable(value) or name.isupper()
    ]


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)
