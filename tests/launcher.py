"""Starts the real command by forking a process that has done its imports, which is far quicker.

It reads one job a line, and answers each with the command's exit status.
"""

import gc
import importlib
import json
import os
import pkgutil
import sys
from contextlib import suppress
from pathlib import Path

import jinja2

import adas
from adas.cli import main
from adas.records.base import Record
from adas.store.run import Run
from adas.views.report import Report

IMPORTED_LATE = ("genai_prices.data", "httpcore2", "numpy.random")


def compile_templates_once():
    """Each search would compile the report's anew, which is a third of a small search's work."""
    real, compiled = jinja2.Environment.compile, {}

    def compile_once(environment, source, name=None, filename=None, **options):
        if not filename or options:
            return real(environment, source, name, filename, **options)
        if (filename, source) not in compiled:
            compiled[filename, source] = real(environment, source, name, filename)
        return compiled[filename, source]

    jinja2.Environment.compile = compile_once


def warm_up():
    for module in pkgutil.walk_packages(adas.__path__, "adas."):
        if not module.name.endswith("__main__") and ".suite." not in module.name:
            with suppress(ImportError):  # an extra that is not installed
                importlib.import_module(module.name)
    records = [Record]
    for record in records:
        records += record.__subclasses__()
        record.model_rebuild()
    for name in IMPORTED_LATE:
        importlib.import_module(name)
    compile_templates_once()
    Report(Run(Path("unsaved.json")), None, Path("unsaved.html"))
    gc.freeze()


def become(job):
    os.chdir(job["folder"])
    os.environ.clear()
    os.environ.update(job["env"])
    for number, path in enumerate(job["streams"]):
        os.dup2(os.open(path, os.O_WRONLY if number else os.O_RDONLY), number)
    main(job["words"])


if __name__ == "__main__":
    warm_up()
    for line in sys.stdin:
        if not (child := os.fork()):
            become(json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
