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

import adas
from adas.cli import main
from adas.records.base import Record


def warm_up():
    for module in pkgutil.walk_packages(adas.__path__, "adas."):
        if not module.name.endswith("__main__") and ".suite." not in module.name:
            with suppress(ImportError):  # an extra that is not installed
                importlib.import_module(module.name)
    records = [Record]
    for record in records:
        records += record.__subclasses__()
        record.model_rebuild()
    importlib.import_module("genai_prices.data")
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
