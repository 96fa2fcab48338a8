"""Turns the exception that ended a design into the fields of a Fault. It runs in the sandbox."""

import re
import traceback
from typing import Any

from adas.errors import AdasError, CutOff
from adas.runtime.flow import Info
from adas.runtime.limits import CallLimit
from adas.runtime.session import DESIGN_FILE, Session
from adas.runtime.watch import EndlessLoop

API_MODULES = ("adas.runtime.agent", "adas.runtime.flow", "adas.runtime.loop")
OUR_TYPES = ("Info", "LLMAgentBase", "AgentSystem", "WorkspaceHandle")
# Python's TypeError has no fields that say which arguments or operands were wrong.
WRONG_USE = re.compile(
    rf"positional argument|keyword argument|multiple values|\b({'|'.join(OUR_TYPES)})\b"
)


def fault_of(error: BaseException, session: Session) -> dict[str, Any]:
    frames = list(traceback.walk_tb(error.__traceback__))
    numbers = [number for frame, number in frames if frame.f_code.co_filename == DESIGN_FILE]
    reason = str(error)
    if isinstance(error, SyntaxError) and error.filename == DESIGN_FILE and error.lineno:
        numbers, reason = [error.lineno], error.msg
    # Addresses differ from run to run, and this text goes into prompts.
    message = f"{type(error).__name__}: {re.sub(r' at 0x[0-9a-f]+', '', reason)[:1500]}"
    lines = dict(enumerate(session.job["code"].split("\n"), 1))
    for number in numbers[-3:]:
        message += f"\n  line {number}: {lines.get(number, '').strip()[:200]}"

    line = numbers[-1] if numbers else 0
    if isinstance(error, CallLimit | EndlessLoop | RecursionError):
        return {"kind": "limit", "message": message, "line": line}
    if isinstance(error, CutOff):
        return {"kind": "cut_off", "message": message, "line": line}
    origin = frames[-1][0].f_globals.get("__name__", "")
    # As in `thinking, answer = agent(...)`, where the agent has three fields.
    at_call = line == session.last_call_line and not session.flow.newly_read
    misused = type(error) in (TypeError, ValueError) and (at_call or origin in API_MODULES)
    read_nothing = not session.flow.read and not isinstance(error, AdasError)
    certain = read_nothing or misused or _is_mistake_in_code(error)
    return {"kind": "error", "message": message, "line": line, "certain": certain}


def _is_mistake_in_code(error: BaseException) -> bool:
    if isinstance(error, AttributeError):
        is_reply = isinstance(error.obj, list) and any(isinstance(x, Info) for x in error.obj)
        return is_reply or type(error.obj).__name__ in OUR_TYPES
    if type(error).__module__ == "pydantic.errors":  # a field's type that pydantic can't use
        return True
    if isinstance(error, TypeError):
        return bool(WRONG_USE.search(str(error)))
    return type(error) is NameError or isinstance(error, ImportError | SystemExit)
