"""Builds the models of a run, and the client that calls them."""

import logging
from collections.abc import Sequence

from adas.assembly.environment import Environment
from adas.errors import InputError
from adas.models.client import Client
from adas.models.model import Model, Price
from adas.models.prices import list_price
from adas.records.calls import Role
from adas.settings import Settings
from adas.settings.models import OPENAI_KEY, OPENAI_URL, ModelSpec, is_local
from adas.settings.secrets import HIDDEN, VARIABLE, secrets_in, without_secrets
from adas.store.journal import Journal

log = logging.getLogger("adas")
OPENAI_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
# Open files: a worker's connections and its write to the journal; a trial's pipes; all the rest.
FILES_PER_WORKER, FILES_PER_TRIAL, OTHER_FILES = 3, 6, 64
MOST_TRIALS = 64


def open_client(
    settings: Settings, journal: Journal, environment: Environment, roles: Sequence[Role]
) -> Client:
    built: list[tuple[str, ModelSpec, Model]] = []

    def model(name: str, spec: ModelSpec) -> Model:
        """Roles that name the same model share its limits, and what is learned about it."""
        for known in built:
            if known[:2] == (name, spec):
                return known[2]
        built.append((name, spec, _build(name, spec, settings, environment)))
        return built[-1][2]

    models = {role: [model(*named) for named in settings.models_of(role).items()] for role in roles}
    return Client(journal, models, settings.budget_usd, settings.max_workers, settings.patience)


def within_file_limit(settings: Settings) -> Settings:
    """Fewer workers if `ulimit -n` is low, as a reply that can't be written down is lost."""
    import resource

    def files(workers: int) -> int:
        trials = min(workers, MOST_TRIALS)
        return FILES_PER_WORKER * workers + FILES_PER_TRIAL * trials + OTHER_FILES

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = files(settings.max_workers)
    if soft == resource.RLIM_INFINITY or needed <= soft:
        return settings
    allowed = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    workers = next((n for n in range(settings.max_workers, 0, -1) if files(n) <= allowed), 1)
    if workers < settings.max_workers:
        log.warning(
            "Using %d workers, not %d, as only %d files may be open. `ulimit -n %d` allows all.",
            *(workers, settings.max_workers, allowed, needed),
        )
    return settings.model_copy(update={"max_workers": workers})


def price_of(spec: ModelSpec) -> Price | None:
    if spec.prices:
        return Price(*spec.prices, spec.prices[0])
    return Price(0, 0, 0) if is_local(spec.name) else list_price(spec.name, spec.base_url)


def _build(name: str, spec: ModelSpec, settings: Settings, environment: Environment) -> Model:
    max_tokens = spec.max_tokens or settings.max_tokens
    if is_local(spec.name):
        from adas.models.local import shared_model

        return Model(
            name,
            shared_model(spec.name).complete,
            price_of(spec),
            served_as=spec.name,
            max_tokens=max_tokens,
            max_workers=1,
            native_tools=False,
            is_small=True,
        )
    from adas.models.http import Server

    if HIDDEN in spec.base_url:
        raise InputError(
            f"{name}'s address holds a secret, which is never stored: {spec.base_url}. "
            "Give the address again."
        )
    key = environment.secret(spec.key_env)
    if spec.key_env == OPENAI_KEY and not key and spec.base_url == OPENAI_URL:
        raise InputError(
            f"{name} needs a key. Set {OPENAI_KEY} here or in .env, give a server with "
            "--base_url or NAME@URL, or use --model local."
        )
    if spec.key_env not in ("", OPENAI_KEY) and not key:
        raise InputError(f"{name} needs a key, but the variable that its key_env names is not set.")
    headers, secrets = _headers(name, spec, key, environment)
    advice = f"Check {spec.key_env}."
    if not spec.key_env:
        advice = "No key is sent to a model's own address, but for its key_env in a --config file."
    return Model(
        name,
        Server(spec.base_url, headers, secrets + secrets_in(spec.base_url), advice).post,
        price_of(spec),
        served_as=spec.name,
        address=without_secrets(spec.base_url),
        extra=spec.extra,
        max_tokens=max_tokens,
        max_workers=min(spec.max_workers or settings.max_workers, settings.max_workers),
        timeout=settings.call_timeout,
    )


def _headers(
    name: str, spec: ModelSpec, key: str, environment: Environment
) -> tuple[dict[str, str], list[str]]:
    """The headers to send, and the secrets in them that no message may show."""
    headers = {"authorization": f"Bearer {key or 'none'}"}  # local servers need some key, any key
    secrets = [key, *(value.rpartition(" ")[2] for value in spec.secret_headers.values())]
    if spec.key_env == OPENAI_KEY:
        found = {header: environment.secret(name) for header, name in OPENAI_HEADERS.items()}
        headers |= {header.lower(): value for header, value in found.items() if value}
    for header, template in spec.headers.items():
        for variable in VARIABLE.findall(template):
            if not (secret := environment.get(variable)):
                raise InputError(
                    f"{name} needs its {header} header, which is never stored. "
                    f"Pass the --config file that has it, or set {variable}."
                )
            secrets.append(secret)
        value = VARIABLE.sub(lambda found: environment.get(found[1]), template).strip()
        if not (header + value).isascii() or not (header + value).isprintable() or " " in header:
            raise InputError(f"The header {header!r} of {name} holds a stray character.")
        headers[header.lower()] = value
    return headers, secrets
