"""Decides which recorded settings a command may take over without the user naming them again.

Some settings send keys or files somewhere, or choose code to load. A run records a signature of
each, made with a secret that never leaves this account and with the keys in use. A journal that
came from elsewhere, or was edited, can't have the right ones.
"""

import hmac
import json
import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from platformdirs import user_state_path

from adas.assembly.environment import Environment
from adas.errors import InputError
from adas.records.base import Setup
from adas.settings import Settings
from adas.settings.models import FLAGS, ModelSpec, split_models
from adas.settings.secrets import VARIABLE, without_secrets

RELEASED = ("base_url", "documents", "searxng_url", "cluster", "domain")
GUARDED = (*RELEASED, "python", "packages", *FLAGS.values())


def signature(settings: Settings, environment: Environment) -> str:
    """For `Setup.owner`."""
    signer = _Signer(environment)
    values = _as_given(settings)
    marks = [m for name in GUARDED for m in signer.of_setting(name, values.get(name))]
    marks += [m for name, spec in settings.models.items() for m in signer.of_model(name, spec)]
    return " ".join(marks)


def inherited(recorded: Setup, given: dict[str, Any], environment: Environment) -> dict[str, Any]:
    """The recorded settings. Raises InputError if a guarded one lacks this user's signature."""
    signer, marks = _Signer(environment), set(recorded.owner.split())
    values = _as_given(recorded.settings)
    values.pop("sandbox", None)  # running unconfined is a choice to make each time
    if (tools := values.pop("tools", None)) and "tools" not in given:
        raise InputError(
            f"This run used --tools {', '.join(tools)}. A record never loads code: "
            "pass --tools (tools= in Python) again, or --tools '' for none."
        )
    for model, url in _addresses(given):  # an address given for one role applies to all
        stored = f"{model}@{without_secrets(url)}"
        marks.update(signer.of_setting("model", stored))
        for flag in values.keys() & FLAGS.values():
            parts = values[flag].split(",")
            values[flag] = ",".join(f"{model}@{url}" if part == stored else part for part in parts)
    # With no key set, the first release's digest can be guessed, so it must not vouch for models
    # that have keys of their own.
    is_released = recorded.owner == environment.owner and (environment.key or "models" not in given)
    for name in GUARDED:
        if name in given or (name in RELEASED and is_released):
            continue
        if not marks.issuperset(signer.of_setting(name, value := values.get(name))):
            flag = "--with" if name == "packages" else f"--{name}"
            shown = " ".join(value) if isinstance(value, list) else value
            raise _from_elsewhere(f"{flag} {shown}", flag)
    typed = {flag: (values | given).get(flag) or "" for flag in FLAGS.values()}
    used = {name.strip(): flag for flag, names in typed.items() for name in str(names).split(",")}
    values["models"] = {}
    for name, spec in recorded.settings.models.items():
        if marks.issuperset(signer.of_model(name, spec)):
            values["models"][name] = spec
        elif name in used and name not in given.get("models", {}):
            place = f" at {spec.base_url}" * bool(spec.base_url)
            key = f" with the key in {spec.key_env}" * bool(spec.key_env)
            raise _from_elsewhere(f"a model {name!r}{place}{key}", f"--config or --{used[name]}")
    return values


def _addresses(given: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for flag in given.keys() & FLAGS.values():
        with suppress(ValueError):  # reported later, with any other mistake in a flag
            yield from (pair for pair in split_models(str(given[flag]), flag).items() if pair[1])


def _from_elsewhere(what: str, flag: str) -> InputError:
    return InputError(
        f"This run was recorded with another key or machine, and with {what}. "
        f"Pass {flag} to confirm or change that."
    )


def _as_given(settings: Settings) -> dict[str, Any]:
    values = settings.model_dump(exclude={"config", "addresses", "models"}, exclude_unset=True)
    return values | {flag: settings.as_typed(flag) for flag in FLAGS.values() if flag in values}


class _Signer:
    def __init__(self, environment: Environment):
        self._environment, self._secret = environment, _account_secret()

    def of_setting(self, name: str, value: Any) -> Iterator[str]:
        """The signatures that a setting needs; none if its value is harmless."""
        if value and name in FLAGS.values():
            value = {model: url for model, url in split_models(value, name).items() if url}
            for model, url in value.items():  # whichever role it has
                yield from self._marks([model, without_secrets(url)], [])
        elif value and name == "base_url":
            yield from self._marks([name, without_secrets(value)], [])
        elif value and (name != "domain" or ":" in value):
            yield from self._marks([name, value], [])

    def of_model(self, name: str, spec: ModelSpec) -> Iterator[str]:
        stored = spec.model_dump(mode="json", include={"base_url", "key_env", "headers", "extra"})
        if any(stored.values()):
            variables = [spec.key_env, *VARIABLE.findall(" ".join(spec.headers.values()))]
            keys = [*map(self._environment.get, variables), *spec.secret_headers.values()]
            yield from self._marks([name, stored], keys)

    def _marks(self, setting: object, keys: list[str]) -> Iterator[str]:
        """A signature for each key that is set, so a command can omit keys that it won't use."""
        for key in ["", *filter(None, [self._environment.key, *keys])]:
            text = json.dumps([setting, key], sort_keys=True)
            yield hmac.new(self._secret, text.encode(), "sha256").hexdigest()[:16]


def _account_secret() -> bytes:
    path = user_state_path("adas") / "secret"
    with suppress(OSError):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=path.parent) as draft:  # only its owner can read it
                draft.write(secrets.token_bytes(32))
                draft.flush()
                path.hardlink_to(Path(draft.name))  # atomic, and fails if the file exists
    try:
        return path.read_bytes()
    except OSError:  # with nowhere to keep one, no record is trusted
        return secrets.token_bytes(32)
