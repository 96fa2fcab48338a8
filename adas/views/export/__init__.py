"""A design as one Python file: a module, and a script. It sends the prompts that the search did."""

import json
import re
import sys
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Any

from adas.evaluation import phrases
from adas.evaluation.harness import Harness
from adas.evaluation.trials import SINGLE_TASK, seed_for
from adas.records.designs import Design
from adas.views.export.bundle import bundle, import_lines
from adas.views.export.parts import CARRIED, Parts, imported_by, models_of
from adas.views.export.placing import place
from adas.views.terminal import safe

OWN_NAMES = ("run", "arun", "JOB", "MODELS", "ANSWER", "EXPORTED")
BASIC_JOB = ("system", "fields", "correction", "conditions", "max_calls", "seed")
FILE = '''\
# /// script
# requires-python = ">={python}"
# dependencies = {dependencies}
# ///
# This file runs WITHOUT A SANDBOX. The design below was written by a model: read it first.
# It, and any program that it runs, can reach your files and your network.
#
# Import it and call run("the task"), or use it as a script: python FILE.py "the task"
#
{about}

{design}


def run(task, client=None):
    """The answer to a task, which is text or a dict. Safe to call from many threads.

    `client` is an OpenAI-style client, sync or async, or a dict of them by name in MODELS.
    """
    return EXPORTED.run(task, client)


async def arun(task, client=None):
    """The same, without blocking the event loop."""
    return await EXPORTED.arun(task, client)


{settings}


# The parts of ADAS that this design uses, generated from its source without the comments.
# fmt: off
{imports}

{runtime}

{assembly}

if __name__ == "__main__":
    EXPORTED.main()
'''


def export(design: Design, harness: Harness, folder: Path, has_data: bool) -> str:
    """`folder` is where the file will stand. `has_data` if it is for tasks of the user's own."""
    parts = Parts(design.code, harness, folder, has_data)
    wanted = [(f"{CARRIED}.entry", "Exported"), ("adas.runtime.flow", "Info"), *parts.definitions]
    arguments = ", ".join(["JOB", "MODELS", *parts.arguments])
    runtime = bundle(wanted, f"{design.code}\nExported({arguments}).run.arun.main")
    imports = runtime.imports | {"partial": "from functools import partial"}
    placed = place(design.code, {*runtime.names, *parts.constants, *OWN_NAMES}, imports)

    lines, models = import_lines(imports.values()), models_of(harness.domain.settings)
    assembly = parts.constants | {"EXPORTED": f"Exported({placed.names}, {arguments})"}
    about = [f"From ADAS, {phrases.title(design)}: {phrases.standing(design)}."]
    about += [design.thought] if design.thought not in design.code else []
    return FILE.format(
        python="{}.{}".format(*sys.version_info),  # whose syntax `ast` writes
        dependencies=json.dumps(sorted(parts.packages | imported_by(f"{lines}\n{runtime.code}"))),
        about="\n".join(f"# {line}" for part in about for line in textwrap.wrap(safe(part), 96)),
        design=placed.code,
        settings=f"{_assignment('MODELS', models)}\n{_job(design, harness, parts)}",
        imports=lines,
        runtime=runtime.code,
        assembly="\n".join(f"{name} = {value}" for name, value in assembly.items()),
    )


def _job(design: Design, harness: Harness, parts: Parts) -> str:
    """What agents are told, and the design's limits."""
    settings = harness.domain.settings
    seed = seed_for(settings.shuffle_seed, SINGLE_TASK, 0)
    job = asdict(harness.job(design.code, "", seed, harness.installed(design.code)))
    if parts.is_full:
        job = {name: job[name] for name in job if name not in ("code", "task", "timeout", "watch")}
        job["helpers"] = re.sub(r"(?m)^from adas\..*\n", "", job["helpers"])
        job["tools"] = {name: text for name, text in job["tools"].items() if name in parts.tools}
        job["checks_answer"] = parts.checks_answer
    else:
        told = {"unreadable": job["wording"]["unreadable"]} if parts.checks_answer else {}
        job = {name: job[name] for name in BASIC_JOB} | told
    if not (answer := job["fields"].get("answer")):
        return _assignment("JOB", job)
    # Several fields share one schema, which may list many labels.
    job["fields"] = {k: _Code("ANSWER") if v == answer else v for k, v in job["fields"].items()}
    return f"{_assignment('ANSWER', answer)}\n{_assignment('JOB', job)}"


class _Code(str):
    def __repr__(self) -> str:
        return str(self)


def _assignment(name: str, entries: dict[str, Any]) -> str:
    lines = "".join(f"    {key!r}: {value!r},\n" for key, value in entries.items())
    return f"{name} = {{\n{lines}}}" if entries else f"{name} = {{}}"
