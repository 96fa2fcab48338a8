"""Runs one command in a live sandbox, and collects its output."""

import os
import select
import time
from contextlib import ExitStack, suppress

from adas.sandbox import isolation, machine
from adas.sandbox.limits import MB, OUTPUT_BYTES
from adas.sandbox.process import SandboxProcess
from adas.sandbox.program import Program, Result
from adas.sandbox.usage import TICK_SECONDS, Stopped
from adas.sandbox.workspaces.folders import copy_folder, lay_changes


def run_program(process: SandboxProcess, program: Program) -> Result:
    try:
        if program.start:
            with machine.shortages_stop_the_run():  # an unreadable start is not the program's fault
                copy_folder(program.start, process.folder)
        lay_changes(dict(program.changes), process.folder)
        lay_changes(
            {os.path.normpath(p): text for p, text in program.files.items()}, process.folder
        )
    except (OSError, ValueError) as error:
        if getattr(error, "errno", None) in machine.SHORTAGES:
            raise
        return Result(stderr=f"Can't start the program: {error}".replace(f"{process.folder}/", ""))
    libraries = {f"{path}/": "" for path in (process.environment.site, process.environment.stdlib)}
    return run_command(process, program.command, program.stdin, program.timeout, libraries)


def run_command(
    process: SandboxProcess, command: list[str], stdin: str, timeout: float, names: dict[str, str]
) -> Result:
    """`names` are replacements for the output, made before those of the temporary folders."""
    stopped = ""
    with ExitStack() as stack:
        with ExitStack() as theirs:
            streams = _Streams(stdin, stack, theirs)
            process.start({"command": command, "timeout": timeout}, streams.theirs)
        try:
            while not streams.exchange_until(process):
                pass
            process.finish(by_itself=True)
        except Stopped as stop:
            stopped = str(stop)
        process.finish()
        out, err = (_stable(text, names | _temporary_paths(process)) for text in streams.rest())
    if max(map(len, streams.output.values())) > OUTPUT_BYTES:
        stopped = f"printed more than {OUTPUT_BYTES // MB} MB"
    if not stopped:  # a command that succeeds may print anything, such as a log of old errors
        process.suspect(out * bool(process.exit_code) + "\n" + err)
    if refused := isolation.refusal(process.kind, out + err):
        err = f"{err.rstrip()}\n{refused}\n".lstrip()
    return Result(out, err, -1 if stopped else process.exit_code, stopped, refused)


class _Streams:
    """Pipes and not files, so that /dev/stdout works and a full disk loses no output."""

    def __init__(self, stdin: str, close_ours: ExitStack, close_theirs: ExitStack):
        self._input = memoryview(stdin.encode(errors="replace"))
        self._poll = select.poll()
        self.theirs: list[int] = []
        ours = []
        for number in range(3):
            their_end, our_end = os.pipe()[:: 1 if number == 0 else -1]
            close_theirs.callback(os.close, their_end)
            self.theirs.append(their_end)
            os.set_blocking(our_end, False)
            ours.append(close_ours.enter_context(os.fdopen(our_end, "r+b", buffering=0)))
            self._poll.register(our_end, select.POLLIN if number else select.POLLOUT)
        self._stdin = ours[0]
        self.output = {stream.fileno(): bytearray() for stream in ours[1:]}

    def exchange_until(self, process: SandboxProcess) -> bool:
        """Move what is ready, for one tick at most. True once the command has ended."""
        self._poll.register(process.control, select.POLLIN)
        started = time.monotonic()
        for descriptor, _ in self._poll.poll(TICK_SECONDS * 1000):
            if descriptor == process.control.fileno():
                return True
            if descriptor not in self.output:
                self._feed()
            elif not self._read(descriptor):
                self._poll.unregister(descriptor)
            elif len(self.output[descriptor]) > OUTPUT_BYTES:
                raise Stopped
        process.tick(time.monotonic() - started)
        return False

    def rest(self) -> list[str]:
        for descriptor, data in self.output.items():
            with suppress(BlockingIOError):
                while len(data) <= OUTPUT_BYTES and self._read(descriptor):
                    pass
        return [data[:OUTPUT_BYTES].decode(errors="replace") for data in self.output.values()]

    def _read(self, descriptor: int) -> bool:
        data = os.read(descriptor, MB // 16)
        self.output[descriptor] += data
        return bool(data)

    def _feed(self) -> None:
        try:
            self._input = self._input[self._stdin.write(self._input) or 0 :]
        except BrokenPipeError:
            self._input = memoryview(b"")
        if not self._input:
            self._poll.unregister(self._stdin)
            self._stdin.close()


def _temporary_paths(process: SandboxProcess) -> dict[str, str]:
    names = {str(process.environment.prefix): "$VIRTUAL_ENV", str(process.scratch): "$TMPDIR"}
    for folder in (str(process.folder), isolation.MOUNTED_FOLDER):
        names |= {f"{folder}/": "", folder: "."}
    return names


def _stable(text: str, names: dict[str, str]) -> str:
    """Replace paths in output, as prompts must not vary with random names or the isolation."""
    for path, name in names.items():
        text = text.replace(path, name)
    return text
