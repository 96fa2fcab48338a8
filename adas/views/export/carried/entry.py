"""The design as a function, a coroutine and a command."""

import argparse
import asyncio
import copy
import os
import random
import signal
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

from adas.errors import AdasError, InputError, PromptTooLong
from adas.records.tasks import as_text, under_headings
from adas.runtime.conversation import Reply
from adas.runtime.flow import plain
from adas.runtime.limits import CallLimit
from adas.views.export.carried.answers import AnyAnswer, printed
from adas.views.export.carried.model import DirectModel


def task_text(task: Any) -> str:
    if task in (None, {}) or not (text := as_text(under_headings(plain(task)))).strip():
        raise InputError("The task is empty.")
    return text


@cache
def spare_loop(process: int) -> asyncio.AbstractEventLoop:
    """For an async client that is given to `run`. Its connections need one lasting loop.

    A forked process has none of its parent's threads, so each has its own.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


class Exported:
    def __init__(
        self,
        design: Sequence[str],
        job: Any,
        models: Any,
        answers: AnyAnswer,
        session: Any,
        strict: Any = None,
        as_task: Callable[[Any], str] = task_text,
    ):
        self._design, self._job, self._answers, self._session = design, job, answers, session
        self._models = {name: DirectModel(spec, strict) for name, spec in models.items()}
        self._as_task, self._lock = as_task, threading.Lock()

    def run(self, task: Any, client: Any) -> Any:
        return self._answers.value(*self._solve(task, client, None, []))

    async def arun(self, task: Any, client: Any) -> Any:
        loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1)
        failures: list[Exception] = []
        try:
            solved = await loop.run_in_executor(thread, self._solve, task, client, loop, failures)
            return self._answers.value(*solved)
        finally:  # after a cancellation, no further call is paid for
            failures.append(AdasError("The run was cancelled."))
            thread.shutdown(wait=False)

    def main(self) -> None:
        import openai

        first = next(iter(self._models.values())).spec
        parser = argparse.ArgumentParser(description="Run the design, without a sandbox.")
        parser.add_argument("task")
        parser.add_argument("--model", default=first["name"], help="default: %(default)s")
        parser.add_argument("--out", type=Path, metavar="DIR", help="write the answer's files here")
        given = parser.parse_args()
        if (out := given.out) and out.exists() and (not out.is_dir() or any(out.iterdir())):
            parser.error(f"{out} is not an empty folder.")
        first["name"] = given.model
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # or agents would go on in their threads
        random.seed(self._job["seed"])  # as `adas run` does; only a script owns its process
        if "numpy" in sys.modules:
            sys.modules["numpy"].random.seed(self._job["seed"])
        try:
            with redirect_stdout(sys.stderr):  # standard output is for the answer alone
                answer, changes = self._solve(given.task, None, None, [])
        except (openai.OpenAIError, AdasError) as error:
            sys.exit(f"{type(error).__name__}: {error}")
        shown = printed(self._answers.value(answer, changes))
        try:
            if out:
                out.mkdir(parents=True, exist_ok=True)
                saved = self._answers.save(answer, changes, out)
                shown = "\n".join(str(out / path) for path in saved)
        except (OSError, ValueError) as error:
            sys.exit(f"The answer was not written to {out}. {error}")
        finally:
            print(shown)

    def _solve(self, task: Any, client: Any, loop: Any, failures: list[Exception]) -> Any:
        def wait(reply: Any) -> Any:
            with self._lock:
                running = loop or spare_loop(os.getpid())
            return asyncio.run_coroutine_threadsafe(asyncio.wait_for(reply, None), running).result()

        def ask(request: dict[str, Any]) -> Reply:
            """A failure of the service ends the run, even if the design catches it."""
            for failure in failures:
                raise failure
            first, *others = self._models
            name = request["model"] if request["model"] in others else first
            try:
                chosen = client.get(name) if isinstance(client, Mapping) else client
                return self._models[name].ask(request, chosen, wait)
            except Exception as error:
                is_expected = getattr(error, "status_code", 0) in request.get("expected", ())
                if not is_expected and not isinstance(error, PromptTooLong):
                    failures.append(error)
                raise

        job = self._job | {"task": self._as_task(task)}
        try:
            answer, changes = self._session(job, ask).solve(self._load, self._answers.unreadable)
        except (CallLimit, SystemExit) as error:
            raise AdasError(f"The design was stopped: {error!r}") from error
        finally:
            for failure in failures:
                raise failure
        if not changes and (answer in (None, [], {}) or not str(answer).strip()):
            raise AdasError("The design returned no answer, or an empty one.")
        return answer, changes

    def _load(self, agent: type) -> Any:
        """Each run has its own copy of the design's globals, as each trial of the search had."""
        names = globals() | {"LLMAgentBase": agent, "__name__": "builtins"}
        for name in self._design:
            if isinstance(value := names[name], FunctionType):
                names[name] = FunctionType(value.__code__, names, name, value.__defaults__)
            else:
                names[name] = copy.deepcopy(value)
        return names["forward"]
