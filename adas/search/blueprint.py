"""Designs as forms to fill in, for models too small to write `forward`."""

import ast
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from adas.search.proposal import Form
from adas.search.syntax import strings
from adas.templates import render

EXAMPLE_COUNTS = (0, 2, 4, 8)


class Step(BaseModel):
    role: str = Field(min_length=1, json_schema_extra={"maxLength": 40})
    instruction: str = Field(min_length=1, json_schema_extra={"maxLength": 140})
    reads: Literal["previous step", "all earlier steps"]
    copies: int = Field(ge=1, le=2)


class ShortForm(Form):
    thought: str = Field(json_schema_extra={"maxLength": 200})
    name: str = Field(min_length=1, json_schema_extra={"maxLength": 40})


class Blueprint(ShortForm):
    steps: list[Step] = Field(min_length=1, max_length=4)

    def as_code(self, parent: str, latest: str) -> str:
        """The model's words go in only as string literals."""
        choices = {"solved_examples": 0, "tool": "none"} | dict(self)
        return render("meta/blueprint_code", **choices) + "\n"


def blueprint_form(has_examples: bool, tools: Sequence[str]) -> type[Form]:
    """A blueprint that offers solved examples and tools, where the run has them."""
    offers = {"solved_examples": EXAMPLE_COUNTS * has_examples, "tool": tools and ("none", *tools)}
    fields: dict[str, Any] = {name: Literal[tuple(each)] for name, each in offers.items() if each}
    return create_model("Blueprint", __base__=Blueprint, **fields)


class Rewording(ShortForm):
    prompt: str = Field(min_length=1, json_schema_extra={"maxLength": 600})

    def as_code(self, parent: str, latest: str) -> str:
        """The parent, with this in place of its longest string."""
        if not (texts := strings(parent)):
            raise ValueError("The parent has no prompt.")
        longest = max((str(text.value) for text in texts), key=len)
        tree = ast.parse(parent)
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and node.value == longest:
                node.value = self.prompt
        return ast.unparse(tree) + "\n"
