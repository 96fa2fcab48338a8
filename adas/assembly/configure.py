"""Settles a run's settings: what is given, then the environment, the run's record and defaults."""

import io
import os
import platform
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from dotenv import dotenv_values
from pydantic import ValidationError

from adas.errors import InputError
from adas.records.base import Setup, digest
from adas.settings import Settings
from adas.settings.models import DEFAULT_MODEL, OPENAI_URL, is_local
from adas.store.files import explain, read_text

# Sized so that two generations take minutes on two cores.
LOCAL_DEFAULTS = {"max_tokens": 400, "judge_samples": 1, "parallel": 1, "max_workers": 1}
LOCAL_CODING_DEFAULTS = {"seeds": ["cot", "step_back"], "valid_size": 2, "test_size": 0}
# Each of these sends the user's key or files somewhere, so a stranger's journal can't set them.
GUARDED = ("base_url", "documents", "searxng_url", "cluster")


@dataclass(frozen=True)
class Environment:
    key: str = field(repr=False)
    base_url: str

    @classmethod
    def read(cls) -> Self:
        """The process's variables, or else the working folder's .env."""
        path = Path(".env")
        saved = dotenv_values(stream=io.StringIO(read_text(path))) if path.is_file() else {}
        saved = {name.upper(): value for name, value in saved.items()}
        names = ("OPENAI_API_KEY", "OPENAI_BASE_URL")
        key, base_url = ((os.environ.get(n) or saved.get(n) or "").strip() for n in names)
        if not (key.isascii() and key.isprintable()) or " " in key:
            raise InputError("OPENAI_API_KEY holds a space or a stray character. Copy it again.")
        return cls(key, base_url)

    @property
    def owner(self) -> str:
        return digest(self.key, platform.node())

    @property
    def default_model(self) -> str:
        return DEFAULT_MODEL if self.key or self.base_url else "local"


def configure(given: dict[str, Any], recorded: Setup | None, environment: Environment) -> Settings:
    """`given` holds only what the user chose."""
    given = {"base_url": environment.base_url or None} | given
    given = {name: value for name, value in given.items() if value is not None}
    values = _inherited(recorded, given, environment) if recorded else {}
    prices = values.get("prices", {}) | given.get("prices", {})
    values |= given | {"prices": prices}
    if "base_url" in given and "model" not in values:
        values["model"] = DEFAULT_MODEL
    model = values.setdefault("model", environment.default_model)
    on_openai = _host(values.get("base_url") or OPENAI_URL) == _host(OPENAI_URL)
    values["judge_model"] = values.get("judge_model") or model
    if not values.get("agent_model"):
        values["agent_model"] = DEFAULT_MODEL if on_openai and not is_local(model) else model
    if is_local(model):
        values.setdefault("blueprint", True)
    if is_local(model) and is_local(values["agent_model"]):
        values = LOCAL_DEFAULTS | values
    built_in = values.get("domain", "coding") == "coding" and not values.get("data_filename")
    if is_local(values["agent_model"]) and built_in:
        values = LOCAL_CODING_DEFAULTS | values
    return validated(values)


def validated(values: dict[str, Any]) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        raise InputError(f"--{explain(error)}.") from error


def require_key(settings: Settings, models: set[str], environment: Environment) -> None:
    hosted = sorted(model for model in models if not is_local(model))
    if hosted and not settings.base_url and not environment.key:
        raise InputError(
            f"{hosted[0]} needs a key. Set OPENAI_API_KEY here or in .env, give a server with "
            "--base_url, or use --model local."
        )


def _inherited(recorded: Setup, given: dict[str, Any], environment: Environment) -> dict[str, Any]:
    # Running unconfined is a choice to make each time.
    values = recorded.settings.model_dump(exclude={"sandbox"}, exclude_unset=True)
    for name in GUARDED:
        if values.get(name) and name not in given and recorded.owner != environment.owner:
            raise InputError(
                f"This run was recorded with another key or machine, and with --{name} "
                f"{values[name]}. Pass --{name} to confirm or change that."
            )
    return values


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise InputError(f"{url!r} is not a server's address. Write it like http://localhost:8080/v1.")
