"""Kinds of task: what they are, where they come from and how an answer is scored."""

import pkgutil
import sys
from pathlib import Path

from adas.domains.base import Domain, Services
from adas.domains.from_python import FromPython
from adas.errors import InputError

__all__ = ["Domain", "Services", "open_domain"]

BUILT_IN = {
    "coding": "adas.domains.coding.domain:Coding",
    "scbench": "adas.domains.coding.scbench:ScBench",
    "humaneval": "adas.domains.humaneval:HumanEval",
    "mgsm": "adas.domains.mgsm:Mgsm",
    "drop": "adas.domains.drop:Drop",
    "gpqa": "adas.domains.choice:Gpqa",
    "mmlu": "adas.domains.choice:Mmlu",
    "arc": "adas.domains.arc:Arc",
    "qa": "adas.domains.qa:Qa",
}


def open_domain(name: str) -> type[Domain]:
    """A built-in domain, or the user's `module:object`, which may be in the working folder."""
    if name not in BUILT_IN:
        if name == FromPython.name:
            return FromPython
        if ":" not in name:
            raise InputError(
                f"Unknown domain {name!r}. Use {', '.join(BUILT_IN)} or module:object."
            )
        sys.path.append(str(Path.cwd()))
    try:
        domain = pkgutil.resolve_name(BUILT_IN.get(name, name))
    except Exception as error:
        raise InputError(f"Can't load the domain {name}: {error!r}.") from error
    if not (isinstance(domain, type) and issubclass(domain, Domain)):
        raise InputError(f"{name} is not a subclass of adas.Domain.")
    return domain
