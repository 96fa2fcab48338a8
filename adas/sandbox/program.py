"""A command with its files, and its result.

Standard library only: it runs in exported scripts.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MAX_OUTPUT_BYTES = 2**20


@dataclass(frozen=True)
class Program:
    files: dict[str, str]
    command: list[str]
    stdin: str = ""
    timeout: float = 10  # in a sandbox, seconds of CPU time for all of its processes together
    # Only a sandbox takes these. `changes` are laid over `start`, and `files` over both.
    packages: Sequence[str] = ()
    start: Path | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)
    lent: tuple[str, ...] = ()  # for our own helpers: only these modules, from our installation


@dataclass(frozen=True)
class Result:
    stdout: str = ""
    stderr: str = ""
    exit_code: int = -1
    stopped: str = ""  # which limit ended the program, if one did
    refused: str = ""  # says so if the sandbox was the cause of a failure; also ends `stderr`


Runner = Callable[[Program], Result]
