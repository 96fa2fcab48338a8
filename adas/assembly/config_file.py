"""Reads --config: settings by their flags' names, and named models."""

import difflib
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from adas.errors import InputError
from adas.settings import Settings
from adas.settings.models import FLAGS
from adas.store.files import explain, read_text

ALIASES = {"with": "packages", "n_repreat": "n_repeat"}
PLACES = ("archive", "save_dir", "expr_name")  # flags of `adas search` that are not settings
NAMES = [*(Settings.model_fields.keys() - {"config", "addresses"}), *PLACES]


def with_config(given: dict[str, Any]) -> dict[str, Any]:
    """What the user gave, laid over their config file if they named one."""
    given = _tidy({name: value for name, value in given.items() if value is not None})
    if not (path := given.pop("config", "")):
        return given
    saved = _read(Path(path))
    tables = saved.keys() & given.keys() & {"prices", "models"}
    return saved | given | {name: saved[name] | given[name] for name in tables}


def _read(path: Path) -> dict[str, Any]:
    try:
        found = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not TOML: {error}.") from error
    values = {}
    for written, value in found.items():
        name = written.replace("-", "_")
        if (name := ALIASES.get(name, name)) not in NAMES:
            close = "".join(f" Try {n}." for n in difflib.get_close_matches(name, NAMES, n=1))
            raise InputError(f"{path}: {written} is not a setting.{close}")
        values[name] = value
    values = _tidy(values)
    try:
        Settings(**{name: value for name, value in values.items() if name not in PLACES})
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error).replace('Value error, ', '')}.") from error
    return values


def _tidy(values: dict[str, Any]) -> dict[str, Any]:
    """Accept a list for a comma-separated flag, and a string for a list setting."""
    tidy = dict(values)
    for name, value in values.items():
        if name in FLAGS.values() and isinstance(value, list | tuple):
            tidy[name] = ",".join(map(str, value))
        elif name == "seeds" and isinstance(value, str):
            tidy[name] = [seed.strip() for seed in value.split(",") if seed.strip()]
        elif name in ("tools", "packages") and isinstance(value, str | list):
            tidy[name] = list(filter(None, [value] if isinstance(value, str) else value))
    return tidy
