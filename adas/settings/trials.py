"""What a design may do while it runs."""

from typing import Literal

from pydantic import BaseModel, Field


class TrialSettings(BaseModel):
    domain: str = Field(
        "coding",
        description="coding, humaneval, mgsm, drop, gpqa, mmlu, arc, qa or module:object",
    )
    timeout: float = Field(
        60, gt=0, description="seconds that a design may compute, not counting waits"
    )
    max_calls: int = Field(100, ge=1, le=1000, description="model calls in one trial")
    documents: str = Field("", description="a folder of text files that designs may search")
    searxng_url: str = Field("", description="a SearXNG server, which gives designs web search")
    sandbox: Literal["auto", "bubblewrap", "landlock", "seatbelt", "none"] = Field(
        "auto", description="how model-written code is isolated"
    )
    # Which release's prompts agents get. A run keeps its own, so that its entries are scored alike.
    conditions: int = Field(2, ge=1, le=2)
    tools: list[str] = Field([], description="a .py file whose public functions designs may call")
    packages: list[str] = Field([], description="a package to install for built programs")
    python: str = Field("", description="the Python of an environment to run built programs in")
