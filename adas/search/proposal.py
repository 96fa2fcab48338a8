"""The meta agent's reply: whole code, or edits to its parent."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, NamedTuple, Self

from pydantic import AliasChoices, BaseModel, Field, field_validator, model_validator

from adas.records.designs import MAX_CODE_CHARS

# Models fall back on the names in the editing tools that they were trained with.
OLD = AliasChoices("old", "old_str", "old_string", "old_text", "search", "find", "before")
NEW = AliasChoices("new", "new_str", "new_string", "new_text", "replace", "replacement", "after")


class Draft(NamedTuple):
    thought: str
    name: str
    code: str


class Form(BaseModel):
    """What the meta agent fills in."""

    thought: str
    name: str = Field(min_length=1)

    def as_code(self, parent: str, latest: str) -> str:
        """The design's code. `latest` is that of the meta agent's previous reply.

        The message of a ValueError is sent back to the meta agent.
        """
        raise NotImplementedError

    @field_validator("thought", mode="before")
    @classmethod
    def _as_prose(cls, thought: object) -> str:
        return thought if isinstance(thought, str) else json.dumps(thought, ensure_ascii=False)


class Edit(BaseModel):
    old: str = Field(validation_alias=OLD)
    new: str = Field(validation_alias=NEW)


class Proposal(Form):
    edits: list[Edit] = []
    code: str = ""

    def as_code(self, parent: str, latest: str) -> str:
        fenced = re.fullmatch(r"(?s)\s*```\w*\s*?\n(.*)```\s*", self.code)
        code = (fenced[1] if fenced else self.code) if self.code.strip() else ""
        if not self.edits:
            return code or latest or parent  # with neither, it changes nothing
        # Beside edits, `code` may be a remark such as "see edits", or the code that they apply to.
        if "forward" in code and code.strip() not in (parent.strip(), latest.strip()):
            return code
        try:
            return _edited(parent, self.edits)
        except ValueError:
            with suppress(ValueError):  # when asked for a repair, it may edit its own last reply
                return _edited(latest, self.edits)
            raise

    @field_validator("code", mode="before")
    @classmethod
    def _null_is_empty(cls, code: object) -> object:
        return code or ""

    @field_validator("edits", mode="before")
    @classmethod
    def _as_list(cls, edits: Any) -> object:
        """Accept a single edit outside a list, and read null, "none" or a blank as no edits."""
        if isinstance(edits, str):
            edits = json.loads(edits) if edits.lstrip().startswith(("[", "{")) else []
        listed = edits if isinstance(edits, list) else [edits]
        return [each for each in listed if (any(each.values()) if isinstance(each, dict) else each)]

    @model_validator(mode="after")
    def _has_a_design(self) -> Self:
        if not self.model_fields_set & {"edits", "code"}:
            raise ValueError("give either `edits` or `code`")
        if len(self.code) + sum(len(edit.new) for edit in self.edits) > MAX_CODE_CHARS:
            raise ValueError("the code is too long")
        return self


def _edited(code: str, edits: Sequence[Edit]) -> str:
    for number, edit in enumerate(edits, 1):
        count = code.count(edit.old) if edit.old else 0
        if count > 1:
            raise ValueError(f"Edit {number}: `old` occurs {count} times. Quote more around it.")
        if not count:
            nearest = get_close_matches(edit.old[:500], code.splitlines(), 1, 0.4)
            hint = f" The nearest line is:\n{nearest[0][:500]}" if nearest else ""
            raise ValueError(f"Edit {number}: `old` is not in the first parent's code.{hint}")
        code = code.replace(edit.old, edit.new)
    if len(code) > MAX_CODE_CHARS:
        raise ValueError("The code is too long.")
    return code
