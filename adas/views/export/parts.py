"""Chooses what an export carries: its runtime, tools, models and form of answer."""

import ast
import importlib.util
import inspect
import logging
import os
import pprint
import re
import sys
from contextlib import suppress
from importlib.metadata import packages_distributions
from pathlib import Path
from typing import Any

from adas.domains import Domain
from adas.evaluation.harness import Harness
from adas.evaluation.jobs import uses_workspace
from adas.settings import Settings
from adas.settings.models import OPENAI_KEY
from adas.settings.secrets import HIDDEN, VARIABLE
from adas.tools import running
from adas.tools.tool import Tool
from adas.tools.training import Training
from adas.views.export.bundle import Definition, bound_by
from adas.views.export.carried import answers
from adas.views.export.placing import identifiers, parse
from adas.views.terminal import safe

log = logging.getLogger("adas")
CARRIED = "adas.views.export.carried"
NEEDS_FULL_RUNTIME = {"tools", "max_steps", "workspace", "calls_left"}
# Which variable holds a secret that was in a server's address.
ADDRESS_SECRET = "ADAS_{}_SECRET"


class Parts:
    """What an export is assembled from. `arguments` is code that uses the other two lists."""

    def __init__(self, code: str, harness: Harness, folder: Path, has_data: bool):
        self._folder, self._settings = folder, harness.domain.settings
        self.definitions: list[Definition] = []
        self.constants: dict[str, str] = {}
        self.packages = {"openai"} | ({"numpy"} if re.search(r"numpy|\bnp\.", code) else set())
        job = harness.job(code, "")
        words = identifiers(parse(code)) | identifiers(ast.parse(job.helpers))
        takes_any = bool(re.search(r"self\.tools\b|attr\(\s*self", code))
        self.tools = {
            name: tool
            for name, tool in (harness.tools | harness.unlisted).items()
            if name in words or (takes_any and name in harness.tools)
        }
        self.is_full = bool(job.helpers or takes_any or words & NEEDS_FULL_RUNTIME)
        # These tools read projects, so with them every form of answer is read at no cost in lines.
        runs_programs = any(t.function.__module__ == running.__name__ for t in self.tools.values())
        form = answer_form(code, harness.domain, any_form=runs_programs)
        self.checks_answer = job.checks_answer and type(form) is not answers.AnyAnswer
        self.need(answers.__name__, type(form).__name__)
        self.arguments = [repr(form), self._session(runs_programs, uses_workspace(code))]
        if self.is_full or _has_typed_fields(code, harness.domain):
            self.arguments.append(self.need("adas.models.schemas", "strict_schema"))
        if has_data or self._settings.input_column:
            reader = self.need(f"{CARRIED}.records", "record_text")
            self.arguments.append(f"as_task=partial({reader}, {self._settings.input_columns!r})")

    def _session(self, runs_programs: bool, has_workspace: bool) -> str:
        basic = "CheckingSession" if self.checks_answer else "BasicSession"
        module, name = ("full", "FullSession") if self.is_full else ("basic", basic)
        words = [self.need(f"{CARRIED}.{module}", name)]
        if self.tools or self.is_full:
            made = "".join(f"\n    {self._recipe(tool)}," for tool in self.tools.values())
            run = f", {self.need(f'{CARRIED}.programs', 'execute')}" if runs_programs else ""
            words.append(f"tools={self.need(f'{CARRIED}.tools', 'Tools')}(lambda: [{made}]{run})")
        if has_workspace:
            words.append(f"folder={self.need(f'{CARRIED}.folder', 'LocalFolder')}")
        if runs_programs or has_workspace:
            self.packages |= {*self._settings.packages}
        if has_workspace or "run_tests" in self.tools:
            self.packages.add("pytest")
        return f"partial({', '.join(words)})" if words[1:] else name

    def need(self, module: str, name: str) -> str:
        self.definitions.append((module, name))
        return name

    def _recipe(self, tool: Tool) -> str:
        function = tool.function
        if hasattr(function, "__wrapped__"):
            custom = self.need("adas.tools.custom", "CustomTools")
            self.constants["CUSTOM_TOOLS"] = f"{custom}({self._settings.tool_timeout})"
            return f"CUSTOM_TOOLS.tool({self._users_function(function)}, {tool.name!r})"
        if not inspect.ismethod(function):
            made = self.need(function.__module__, tool.name)
        elif isinstance(owner := function.__self__, Training):
            rows = "".join(f"\n    {example!r}," for example in owner.examples)
            self.constants["EXAMPLES"] = f"[{rows}\n]"
            made = f"{self.need(function.__module__, 'Training')}(EXAMPLES).{tool.name}"
        else:
            self.need(function.__module__, type(owner).__name__)
            made = f"{owner!r}.{tool.name}"
        return f"{self.need(Tool.__module__, 'Tool')}({made})"

    def _users_function(self, function: Any) -> str:
        """Its whole file goes along, as text, so that importing the export doesn't run it."""
        path = Path(function.tools_file)
        source = importlib.util.decode_source(path.read_bytes())
        text = literal(source)
        constant = next((name for name, value in self.constants.items() if value == text), "")
        if not constant:
            constant = f"TOOLS_FILE_{1 + sum('TOOLS_FILE' in name for name in self.constants)}"
            self.constants[constant] = text
            self._note_imports(source, path)
        place = os.path.relpath(path, self._folder.resolve())
        module = self.need(f"{CARRIED}.tools", "users_module")
        beside = ", True" * any(_is_beside(path, name) for name in imported_by(source))
        return f"{module}({constant}, {place!r}{beside}).{function.__name__}"

    def _note_imports(self, source: str, path: Path) -> None:
        if not (modules := imported_by(source)):
            return
        installed = packages_distributions()
        for module in sorted(modules):
            if module in installed and not _is_beside(path, module):
                self.packages.add(installed[module][0])
            else:
                log.warning("%s imports %s, which is not exported. Ship it too.", path.name, module)


def _is_beside(path: Path, module: str) -> bool:
    return path.with_name(f"{module}.py").exists() or any(path.with_name(module).glob("*.py"))


def imported_by(source: str) -> set[str]:
    """The packages that it imports, but for the standard library and what openai brings."""
    nodes = (n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Import | ast.ImportFrom))
    lines = (line for node in nodes for line in bound_by(node).values())
    names = {line.split()[1].partition(".")[0] for line in lines}
    return names - sys.stdlib_module_names - {"pydantic", "pydantic_core", "typing_extensions"}


def answer_form(code: str, domain: Domain, any_form: bool = True) -> answers.AnyAnswer:
    """`any_form` reads files as the search does, which takes some hundreds of lines."""
    schema, settings = domain.fields.get("answer", {}), domain.settings
    metric = settings.metric if settings.domain == "qa" else ""
    if metric == "label" and "enum" in schema:
        return answers.LabelAnswer(schema["enum"])
    if metric == "json":
        return answers.ObjectAnswer(list(schema.get("properties", [])))
    if uses_workspace(code):
        return answers.WorkspaceAnswer(domain.builds_projects)
    if not domain.builds_projects:
        return answers.AnyAnswer()
    return answers.ProjectAnswer() if any_form else answers.MappingAnswer()


def _has_typed_fields(code: str, domain: Domain) -> bool:
    """Unless every agent is plainly given a list of names, to which the domain adds no type."""
    nodes = list(ast.walk(ast.parse(code)))
    listed = [
        n.func
        for n in nodes
        if isinstance(n, ast.Call) and n.args and isinstance(n.args[0], ast.List)
    ]
    agents = (n for n in nodes if isinstance(n, ast.Name) and n.id == "LLMAgentBase")
    is_typed = any(schema.keys() - {"description"} for schema in domain.fields.values())
    return is_typed or "output_fields" in code or any(each not in listed for each in agents)


def models_of(settings: Settings) -> dict[str, dict[str, Any]]:
    """With the names of variables in place of secrets. An address and a header are templates."""
    models = {}
    for name, spec in settings.models_of("agent").items():
        stored = spec.model_dump(mode="json")
        secret = "${" + re.sub(r"\W", "_", ADDRESS_SECRET.format(name)).upper() + "}"
        has_own_address = name in settings.models and settings.models[name].base_url
        is_usual = spec.key_env == OPENAI_KEY and not has_own_address
        url = stored["base_url"].removesuffix("/").replace("/chat/completions", "")
        models[name] = {
            "name": spec.name,
            "base_url": url.replace("$", "$$").replace(HIDDEN, secret),
            "url_env": ["OPENAI_BASE_URL", "OPENAI_API_BASE"] if is_usual else [],
            "key_env": spec.key_env,
            "headers": {k: _as_template(text) for k, text in stored["headers"].items()},
            **{key: stored[key] for key in ("extra", "max_tokens", "max_workers")},
            "timeout": settings.call_timeout,
        }
    return models


def _as_template(header: str) -> str:
    return re.sub(rf"(?!{VARIABLE.pattern})\$", "$$", header)


def literal(code: str) -> str:
    """As it was written, where some quotes can hold it."""
    for quotes in ("'''", '"""'):
        if quotes not in code and safe(code) == code:
            with suppress(SyntaxError):
                if ast.literal_eval(text := f"r{quotes}{code}{quotes}") == code:
                    return text
    return pprint.pformat(code, width=100)
