"""What a design may do while it runs."""

from collections.abc import Callable
from os import PathLike, fspath
from typing import Any, Literal

from pydantic import BaseModel, Field, field_serializer, field_validator


class TrialSettings(BaseModel):
    domain: str = Field(
        "coding",
        description="coding, humaneval, mgsm, drop, gpqa, mmlu, arc, qa, scbench or module:object",
    )
    timeout: float = Field(
        60, gt=0, description="seconds that a design may compute, not counting waits"
    )
    max_calls: int = Field(
        100,
        ge=1,
        le=1000,
        description="model calls in one trial, each step of a tool loop included",
    )
    documents: str = Field("", description="a folder of text files that designs may search")
    searxng_url: str = Field("", description="a SearXNG server, which gives designs web search")
    sandbox: Literal["auto", "bubblewrap", "landlock", "seatbelt", "none"] = Field(
        "auto", description="how model-written code is isolated"
    )
    # Which release's prompts agents get. A run keeps its own, so that its entries are scored alike.
    conditions: int = Field(2, ge=1, le=2)
    tools: list[str | Callable[..., Any]] = Field(
        [], description="a .py file whose public functions designs may call"
    )
    tool_timeout: float = Field(
        60, gt=0, description="seconds that one call of your tools may take"
    )
    packages: list[str] = Field([], description="a package to install for built programs")
    python: str = Field("", description="the Python of an environment to run built programs in")

    @field_validator("tools", mode="before")
    @classmethod
    def _as_list(cls, given: Any) -> list[Any]:
        tools = given if isinstance(given, list | tuple) else [given]
        return [fspath(tool) if isinstance(tool, PathLike) else tool for tool in tools if tool]

    @field_serializer("tools", when_used="json")
    def _as_names(self, tools: list[Any]) -> list[str]:
        """A record keeps only a function's name, and never loads code by it."""
        return [tool if isinstance(tool, str) else getattr(tool, "__name__", "") for tool in tools]
