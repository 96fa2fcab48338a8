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
from adas.evaluation.jobs import uses_workspace
from adas.evaluation.trials import SINGLE_TASK, seed_for
from adas.records.designs import Design
from adas.tools.tool import Tool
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
    main(JOB | {{"code": DESIGN}}, OPTIONS, {parts})
"""


def export(design: Design, harness: Harness) -> str:
    settings = harness.domain.settings
    works_in_folder, has_loop = uses_workspace(design.code), "tools" in design.code
    seed = seed_for(settings.shuffle_seed, SINGLE_TASK, 0)
    job = asdict(harness.job(design.code, "", seed, harness.installed(design.code)))
    job["helpers"] = re.sub(r"(?m)^from adas\..*\n", "", job["helpers"])
    job["checks_answer"] = False  # the domain is not exported
    code = job.pop("code") + job["helpers"]
    uses_any = re.search(r"self\.tools\b|attr\(self", code)
    tools = {name: tool for name, tool in harness.tools.items() if uses_any or name in code}
    job["tools"] = {name: job["tools"][name] for name in tools}
    tools |= {name: tool for name, tool in harness.unlisted.items() if name in code}

    recipes = [_recipe(tool, settings.tool_timeout) for tool in tools.values()]
    modules = [module for module, _ in recipes]
    parts = [f"tools=[{', '.join(expression for _, expression in recipes)}]"]
    if has_loop:
        modules.append("adas.runtime.loop")
        parts.append("loop=ToolLoop")
    if works_in_folder:
        modules.append(f"{__name__}.folder")
        parts.append("folder=LocalFolder")
    imports, runtime = bundle(*modules, f"{__name__}.standalone")
    needs = {"openai"}  # which brings pydantic
    needs |= {name for module, name in PACKAGES.items() if module in f"{imports}{runtime}"}
    needs |= {"numpy"} if re.search(r"numpy|\bnp\.", code) else set()
    needs |= {"pytest"} if "run_tests" in tools or works_in_folder else set()
    options = {name: spec.model_dump() for name, spec in settings.models_of("agent").items()}
    about = [f"From ADAS, {phrases.title(design)}: {phrases.standing(design)}.", design.thought]
    return SCRIPT.format(
        dependencies=str(sorted(needs)).replace("'", '"'),
        about="\n".join(f"# {line}" for part in about for line in textwrap.wrap(safe(part), 96)),
        imports="\n".join(imports),
        design=_literal(design.code),
        options=pprint.pformat(options, width=100),
        job=pprint.pformat(job, width=100, sort_dicts=False),
        runtime=runtime,
        parts=", ".join(parts),
    )


def _recipe(tool: Tool, seconds: float) -> tuple[str, str]:
    """The module to inline for a tool, and the expression that makes the tool."""
    function = tool.function
    if hasattr(function, "__wrapped__"):  # the user's own, whose whole file goes along
        source = Path(inspect.getfile(inspect.unwrap(function))).read_text(encoding="utf-8-sig")
        made = f"function_from({_literal(source)}, {tool.name!r})"
        return "adas.tools.custom", f"CustomTools({seconds}).tool({made})"
    owner = f"{function.__self__!r}." if inspect.ismethod(function) else ""
    return function.__module__, f"Tool({owner}{tool.name})"


def _literal(code: str) -> str:
    """As it was written, where some quotes can hold it."""
    for quotes in ("'''", '"""'):
        if quotes not in code and safe(code) == code:
            with suppress(SyntaxError):
                if ast.literal_eval(literal := f"r{quotes}{code}{quotes}") == code:
                    return literal
    return pprint.pformat(code, width=100)
