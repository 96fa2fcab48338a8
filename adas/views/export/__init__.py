"""A design as one script. It carries the very runtime that scored the design, so it acts alike."""

import ast
import inspect
import pprint
import re
import textwrap
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from adas.evaluation import phrases
from adas.evaluation.harness import Harness
from adas.evaluation.trials import SINGLE_TASK, seed_for
from adas.records.designs import Design
from adas.settings.models import OPENAI_URL
from adas.views.export.bundle import bundle
from adas.views.terminal import safe

PACKAGES = {"bm25s": "bm25s", "markdown_it": "markdown-it-py", "simpleeval": "simpleeval"}
SCRIPT = """\
# /// script
# requires-python = ">=3.11"
# dependencies = {dependencies}
# ///
# This script runs WITHOUT A SANDBOX. The design below was written by a model: read it first.
# It, and any program that it runs, can reach your files and your network.
#
# Usage: python SCRIPT.py "the task", with OPENAI_API_KEY and perhaps OPENAI_BASE_URL set.
#
{about}

{imports}

DESIGN = {design}

OPTIONS = {options}

JOB = {job}


{runtime}


if __name__ == "__main__":
    main(JOB | {{"code": DESIGN}}, OPTIONS, [{tools}])
"""


def export(design: Design, harness: Harness) -> str:
    settings = harness.settings
    job = asdict(harness.job(design.code, "", seed_for(settings, SINGLE_TASK, 0)))
    job["helpers"] = re.sub(r"(?m)^from adas\..*\n", "", job["helpers"])
    code = job.pop("code") + job["helpers"]
    uses_any = re.search(r"self\.tools\b|attr\(self", code)
    tools = {name: tool for name, tool in harness.tools.items() if uses_any or name in code}
    job["tools"] = {name: job["tools"][name] for name in tools}

    owners = {
        "Running": "Running(lambda program: execute(program, program_environment()))",
        "Documents": f"Documents({str(Path(settings.documents).resolve())!r})",
        "Web": f"Web({settings.searxng_url!r})",
    }
    expressions = [
        f"{owners[type(tool.__self__).__name__]}.{name}" if inspect.ismethod(tool) else name
        for name, tool in tools.items()
    ]
    imports, runtime = bundle(*(t.__module__ for t in tools.values()), f"{__name__}.standalone")
    needs = {"openai"}  # which brings pydantic
    needs |= {name for module, name in PACKAGES.items() if module in f"{imports}{runtime}"}
    needs |= {"numpy"} if re.search(r"numpy|\bnp\.", code) else set()
    needs |= {"pytest"} if "run_tests" in tools else set()
    options = settings.model_dump(include={"max_tokens", "max_workers"})
    options |= {"model": settings.agent_model, "base_url": settings.base_url or OPENAI_URL}
    about = [f"From ADAS, {phrases.title(design)}: {phrases.standing(design)}.", design.thought]
    return SCRIPT.format(
        dependencies=str(sorted(needs)).replace("'", '"'),
        about="\n".join(f"# {line}" for part in about for line in textwrap.wrap(safe(part), 96)),
        imports="\n".join(imports),
        design=_literal(design.code),
        options=pprint.pformat(options, width=100),
        job=pprint.pformat(job, width=100, sort_dicts=False),
        runtime=runtime,
        tools=", ".join(expressions),
    )


def _literal(code: str) -> str:
    """As it was written, where some quotes can hold it."""
    for quotes in ("'''", '"""'):
        if quotes not in code and safe(code) == code:
            with suppress(SyntaxError):
                if ast.literal_eval(literal := f"r{quotes}{code}{quotes}") == code:
                    return literal
    return pprint.pformat(code, width=100)
