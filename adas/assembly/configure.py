"""Settles a run's settings: flags, the config file, the environment, the run's record, defaults."""

from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from adas.assembly.config_file import PLACES, with_config
from adas.assembly.environment import Environment
from adas.assembly.trust import inherited
from adas.errors import InputError
from adas.records.base import Setup
from adas.settings import Settings
from adas.settings.models import DEFAULT_MODEL, FLAGS, OPENAI_KEY, OPENAI_URL, ModelSpec, is_local
from adas.store.files import explain

__all__ = ["Environment", "configure", "is_embedded", "validated", "with_config"]

# Sized so that two generations take minutes on two cores.
LOCAL_DEFAULTS = {"max_tokens": 400, "judge_samples": 1, "parallel": 1, "max_workers": 1}
LOCAL_CODING_DEFAULTS = {"seeds": ["cot", "step_back"], "valid_size": 2, "test_size": 0}
FILES = {"data_filename", "train_file", "valid_file", "test_file"}


def configure(given: dict[str, Any], recorded: Setup | None, environment: Environment) -> Settings:
    """`given` holds only what the user chose."""
    given = {name: value for name, value in with_config(given).items() if name not in PLACES}
    if environment.base_url:
        given.setdefault("base_url", environment.base_url)
    values = inherited(recorded, given, environment) if recorded else {}
    tables = {name: values.get(name, {}) | given.get(name, {}) for name in ("prices", "models")}
    values |= given | tables
    if "answer_schema" in given:
        values.setdefault("metric", "json")
    if given.keys() & {"metric", "answer_schema"}:
        values.setdefault("domain", "qa")
    has_server = environment.key or "base_url" in given
    values.setdefault("model", DEFAULT_MODEL if has_server else "local")
    values["judge_model"] = values.get("judge_model") or values["model"]
    values["agent_model"] = values.get("agent_model") or _usual_agents(values)
    draft = validated(values)
    for role in FLAGS:
        for spec in draft.models_of(role).values():
            _host(spec.base_url)
    values["models"] = {name: _pinned(spec, draft) for name, spec in draft.models.items()}
    return validated(_local_defaults(draft) | values)


def validated(values: dict[str, Any]) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        raise InputError(f"--{explain(error).replace('Value error, ', '')}.") from error


def is_embedded(settings: Settings, role: str) -> bool:
    """Whether the role's first model runs in this process."""
    return is_local(next(iter(settings.models_of(role).values())).name)


def _usual_agents(values: dict[str, Any]) -> str:
    """OpenAI's small model if the meta agent's is OpenAI's too, and else the meta agent's."""
    draft = validated(values)
    (meta,) = draft.models_of("meta").values()
    is_default = (meta.base_url, meta.key_env) == (draft.base_url or OPENAI_URL, OPENAI_KEY)
    on_openai = is_default and f".{_host(meta.base_url)}".endswith(f".{_host(OPENAI_URL)}")
    return DEFAULT_MODEL if on_openai and not is_local(meta.name) else draft.as_typed("model")


def _pinned(spec: ModelSpec, settings: Settings) -> ModelSpec:
    """Tie a model that has its own key or headers to today's address, so they go nowhere else."""
    if spec.base_url or not (spec.key_env or spec.headers):
        return spec
    place = {"base_url": settings.base_url or OPENAI_URL, "key_env": spec.key_env or OPENAI_KEY}
    return spec.model_copy(update=place)


def _local_defaults(settings: Settings) -> dict[str, Any]:
    meta, agents = is_embedded(settings, "meta"), is_embedded(settings, "agent")
    built_in = settings.domain == "coding" and not any(settings.model_dump(include=FILES).values())
    return {
        **({"blueprint": True} if meta else {}),
        **(LOCAL_DEFAULTS if meta and agents else {}),
        **(LOCAL_CODING_DEFAULTS if agents and built_in else {}),
    }


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise InputError(f"{url!r} is not a server's address. Write it like http://localhost:8080/v1.")
