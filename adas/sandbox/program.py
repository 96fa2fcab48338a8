"""A command with its files, its result, and a way to run it where there is no sandbox.

Standard library only: it runs in exported scripts.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

MAX_OUTPUT_BYTES = 2**20
LIBRARIES = (sysconfig.get_path("purelib"), Path(tempfile.__file__).parent)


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


def execute(program: Program, env: dict[str, str] | None = None) -> Result:
    """This isolates nothing by itself."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        # Files, not pipes: a child that lingers can't hold them open, and their size is limited.
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            exit_code, stopped = -1, ""
            try:
                write_files(program.files, folder)
                exit_code = _run(program, folder, env, out, err)
            except subprocess.TimeoutExpired:
                stopped = f"ran for more than {program.timeout:g} s"
            except (OSError, ValueError) as error:
                err.write(f"Can't start the program: {error}".encode(errors="replace"))
            if os.fstat(out.fileno()).st_size > MAX_OUTPUT_BYTES:
                stopped = f"printed more than {MAX_OUTPUT_BYTES // 2**20} MB"
            return Result(_read(out, folder), _read(err, folder), exit_code, stopped)


def write_files(files: dict[str, str], folder: Path) -> None:
    """Write nothing unless every path, links followed, is inside the folder."""
    paths = {(folder / name).resolve(): text for name, text in files.items()}
    if outside := [path for path in paths if folder.resolve() not in path.parents]:
        raise ValueError(f"{outside[0]} is outside {folder}")
    for path, text in paths.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="replace"))


def _run(
    program: Program, folder: Path, env: dict[str, str] | None, out: IO[bytes], err: IO[bytes]
) -> int:
    name, *arguments = program.command
    return subprocess.run(
        [sys.executable if name in ("python", "python3") else name, *arguments],
        input=program.stdin.encode(errors="replace"),
        stdout=out,
        stderr=err,
        cwd=folder,
        env=env,
        timeout=program.timeout,
    ).returncode


def _read(file: IO[bytes], folder: Path) -> str:
    file.seek(0)
    text = file.read(MAX_OUTPUT_BYTES).decode(errors="replace")
    # Tracebacks go into prompts, which must not vary with a random name or the user's folders.
    for prefix in (folder, *LIBRARIES):
        text = text.replace(f"{prefix}/", "")
    return text
