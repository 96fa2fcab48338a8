"""Which models are called, where, and for how much."""

from pydantic import BaseModel, Field, NonNegativeFloat

DEFAULT_MODEL = "gpt-6-luna"
DEFAULT_BUDGET_USD = 20.0
OPENAI_URL = "https://api.openai.com/v1"


def is_local(model: str) -> bool:
    return model.partition(":")[0] == "local"


class ModelSettings(BaseModel):
    model: str = Field(
        DEFAULT_MODEL,
        min_length=1,
        description="the meta agent's model: any name, local, or local:<hub name or folder>",
    )
    agent_model: str = Field(
        "", description=f"the designs' model ({DEFAULT_MODEL} on OpenAI, else --model)"
    )
    judge_model: str = Field("", description="the judge's model (--model)")
    base_url: str = Field("", description="any OpenAI-compatible server (OPENAI_BASE_URL)")
    max_tokens: int = Field(16384, ge=1, description="the longest reply, thinking included")
    lang: str = Field("en", description="the language of ideas, prompts and reasons")
    budget_usd: NonNegativeFloat | None = Field(
        None, description=f"cap on total spend ({DEFAULT_BUDGET_USD:g} where prices are known)"
    )
    prices: dict[str, tuple[NonNegativeFloat, NonNegativeFloat]] = Field(
        {}, description="dollars per million input and output tokens; repeatable"
    )
    max_workers: int = Field(48, ge=1, le=1024, description="model calls in flight")
    call_timeout: float = Field(600, gt=0, description="seconds that one reply may take")
    patience: float = Field(180, ge=0, description="seconds to keep retrying a failing service")

    @property
    def language(self) -> str:
        """As prompts name it; empty for English, which needs no mention."""
        names = {"en": "", "ja": "Japanese"}
        return names.get(self.lang.lower(), f'the language "{self.lang}"')
