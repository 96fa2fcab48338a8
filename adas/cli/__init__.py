"""The `adas` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import gc
import importlib
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from adas.errors import AdasError, ServiceError

COMMANDS = {
    "search": "start or resume a search",
    "show": "the archive as a table, or one design",
    "diff": "what changed between two designs",
    "run": "use a design on a task",
    "evaluate": "score designs on any domain, data or model",
    "tasks": "make coding tasks from a git repository",
    "compare": "runs side by side",
    "check": "data-flow findings, with no model call",
    "trace": "the prompts as sent, the replies and the tool calls",
    "report": "one HTML file for the run",
    "export": "a module and script that runs without this package",
}
RESUME = "Paid calls are kept: the same command resumes."
INTERRUPTED = 130
log = logging.getLogger("adas")


class Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        from adas.views.terminal import safe

        tqdm.write(safe(record.getMessage()), file=sys.stderr)  # above any progress bar


def parser_for(command: str | None) -> argparse.ArgumentParser:
    """Only the chosen command's module is imported, so that help is instant."""
    parser = argparse.ArgumentParser("adas", description="Search for better LLM agent systems.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, job in COMMANDS.items():
        subparser = commands.add_parser(name, help=job, description=job, allow_abbrev=False)
        if name == command:
            importlib.import_module(f"adas.cli.{name}").add_arguments(subparser)
    return parser


def parse(argv: Sequence[str]) -> dict[str, Any]:
    words = [_with_underscores(word) for word in argv]
    return vars(parser_for(words[0] if words else None).parse_args(words))


def main(argv: Sequence[str] | None = None) -> NoReturn:
    # Python's defaults suit small programs with few threads, and cost a search a tenth of its CPU.
    gc.set_threshold(50_000)
    sys.setswitchinterval(0.05)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # or importing numpy spins on every core
    options = parse(sys.argv[1:] if argv is None else argv)
    command = options.pop("command")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a model's words may be in any script
    log.addHandler(Messages())
    log.setLevel(logging.INFO)
    log.propagate = False
    advice = f" {RESUME}" if command in ("search", "run", "evaluate", "tasks") else ""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = importlib.import_module(f"adas.cli.{command}").run(**options)
        sys.stdout.flush()
    except AdasError as error:
        log.error("%s%s", error, advice if isinstance(error, ServiceError) else "")
        status = error.status
    except KeyboardInterrupt:
        log.error("Interrupted.%s", advice)
        os._exit(INTERRUPTED)  # a normal exit would wait for the calls in flight
    except BrokenPipeError:  # as under `| head`
        os._exit(0)
    except OSError as error:  # such as a full disk
        log.error("%s.%s", error, advice)
        status = 1
    sys.exit(status or 0)


def _with_underscores(word: str) -> str:
    flag, equals, value = word.partition("=")
    is_flag = flag.startswith("--") and " " not in flag
    return f"--{flag[2:].replace('-', '_')}{equals}{value}" if is_flag else word
