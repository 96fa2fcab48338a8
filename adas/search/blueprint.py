"""Designs as forms to fill in, for models too small to write `forward`."""

import ast
import re
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from adas.search.proposal import Form
from adas.search.syntax import strings
from adas.templates import render

EXAMPLE_COUNTS = (0, 2, 4, 8)
MOST_STEPS = 4
NO_TOOL = "none"


class Step(BaseModel):
    role: str = Field(min_length=1, json_schema_extra={"maxLength": 40})
    instruction: str = Field(min_length=1, json_schema_extra={"maxLength": 140})
    reads: Literal["previous step", "all earlier steps"]
    copies: int = Field(ge=1, le=2)


class ShortForm(Form):
    thought: str = Field(json_schema_extra={"maxLength": 200})
    name: str = Field(min_length=1, json_schema_extra={"maxLength": 40})


class Blueprint(ShortForm):
    def as_code(self, parent: str, latest: str) -> str:
        """The design's code, in which the model's words appear only as string literals."""
        choices = {"solved_examples": 0, "tool": NO_TOOL} | dict(self)
        return render("meta/blueprint_code", **choices) + "\n"


def blueprint_form(
    example_counts: Sequence[int], tools: Sequence[str], most_steps: int, must_choose: bool
) -> type[Form]:
    """The form to fill in. Set `must_choose` for a small model, which skips optional fields."""
    offers: dict[str, Any] = {
        "solved_examples": tuple(example_counts),
        "tool": tools and (NO_TOOL, *tools),
    }
    fields: dict[str, Any] = {
        name: (Literal[options], ... if must_choose else options[0])
        for name, options in offers.items()
        if options
    }
    fields["steps"] = list[Step], Field(min_length=1, max_length=most_steps)
    return create_model("Blueprint", __base__=Blueprint, **fields)


def count_steps(code: str) -> int:
    return code.count("LLMAgentBase(")


def outline(code: str) -> str:
    """A design in the form's own terms, for a meta agent that is shown no code."""
    examples = re.search(r"similar_examples\(.*\bk=(\d+)", code)
    tool = re.search(r"tools=\[self\.(\w+)", code)
    parts = [
        f"solved_examples: {examples[1] if examples else 0}",
        f"tool: {tool[1]}" if tool else "",
        f"steps: {count_steps(code)}",
    ]
    return ", ".join(filter(None, parts))


def main_prompt(code: str) -> str:
    return max((str(text.value) for text in strings(code)), key=len, default="")


class Rewording(ShortForm):
    prompt: str = Field(min_length=1, json_schema_extra={"maxLength": 600})

    def as_code(self, parent: str, latest: str) -> str:
        """The parent's code, with its main prompt replaced by `prompt`."""
        if not (old := main_prompt(parent)):
            raise ValueError("The parent has no prompt.")
        tree = ast.parse(parent)
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and node.value == old:
                node.value = self.prompt
        return ast.unparse(tree) + "\n"
