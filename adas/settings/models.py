"""Which models are called, where, and for how much."""

import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    NonNegativeFloat,
    PlainSerializer,
    field_serializer,
    field_validator,
    model_validator,
)

from adas.settings.secrets import SECRET_FIELD, is_secret_header, without_secrets

DEFAULT_MODEL = "gpt-6-luna"
DEFAULT_BUDGET_USD = 20.0
MAX_TOKENS, LOCAL_MAX_TOKENS = 16384, 400
OPENAI_URL = "https://api.openai.com/v1"
OPENAI_KEY = "OPENAI_API_KEY"
FLAGS = {"meta": "model", "agent": "agent_model", "judge": "judge_model"}  # by role
OUR_FIELDS = {"model", "messages", "max_tokens", "max_completion_tokens", "tools", "n"}
Prices = tuple[NonNegativeFloat, NonNegativeFloat]
Address = Annotated[str, PlainSerializer(without_secrets)]


def is_local(model: str) -> bool:
    return model.partition(":")[0] == "local"


class ModelSpec(BaseModel):
    """A `[models.NAME]` table. A dump of it holds no secret."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    name: str = ""  # as its server knows it
    base_url: Address = ""
    key_env: str = Field("", pattern=r"^([A-Za-z_]\w{0,63})?$")
    headers: dict[str, str] = Field({}, repr=False)  # a value may hold ${VARIABLE}
    extra: dict[str, JsonValue] = {}
    prices: Prices | None = None
    max_tokens: int | None = Field(None, ge=1)
    max_workers: int | None = Field(None, ge=1, le=1024)

    @field_validator("extra")
    @classmethod
    def _only_extra(cls, extra: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if ours := sorted(extra.keys() & OUR_FIELDS):
            raise ValueError(f"ADAS sets {ours[0]} itself")
        if any(map(SECRET_FIELD.search, extra)):
            raise ValueError("extra is stored with the run, so give a key by key_env")
        return extra

    @property
    def secret_headers(self) -> dict[str, str]:
        """Those that are written out, and look like credentials."""
        return {name: text for name, text in self.headers.items() if is_secret_header(name, text)}

    @field_serializer("headers")
    def _without_secrets(self, headers: dict[str, str]) -> dict[str, str]:
        """Replace each secret with a variable that is named after this server and header."""
        host = urlsplit(self.base_url).hostname
        return headers | {
            name: "${" + re.sub(r"\W", "_", f"ADAS_{host}_{name}").upper() + "}"
            for name in self.secret_headers
        }


class ModelSettings(BaseModel):
    model: str = Field(
        DEFAULT_MODEL,
        min_length=1,
        description="the meta agent's model: a name, NAME@URL, local or local:<hub name or folder>",
    )
    agent_model: str = Field(
        "",
        description="the designs' model, or several to choose among, comma-separated "
        f"({DEFAULT_MODEL} on OpenAI, else --model)",
    )
    judge_model: str = Field("", description="the judge's model (--model)")
    base_url: Address = Field("", description="any OpenAI-compatible server (OPENAI_BASE_URL)")
    config: str = Field("", description="a TOML file of settings and named models; flags win")
    max_tokens: int = Field(MAX_TOKENS, ge=1, description="the longest reply, thinking included")
    lang: str = Field("en", description="the language of ideas, prompts and reasons")
    budget_usd: NonNegativeFloat | None = Field(
        None, description=f"cap on total spend ({DEFAULT_BUDGET_USD:g} where prices are known)"
    )
    prices: dict[str, Prices] = Field(
        {}, description="dollars per million input and output tokens; repeatable"
    )
    max_workers: int = Field(48, ge=1, le=1024, description="model calls in flight")
    call_timeout: float = Field(600, gt=0, description="seconds that one reply may take")
    patience: float = Field(180, ge=0, description="seconds to keep retrying a failing service")
    models: dict[str, ModelSpec] = {}
    # The URL of each NAME@URL, by flag and name. The flags keep the names alone, so that no
    # address reaches a file name, a journal key, a prompt or a report.
    addresses: dict[str, dict[str, Address]] = {}

    @model_validator(mode="before")
    @classmethod
    def _set_addresses_apart(cls, values: dict[str, Any]) -> dict[str, Any]:
        for flag in FLAGS.values():
            if (typed := values.get(flag)) and isinstance(typed, str):
                models = split_models(typed, flag)
                values = values | {flag: ",".join(models)}
                if addresses := {name: url for name, url in models.items() if url}:
                    values["addresses"] = values.get("addresses", {}) | {flag: addresses}
        return values

    @property
    def language(self) -> str:
        """As prompts name it; empty for English, which needs no mention."""
        names = {"en": "", "ja": "Japanese"}
        return names.get(self.lang.lower(), f'the language "{self.lang}"')

    def as_typed(self, flag: str) -> str:
        """A model flag with its addresses."""
        urls, names = self.addresses.get(flag, {}), getattr(self, flag).split(",")
        return ",".join(f"{name}@{urls[name]}" if name in urls else name for name in names)

    def models_of(self, role: str) -> dict[str, ModelSpec]:
        """A role's models, by the names that designs use, with every default filled in."""
        flag, specs = FLAGS[role], {}
        for name in (getattr(self, flag) or self.model).split(","):
            url = self.addresses.get(flag, {}).get(name)
            spec = ModelSpec(base_url=url) if url else self.models.get(name, ModelSpec())
            is_too_slow = is_local(spec.name or name) and self.max_tokens == MAX_TOKENS
            usual_cap = LOCAL_MAX_TOKENS if is_too_slow else self.max_tokens
            filled = {
                "name": spec.name or name,
                "base_url": spec.base_url or self.base_url or OPENAI_URL,
                "key_env": spec.key_env or ("" if spec.base_url else OPENAI_KEY),
                "prices": self.prices.get(f"{name}@{url}")
                or self.prices.get(name)
                or self.prices.get(spec.name)
                or spec.prices,
                "max_tokens": spec.max_tokens or usual_cap,
                "max_workers": spec.max_workers or self.max_workers,
            }
            specs[name] = spec.model_copy(update=filled)
        return specs


def split_models(typed: str, flag: str) -> dict[str, str]:
    """Each model's name and its URL, if it has one. Some names hold an @ of their own."""
    parts = typed.split(",")
    if len(parts) > 1 and flag != "agent_model":
        raise ValueError(f"{flag} takes one model; only --agent_model takes several")
    models: dict[str, str] = {}
    for part in map(str.strip, parts):
        found = re.fullmatch(r"(.*?)@(\w+://.*|[\w.-]+(?::\d+(?:/.*)?|/v\d.*)|)", part)
        name, url = found.groups() if found else (part, "")
        if not name or (found and not re.match("https?://", url, re.I)):
            raise ValueError(f"{flag} {part!r} is not like NAME or NAME@http://localhost:8080/v1")
        if models.setdefault(name, url) != url:
            raise ValueError(f"{flag} has two models called {name}; name them in a --config file")
    return models
