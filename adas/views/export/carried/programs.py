"""Runs programs with no sandbox, and words their output as the sandbox does."""

import os
import signal
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from adas.sandbox.program import MAX_OUTPUT_BYTES, Program, Result
from adas.views.export.carried.answers import write_files

INHERITED = ("PATH", "HOME", "TMPDIR", "PYTHONPATH", "LD_LIBRARY_PATH")


def execute(program: Program) -> Result:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        try:
            write_files(program.files, Path(name))
        except (OSError, ValueError) as error:
            return Result(stderr=f"Can't start the program: {error}")
        return execute_in(Path(name).resolve(), program)


def execute_in(folder: Path, program: Program, name_libraries: bool = False) -> Result:
    # Files, not pipes: a child that lingers can't hold them open.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        exit_code, stopped = -1, ""
        try:
            exit_code = _wait_for(program, folder, out, err)
        except subprocess.TimeoutExpired:
            stopped = f"ran for more than {program.timeout:g} s"
        except (OSError, ValueError) as error:
            err.write(f"Can't start the program: {error}".encode(errors="replace"))
        if os.fstat(out.fileno()).st_size > MAX_OUTPUT_BYTES:
            stopped = f"printed more than {MAX_OUTPUT_BYTES // 2**20} MB"
        stdout, stderr = (_printed(file, folder, name_libraries) for file in (out, err))
        return Result(stdout, stderr, exit_code, stopped)


def _wait_for(program: Program, folder: Path, out: IO[bytes], err: IO[bytes]) -> int:
    """A program inherits neither the user's secrets nor their options, and leaves no process."""
    env = {name: os.environ[name] for name in INHERITED if name in os.environ}
    for name, first in (
        ("PATH", Path(sys.executable).parent),
        ("PYTHONPATH", f"{folder}:{folder}/src"),
    ):
        env[name] = f"{first}:{env.get(name, '')}".rstrip(":")
    env |= {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    name, *arguments = program.command
    command = [sys.executable if name in ("python", "python3") else name, *arguments]
    with subprocess.Popen(
        command, -1, None, subprocess.PIPE, out, err, cwd=folder, env=env, start_new_session=True
    ) as process:
        try:
            process.communicate(program.stdin.encode(errors="replace"), program.timeout)
        finally:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode


def _printed(file: IO[bytes], folder: Path, name_libraries: bool) -> str:
    """Output goes into prompts, which must not vary with a random name or the user's folders."""
    file.seek(0)
    text = file.read(MAX_OUTPUT_BYTES).decode(errors="replace")
    stdlib = "$VIRTUAL_ENV/lib/python{}.{}/".format(*sys.version_info)
    sites = [path for path in sys.path if path.endswith("-packages")]
    names = dict.fromkeys(sites, f"{stdlib}site-packages/") | {sysconfig.get_path("stdlib"): stdlib}
    for library, name in names.items():
        # Pytest gives a path from its own folder where that is the shorter.
        for path in (os.path.relpath(library, folder), library):
            text = text.replace(f"{path}/", name if name_libraries else "")
    return text.replace(f"{folder}/", "").replace(str(folder), ".")
