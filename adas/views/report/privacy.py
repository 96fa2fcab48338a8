"""A report gets shared, so it names no folder or server of the machine that made it."""

import re
import sys
from collections.abc import Callable
from pathlib import Path

from adas.settings.models import FLAGS
from adas.store.run import Run

USUAL_ROOTS = ("home", "Users", "root", "usr", "opt", "tmp", "var", "private", "mnt")


def scrubber(run: Run) -> Callable[[str], str]:
    """For text that the machine wrote: tracebacks, test output and the names of models."""
    settings = run.settings
    specs = [spec for role in FLAGS if settings for spec in settings.models_of(role).values()]
    models = [spec.name for spec in specs]
    servers = [spec.base_url for spec in specs]
    servers += [settings.searxng_url, settings.cluster] if settings else []
    places = [Path(sys.prefix), Path(__file__), run.path.resolve()]
    places += [Path(model.removeprefix("local:")) for model in models]
    roots = {*USUAL_ROOTS, *(p.parts[1] for p in places if p.is_absolute() and p.parts[1:])}
    start = rf"(?<![\w./<])(?:/(?:{'|'.join(map(re.escape, roots))})/|[A-Z]:\\)"
    folders = rf"{start}(?:[\w.@+-]+(?: [\w.@+-]+)?[/\\])*"
    addresses = [re.escape(server.rstrip("/")) for server in servers if ":" in server]
    private = re.compile("|".join([*addresses, folders]))
    return lambda text: private.sub(lambda found: "…/" if found[0][-1] in "/\\" else "…", text)
