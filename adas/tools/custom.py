"""The user's own tools. They run in this process, as trusted code with untrusted arguments."""

import asyncio
import functools
import inspect
import json
import logging
import os
import sys
import threading
import traceback
import types
from collections.abc import AsyncIterable, Callable, Iterable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

import pydantic
import pydantic_core

from adas.errors import InputError
from adas.tools.tool import Tool

log = logging.getLogger("adas")
RESERVED = ("tools", "workspace", "calls_left", "similar_examples")
MAX_RESULT_CHARS = 1_000_000
LENIENT = pydantic.ConfigDict(coerce_numbers_to_str=True)


def functions_in(file: str) -> list[Callable[..., Any]]:
    """Those that the file defines under public names, or else those in its `__all__`."""
    path = Path(file).expanduser().resolve()
    if path.suffix != ".py" or not path.is_file():
        raise InputError(f"--tools takes a .py file, and {file} is not one.")
    module = sys.modules[f"adas_tools_{path.stem}"] = types.ModuleType(f"adas_tools_{path.stem}")
    module.__file__ = str(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # so that it can import the files beside it
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise InputError(f"{file}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from error
    members = vars(module)
    own = [name for name, v in members.items() if getattr(v, "__module__", "") == module.__name__]
    named = {name: members.get(name) for name in members.get("__all__", own) if name[0] != "_"}
    found = [
        _as_named(each, name, path)
        for name, each in named.items()
        if callable(each) and inspect.isfunction(inspect.unwrap(each))
    ]
    if not found:
        raise InputError(f"{file} defines no public function, so it gives designs no tool.")
    return found


def _as_named(function: Callable[..., Any], name: str, path: Path) -> Callable[..., Any]:
    """A lambda, or what a factory or a decorator made, knows neither its name nor its file."""
    named = functools.update_wrapper(functools.partial(function), function)
    vars(named).update(__name__=name, tools_file=path)
    return named


class CustomTools:
    """Async functions share one event loop, so that they can share a client or a pool."""

    def __init__(self, seconds: float):
        self._seconds = seconds
        self._loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process: an export may fork
        self._lock = threading.Lock()
        self._reported: set[tuple[str, type]] = set()

    def close(self) -> None:
        if loop := self._loops.get(os.getpid()):
            loop.call_soon_threadsafe(loop.stop)

    def tool(self, function: Callable[..., Any], name: str = "") -> Tool:
        name = name or getattr(function, "__name__", "")
        if not callable(function) or not name.isidentifier() or name[0] == "_" or name in RESERVED:
            raise InputError(
                f"{name or function!r} can't be a tool. Give a function with a public name, "
                f"other than {', '.join(RESERVED)}."
            )
        try:
            tool = Tool(self._guarded(function, name))
            _ = tool.schema
        except (pydantic.PydanticUserError, NameError, TypeError, ValueError) as error:
            reason = str(error).partition("\n")[0].partition(". ")[0]
            raise InputError(f"The tool {name} must take JSON values. {reason}.") from error
        return tool

    def _guarded(self, function: Callable[..., Any], name: str) -> Callable[..., Any]:
        @functools.wraps(function)
        def arguments(*args: Any, **keywords: Any) -> Any:
            return args, keywords

        validate = pydantic.validate_call(config=LENIENT)(arguments)

        @functools.wraps(function)
        def guarded(*args: Any, **keywords: Any) -> Any:
            try:
                args, keywords = validate(*args, **keywords)
            except pydantic.ValidationError as error:
                problems = (f"argument {e['loc'][0]}: {e['msg']}" for e in error.errors())
                raise ValueError("; ".join(problems)) from error
            try:
                return _as_json(self._in_time(functools.partial(function, *args, **keywords)))
            except (Exception, SystemExit, asyncio.CancelledError) as error:
                raise self._explained(name, error) from error

        guarded.__name__ = name
        return guarded

    def _explained(self, name: str, error: BaseException) -> Exception:
        """A tool that always fails would otherwise show only as low scores."""
        reason = f"{type(error).__name__}: {error}"
        if "can only be used in that same thread" in reason:  # no argument could avoid this
            return InputError(
                f"The tool {name} uses an SQLite connection from another thread. Each call has a "
                "thread of its own, so connect inside the function."
            )
        if (name, type(error)) not in self._reported:
            self._reported.add((name, type(error)))
            log.warning("The tool %s raised %.200r. Designs get such errors as text.", name, reason)
        return RuntimeError(reason)

    def _in_time(self, call: Callable[[], Any]) -> Any:
        """Python can't stop a thread, so a late function is left to finish unheard."""
        outcome: Future[Any] = Future()

        def work() -> None:
            try:
                result = call()
                result = _listed(result) if inspect.isasyncgen(result) else result
                if inspect.isawaitable(result):
                    limited = asyncio.wait_for(result, self._seconds + 1)
                    result = asyncio.run_coroutine_threadsafe(limited, self._event_loop()).result()
                # Here, since a generator or a cursor does its work only as it is read.
                outcome.set_result(
                    pydantic_core.to_json(
                        result, inf_nan_mode="null", bytes_mode="hex", fallback=_plain
                    )
                )
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        if not wait([outcome], self._seconds).done:
            raise TimeoutError(f"the tool took more than {self._seconds:g} s")
        return outcome.result()

    def _event_loop(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if not (loop := self._loops.get(os.getpid())):
                loop = self._loops[os.getpid()] = asyncio.new_event_loop()
                threading.Thread(target=loop.run_forever, daemon=True).start()
            return loop


async def _listed(items: AsyncIterable[Any]) -> list[Any]:
    return [item async for item in items]


def _plain(value: Any) -> Any:
    """For what is not JSON: a table, an array, a database's row, or anything else."""
    if hasattr(value, "columns") and hasattr(value, "to_dict"):
        return value.to_dict("records")
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "keys"):
        return dict(value)
    return list(value) if isinstance(value, Iterable) else str(value)


def _as_json(text: bytes) -> Any:
    if len(text) > MAX_RESULT_CHARS:
        raise ValueError(f"the result has more than {MAX_RESULT_CHARS:,} characters. Ask for less")
    return json.loads(text)
