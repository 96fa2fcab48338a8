"""How the search proposes designs."""

from typing import Literal

from pydantic import BaseModel, Field


class SearchSettings(BaseModel):
    n_generation: int = Field(30, ge=0, le=100_000, description="the total to reach")
    seeds: list[str] = Field(
        [], description="starting designs, comma-separated: names, .py files, .txt or .md prompts"
    )
    strategy: str = Field("evolve", description="how to search: evolve, classic or independent")
    only: Literal["prompts"] | None = Field(
        None, description="change the wording of designs, and never their wiring"
    )
    hint: str = Field("", max_length=4000, description="advice for the meta agent, from now on")
    search_seed: int | None = Field(None, description="seeds the search alone (--shuffle_seed)")
    parallel: int = Field(4, ge=1, le=64, description="generations in flight")
    debug_max: int = Field(3, ge=0, description="repairs of a design that fails its smoke run")
    blueprint: bool = Field(
        False, description="have the meta agent fill in a blueprint, not write code (on for local)"
    )
