"""What designs can do besides asking a model. Exports inline these modules, but not this one."""

from collections.abc import Callable
from typing import Any

from adas.tools.calculator import calculator
from adas.tools.documents import Documents
from adas.tools.person import Person
from adas.tools.running import read_files, run_project, run_python, run_tests
from adas.tools.web import Web

# Every run has these. A new tool is a typed function with a docstring, listed here.
BUILT_IN: list[Callable[..., Any]] = [
    calculator,
    read_files,
    run_python,
    run_project,
    run_tests,
]
# These need setting up, so only some runs have them. `check` stands in for them in any run.
OPTIONAL: list[Callable[..., Any]] = [Documents.search_documents, Web.search_web, Person.ask_user]
